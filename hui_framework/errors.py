"""The errors that users meet, each with its exit status."""

import errno
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
lazy import difflib
lazy import traceback
lazy from pathlib import Path

lazy import pluggy

DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# How Python, the loader and Arrow say that the system refused memory, other than by MemoryError.
_REFUSALS = ("can't start new thread", "failed to map segment", "Failed to launch worker thread")
_OPTION = r"--([a-z]+(?:-[a-z]+)*)"
_VALUE = r"""'[^']*'|"[^"]*"|\d(?:[\d.]*\d)?%?|[A-Z]+\b|[.,](?= or|$)"""
_FLAGS: tuple[str, ...] = ("closed", "maximal", "minimal", "generators", "skyline")
_FLAGS += ("stream", "debug", "skip-bad-rows", "ablate", "count", "wide", "no-header")


def in_keywords(message: str) -> str:
    """A message that names options, as it is shown in Python: `--top 20` becomes `top=20`."""

    def keyword(match: re.Match[str]) -> str:
        name = "plugins" if match[1] == "plugin" else match[1].replace("-", "_")
        values = re.findall(f"{_OPTION} ({_VALUE})", match[0])
        shown = [repr(value) if value[-1] in "%.," else value for _, value in values]
        if match[1] in _FLAGS and not shown:
            return f"{name}=True"
        return f"{name}=[{', '.join(shown)}]" if shown[1:] else "=".join([name, *shown])

    uses = rf"(?<![^\s(]){_OPTION}(?: (?:{_VALUE})(?: --\1 (?:{_VALUE}))*)?"
    return re.sub(uses, keyword, message)


class HuiError(Exception):
    """An error whose message is all that the user needs."""

    exit_status = 1

    @property
    def message(self) -> str:
        """As the command line shows it, with options in place of keywords."""
        return super().__str__()

    def __str__(self) -> str:
        return in_keywords(self.message)


class InputError(HuiError, ValueError):
    """Bad usage, data or configuration."""

    exit_status = 2


class PluginError(HuiError):
    """A plugin raised or could not be compiled."""


class LimitError(HuiError):
    """The run was stopped at a limit, so there is no result."""

    exit_status = 3


class TimeLimitError(LimitError):
    """The time limit was passed."""


class MemoryLimitError(LimitError):
    """The memory limit was passed, or the machine is full."""


class TooManyResultsError(LimitError):
    """The search found more itemsets than `cap`."""

    def __init__(self, cap: int) -> None:
        super().__init__(cap)
        self.cap = cap

    @property
    def message(self) -> str:
        return f"There are more than {self.cap:,} itemsets, the cap on results."


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put a place before the message of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error.message}") from None


def is_out_of_memory(error: BaseException) -> bool:
    """Whether the error, or one that caused it, means that the system refused memory."""
    return (
        isinstance(error, MemoryError)
        or getattr(error, "errno", None) == errno.ENOMEM
        or any(words in str(error) for words in _REFUSALS)
        or (error.__context__ is not None and is_out_of_memory(error.__context__))
    )


def nearest(name: object, valid: Iterable[str]) -> str:
    """A question that offers the valid name most like a wrong one, or nothing if none is near."""
    close = difflib.get_close_matches(str(name).lower(), valid, n=1)
    return f"Did you mean '{close[0]}'? " if close else ""


def suggest(name: object, valid: Iterable[str]) -> str:
    """The sentences that follow "unknown name": the nearest valid one, and the choices."""
    choices = sorted(valid)
    if not choices:
        return "There are none."
    return f"{nearest(name, choices)}Choose from: {', '.join(choices)}."


def count_of(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun, such as "1 row" or "2,000 rows"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some_of(texts: Iterable[str], most: int = 8) -> str:
    """The first few in quotes, and a count of the others."""
    distinct = list(dict.fromkeys(texts))
    more = f" and {len(distinct) - most:,} more" * (len(distinct) > most)
    return ", ".join(map(repr, distinct[:most])) + more


def plugin_failure(headline: str, error: BaseException) -> PluginError:
    """An error that shows the author's own lines of a traceback, and none of the framework's."""
    ours = (str(Path(__file__).parent), str(Path(pluggy.__file__).parent), "<frozen")
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(ours)]
    lines = [*traceback.format_list(theirs), *traceback.format_exception_only(error)]
    return PluginError(f"{headline}:\n{''.join(lines).rstrip()}")
