"""The errors that users meet, each with its exit status."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# How Python, the loader and Arrow say that the system refused memory, other than by MemoryError.
_REFUSALS = ("can't start new thread", "failed to map segment", "Failed to launch worker thread")


class HuiError(Exception):
    """An error whose message is all that the user needs."""

    exit_status = 1


class InputError(HuiError, ValueError):
    """Bad usage, data or configuration."""

    exit_status = 2


class PluginError(HuiError):
    """A plugin raised or could not be compiled."""


class LimitError(HuiError):
    """The run was stopped at a limit, so there is no result."""

    exit_status = 3


class TimeLimitError(LimitError):
    pass


class MemoryLimitError(LimitError):
    pass


class TooManyResultsError(LimitError):
    pass


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put a place before the message of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def is_out_of_memory(error: BaseException) -> bool:
    return (
        isinstance(error, MemoryError)
        or getattr(error, "errno", None) == errno.ENOMEM
        or any(words in str(error) for words in _REFUSALS)
        or (error.__context__ is not None and is_out_of_memory(error.__context__))
    )


def suggest(name: object, valid: Iterable[str]) -> str:
    """The sentence that follows "unknown name": the nearest valid one, and the choices."""
    import difflib

    choices = sorted(valid)
    if not choices:
        return "There are none."
    nearest = difflib.get_close_matches(str(name).lower(), choices, n=1)
    guess = f"Did you mean '{nearest[0]}'? " if nearest else ""
    return f"{guess}Choose from: {', '.join(choices)}."


def count_of(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def plugin_failure(headline: str, error: BaseException) -> PluginError:
    """An error that shows the author's own lines of a traceback, and none of the framework's."""
    import traceback
    from pathlib import Path

    import pluggy

    ours = (str(Path(__file__).parent), str(Path(pluggy.__file__).parent), "<frozen")
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(ours)]
    lines = [*traceback.format_list(theirs), *traceback.format_exception_only(error)]
    return PluginError(f"{headline}:\n{''.join(lines).rstrip()}")
