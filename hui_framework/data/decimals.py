"""Take Python's numbers at the decimal values that they stand for."""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from hui_framework.data.limits import LARGEST_TOTAL, MOST_PLACES, too_large
from hui_framework.errors import InputError
from hui_framework.jit import Array
from hui_framework.support.notices import notice

# Arithmetic leaves a float a few steps from its decimal.
_NOISE = 2.0**-47
_SIGNIFICANT = 10.0**12  # with more digits than this, lying that close to a decimal is chance
# A difference keeps the error of the large numbers that it came from, however small it is itself.
_DUST = 2.0**-40  # of the largest in the column
_LEAST_SCALE = 100.0  # small profits come from larger prices
_CHANCE = 1e-4  # of the last place: a wider gap is not dust
_SMALLEST = 1e-10  # dust below this is zero, however few digits it was printed with
# A number with more digits than the first, and more places than the second, may carry dust.
LONGEST_MEANT, MOST_MEANT_PLACES = 12, 7


def exact_decimals(values: Sequence[Any], place: Callable[[int], str]) -> tuple[Array, Array]:
    """Each value as digits and decimal places. `place` names a value's position in errors."""
    kinds = set(map(type, values))
    digits, places = np.zeros(len(values), np.int64), np.zeros(len(values), np.uint8)
    if kinds == {int} and max(map(abs, values)) <= LARGEST_TOTAL:
        digits[:] = values
        return digits, places
    is_float = np.ones(len(values), bool)
    if kinds != {float}:
        is_float[:] = [isinstance(value, float) for value in values]
    for cell in np.flatnonzero(~is_float).tolist():
        digits[cell], places[cell] = _split(values[cell], cell, place)
    cells = np.flatnonzero(is_float)
    floats = np.array(
        values if is_float.all() else [values[cell] for cell in cells.tolist()], np.float64
    )
    others = float((np.abs(digits) / 10.0**places).sum())
    digits[cells], places[cells] = float_decimals(floats, lambda at: place(cells[at]), others)
    return digits, places


def _split(value: Any, cell: int, place: Callable[[int], str]) -> tuple[int, int]:
    # A narrow float prints as the shortest decimal that stands for it.
    number = Decimal(str(value) if isinstance(value, np.floating | Decimal) else int(value))
    if not number.is_finite():
        raise InputError(f"{place(cell)}: the utility is {value}, not a number.")
    if number and not -MOST_PLACES <= number.adjusted() <= MOST_PLACES:
        raise too_large(place(cell), max(0, -number.adjusted()))
    numerator, denominator = number.as_integer_ratio()
    for places in range(MOST_PLACES + 1):
        digits, rest = divmod(numerator * 10**places, denominator)
        if not rest and abs(digits) <= LARGEST_TOTAL:
            return digits, places
    raise too_large(place(cell), MOST_PLACES)


def float_decimals(
    floats: Array, place: Callable[[int], str], others: float = 0.0
) -> tuple[Array, Array]:
    """`others` is the size of the utilities that will be added to these."""
    if not (finite := np.isfinite(floats)).all():
        cell = int(finite.argmin())
        raise InputError(f"{place(cell)}: the utility is {floats[cell]}, not a number.")
    volume = float(np.abs(floats).sum()) + others
    if volume > LARGEST_TOTAL and len(floats):
        raise too_large("the data")
    room = min(MOST_PLACES, int(math.log10(LARGEST_TOTAL / 1.001 / max(volume, 1.0))))
    digits, places, pending = _nearest_decimals(floats, room)
    if not len(pending):
        return digits, places
    notice(
        f"{len(pending):,} of the utilities, such as {floats[pending[0]]}, stand for no decimal "
        f"that fits. They were rounded to {room} places."
    )
    return digits, places


def short_decimals(floats: Array) -> tuple[Array, Array] | None:
    """Digits and places, if each float stands for a decimal."""
    if not np.abs(floats).max(initial=0) < 1e18:
        return None
    room = min(MOST_PLACES, int(math.log10(1e18 / max(np.abs(floats).max(initial=0), 1.0))))
    digits, places, pending = _nearest_decimals(floats, room)
    return None if len(pending) else (digits, places)


def _nearest_decimals(floats: Array, room: int) -> tuple[Array, Array, Array]:
    """Digits and places, and which floats had to be rounded to `room` places."""
    digits, places = np.zeros(len(floats), np.int64), np.zeros(len(floats), np.uint8)
    scale = float(np.abs(floats).max(initial=0))
    dust = _DUST * (max(scale, _LEAST_SCALE) if scale >= 0.01 else scale)
    pending = np.flatnonzero(np.abs(floats) >= min(dust, _SMALLEST))
    for count in range(room + 1):
        values, unit = floats[pending], 10.0**count
        nearest = np.rint(values * unit)
        digits[pending], places[pending] = nearest, count
        gap, size = abs(values * unit - nearest), abs(nearest)
        fits = (gap <= size * _NOISE) & (size < _SIGNIFICANT)
        fits |= (nearest / unit == values) & ((size < 1e15) | (not count))
        dusty = np.flatnonzero(~fits & (gap <= min(dust * unit, _CHANCE)) & (size < _SIGNIFICANT))
        fits[dusty] = ~_are_short(values[dusty])
        pending = pending[~fits]
    return digits, places, pending


def _are_short(floats: Array) -> Array:
    """Which are exactly a decimal of so few digits or places that it must be meant."""
    first = np.floor(np.log10(np.abs(floats)))
    unit = 10.0 ** np.maximum(LONGEST_MEANT - 1 - first, np.minimum(MOST_MEANT_PLACES, 14 - first))
    is_short: Array = np.rint(floats * unit) / unit == floats
    return is_short
