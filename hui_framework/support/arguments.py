"""Check and normalise what callers pass."""

import re
import reprlib
from numbers import Integral
from typing import Any

from hui_framework.errors import InputError

UNLIMITED = 2**62
_FLAGS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0", "none"), False),
}
_UNITS = {"kb": 10**3, "mb": 10**6, "gb": 10**9, "kib": 2**10, "mib": 2**20, "gib": 2**30}


def as_list(value: Any) -> list[Any]:
    if isinstance(value, list | tuple | range):
        return list(value)
    return [] if value is None else [value]


def is_given(value: object) -> bool:
    """Whether an option was set. The number 0 is a value like any other."""
    return not (value is None or value is False or (isinstance(value, list | tuple) and not value))


def is_missing(value: object) -> bool:
    """None, NaN, or one of pandas' own such values, which cannot even be compared."""
    return value is None or type(value).__name__ in ("NAType", "NaTType") or value != value


def as_flag(given: object, option: str) -> bool:
    """Text must never count as true merely because it is not empty."""
    if (flag := _FLAGS.get(str(given).lower())) is None:
        raise InputError(f"{option} takes true or false, not {reprlib.repr(given)}.")
    return flag


def whole_number(given: object, option: str) -> int:
    if isinstance(given, bool) or not isinstance(given, Integral) or int(given) < 1:
        raise InputError(f"{option} takes a whole number above zero, not {reprlib.repr(given)}.")
    return min(int(given), UNLIMITED)


def size_in_bytes(value: object, option: str) -> int | None:
    if value is None:
        return None
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([kmg]i?b)", str(value).lower())
    if not match or not float(match[1]):
        raise InputError(f"{option} takes a size with its unit, such as 500MB or 4GB.")
    return int(float(match[1]) * _UNITS[match[2]])


def wildcard_pattern(text: str) -> str:
    """A regular expression, for Python and for Arrow, in which only * and ? are special."""
    escaped = re.sub(r"([\\.^$+{}\[\]|()])", r"\\\1", text)
    return re.sub(r"\*+", ".*", escaped.replace("?", "."))
