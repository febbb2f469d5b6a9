"""The command group, and how errors become messages and exit statuses."""

import contextlib
import logging
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from hui_framework.cli import watchdog
from hui_framework.cli.terminal import say
from hui_framework.errors import DISK_FULL, HuiError, InputError, LimitError, is_out_of_memory
from hui_framework.jit.kernels import compiler
from hui_framework.runs.budget import MEMORY_ADVICE
from hui_framework.support.notices import log, message_of

_MODULES = {  # by command
    **{name: name for name in ("mine", "describe", "new", "compare", "generate")},
    **dict.fromkeys(("explain", "convert"), "sales"),
    **dict.fromkeys(("bundles", "offers", "leaders"), "shop"),
    **dict.fromkeys(("algorithms", "plugins"), "listing"),
    **dict.fromkeys(("check", "trace"), "checking"),
}


class _Commands(click.Group):
    """Only the command that is run is imported."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for name in [cmd_name] if cmd_name in _MODULES else _MODULES:  # all, to suggest one
            self.add_command(getattr(import_module(f"hui_framework.cli.{_MODULES[name]}"), name))
        return super().get_command(ctx, cmd_name)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="hui-framework", prog_name="hui")
def hui() -> None:
    """Find the sets of items that earn the most together, losses included."""


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(message_of(record))


def _announce_compiling() -> None:
    compiler.on_compile = lambda: None
    say("Compiling new code for this machine. It is kept for later runs.")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    handler, compiler.on_compile = _Notices(), _announce_compiling
    log.addHandler(handler)
    try:
        # Not hui.main(), which would turn a closed pipe and Ctrl-C into status 1.
        words = list(sys.argv[1:] if arguments is None else arguments)
        with hui.make_context("hui", words) as call:
            status = int(hui.invoke(call) or 0)
            sys.stdout.flush()
            return status
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except HuiError as error:
        return _ended(f"Error: {error.message}", error.exit_status)
    except KeyboardInterrupt as interrupt:
        return _ended("Interrupted.", getattr(interrupt, "exit_status", 130))
    except BrokenPipeError:
        return 0
    except Exception as error:
        if isinstance(error, OSError) and error.errno in DISK_FULL:
            place = error.filename or "the output"
            return _ended(f"Error: Cannot write {place}: {error.strerror}.", LimitError.exit_status)
        if not is_out_of_memory(error):
            if isinstance(error, OSError) and error.filename:
                message = f"Error: Cannot use {error.filename}: {error.strerror}."
                return _ended(message, InputError.exit_status)
            raise
        return _ended(f"Error: Out of memory. {MEMORY_ADVICE}", LimitError.exit_status)
    finally:
        log.removeHandler(handler)
        compiler.on_compile = lambda: None


def _ended(message: str, status: int) -> int:
    watchdog.claim_last_word()
    with contextlib.suppress(OSError):
        say(message)
    return status
