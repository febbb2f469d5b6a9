"""Rows that have one lane for each candidate: the arithmetic that their structures share."""

from hui_framework.jit import Lane, simd
from hui_framework.jit.primitives import size_of


def absent() -> int:
    """What a lane holds when the row lacks its item: the least value, which no sum reaches."""
    return -1 << (8 * size_of(Lane) - 1)


def gains_of(own: simd.Vector, live_bits: int) -> simd.Vector:
    return simd.where(simd.mask_of(live_bits), simd.maximum(own, 0), 0)


def where_held(own: simd.Vector, values: simd.Vector) -> simd.Vector:
    return simd.where(own != absent(), values, 0)


def local_terms(own: simd.Vector, reach: int) -> simd.Vector:
    """A row's share of each local utility. `reach` is the prefix's utility plus all live gains."""
    return where_held(own, simd.maximum(simd.minimum(own, 0) + reach, 0))
