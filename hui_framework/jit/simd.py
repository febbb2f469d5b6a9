"""Vectors of 16 integers, for inner loops too short for the compiler to vectorise by itself.

Vectors take `+ - * & | ~` and comparisons, with each other or with a number. LLVM lowers them to
whatever the processor has. Each body here is the plain-Python meaning; `backend/vectors.py` has its
machine code. Loads and stores always touch 16 elements, so spans need that much padding.
"""

from typing import Any

import numpy as np

from hui_framework.jit.layouts import Array, Lane

WIDTH = 16

type Vector = Any
type Mask = Any


def load(span: Array, start: int) -> Vector:
    return span[start : start + WIDTH].copy()


def store(span: Array, start: int, vector: Vector) -> None:
    span[start : start + WIDTH] = vector


def store_first(span: Array, start: int, vector: Vector, count: int) -> None:
    """Store only the first `count` lanes, or all if there are fewer. It needs no padding."""
    span[start : start + min(count, WIDTH)] = vector[:count]


def gather(span: Array, indexes: Vector) -> Vector:
    return span[indexes]


def permute(vector: Vector, lanes: Vector) -> Vector:
    """Lane i of the result is lane `lanes[i] % 16` of the vector."""
    return vector[lanes % WIDTH]


def compress(span: Array, start: int, vector: Vector, mask: Mask) -> None:
    """Store the chosen lanes side by side."""
    span[start : start + mask.sum()] = vector[mask]


def splat(value: int, element: type[Any]) -> Vector:
    return np.full(WIDTH, value, np.int64 if element is Lane else element)


def lane_numbers() -> Vector:
    return np.arange(WIDTH, dtype=np.int32)


def where(mask: Mask, chosen: Vector, otherwise: Vector) -> Vector:
    return np.where(mask, chosen, otherwise)


def maximum(first: Vector, second: Vector) -> Vector:
    return np.maximum(first, second)


def minimum(first: Vector, second: Vector) -> Vector:
    return np.minimum(first, second)


def first(vector: Vector) -> int:
    return int(vector[0])


def total(vector: Vector) -> int:
    return int(vector.sum())


def sums_after(vector: Vector) -> Vector:
    """For each lane, the sum of the later lanes."""
    return vector.sum() - np.cumsum(vector)


def bits_of(mask: Mask) -> int:
    return int((1 << np.flatnonzero(mask)).sum())


def mask_of(bits: int) -> Mask:
    return (bits >> np.arange(WIDTH)) & 1 == 1
