"""The command group, and how errors become messages and exit statuses."""

import logging
import os
import sys
from collections.abc import Sequence

import click

from hui_framework.cli import checking, compare, describe, generate, listing, mine, new, sales
from hui_framework.cli.terminal import say
from hui_framework.errors import HuiError, LimitError
from hui_framework.jit.kernels import compiler
from hui_framework.notices import log


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="hui-framework", prog_name="hui")
def hui() -> None:
    """Find the sets of items that earn the most together, losses included."""


for command in (
    mine.mine,
    describe.describe,
    sales.explain,
    sales.convert,
    listing.algorithms,
    listing.plugins,
    new.new,
    checking.check,
    checking.trace,
    compare.compare,
    generate.generate,
):
    hui.add_command(command)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def _announce_compiling() -> None:
    compiler.on_compile = lambda: None
    say("Compiling new code for this machine. This happens once.")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    handler, compiler.on_compile = _Notices(), _announce_compiling
    log.addHandler(handler)
    try:
        # Not hui.main(), which would turn a closed pipe and Ctrl-C into status 1.
        with hui.make_context(
            "hui", list(sys.argv[1:] if arguments is None else arguments)
        ) as call:
            return int(hui.invoke(call) or 0)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except HuiError as error:
        say(f"Error: {error}")
        return error.exit_status
    except MemoryError:
        say("Error: Out of memory. Raise --min-utility, or write the itemsets with --stream.")
        return LimitError.exit_status
    except KeyboardInterrupt:
        say("Interrupted.")
        return 130
    except BrokenPipeError:
        os.dup2(
            os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno()
        )  # or the exit's flush complains
        return 0
    finally:
        log.removeHandler(handler)
        compiler.on_compile = lambda: None
