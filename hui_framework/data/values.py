"""The values of measures. Each takes two words, so that a ratio of whole numbers stays exact.

The words are a numerator and a denominator above zero; or a whole number and `WHOLE`; or the bits
of a float and `FLOAT`.
"""

from decimal import Decimal
from fractions import Fraction

import numpy as np

from hui_framework.data.database import in_own_units
from hui_framework.jit import Array
from hui_framework.jit.primitives import FLOAT, WHOLE


def as_floats(values: Array) -> Array:
    """`values` has one row for each value."""
    first, second = np.ascontiguousarray(values[:, 0]), values[:, 1]
    return np.where(second == FLOAT, first.view(np.float64), first / np.maximum(second, 1))


def are_whole(values: Array) -> bool:
    return bool(len(values) and (values[:, 1] == WHOLE).all())


def in_units(values: Array, places: int) -> Array:
    """As floats in the data's own units. `places` is 0 for a measure that is no money."""
    first, second = values.T
    is_ratio = (second != FLOAT) & (np.abs(first) < 2**53) & (second < 2**53 // 10**places)
    # With one division, a ratio is the float nearest to its true value.
    once = first / (np.maximum(second, 1) * 10.0**places)
    return np.asarray(np.where(is_ratio, once, as_floats(values) / 10**places))


def as_numbers(values: Array, places: int) -> list[int | Decimal | float]:
    """As Python's numbers in the data's own units. Whole ones stay exact."""
    if are_whole(values):
        return [in_own_units(value, places) for value in values[:, 0].tolist()]
    numbers: list[int | Decimal | float] = in_units(values, places).tolist()
    return numbers


def descending(values: Array) -> Array:
    """The order that puts the highest first, and leaves equal ones as they are."""
    floats = as_floats(values)
    order = np.argsort(-floats, kind="stable")
    first, second = values[order].T
    lowest = np.maximum(np.gcd(first, second), 1)
    differs = (np.diff(first // lowest) != 0) | (np.diff(second // lowest) != 0)
    differs &= (second[1:] != FLOAT) & np.isclose(floats[order[1:]], floats[order[:-1]], 1e-15, 0)
    if differs.any():  # two ratios are too close for floats to tell apart
        exact = [
            Fraction(near) if kind == FLOAT else Fraction(top, max(kind, 1))
            for (top, kind), near in zip(values.tolist(), floats.tolist(), strict=True)
        ]
        return np.array(sorted(range(len(exact)), key=exact.__getitem__, reverse=True))
    return order
