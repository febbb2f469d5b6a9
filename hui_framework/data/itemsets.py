"""Itemsets as columns."""

from dataclasses import dataclass, replace

import numpy as np

from hui_framework.jit import Array, Int32s, Int64s, kernel, simd
from hui_framework.jit.simd import WIDTH


@dataclass(frozen=True)
class Itemsets:
    """Itemset `i` is `items[starts[i]:starts[i + 1]]`, ascending. Utilities are scaled.

    `values[i, m]` is its value of the query's measure `m`, in the two words of `values.py`.
    """

    starts: Array
    items: Array
    utilities: Array
    supports: Array
    values: Array

    @staticmethod
    def empty(count: int, volume: int, measures: int = 0) -> Itemsets:
        starts, utilities, supports = (np.empty(count + more, np.int64) for more in (1, 0, 0))
        starts[0] = 0
        values = np.empty((count, measures, 2), np.int64)
        return Itemsets(starts, padded_items(volume), utilities, supports, values)

    def __len__(self) -> int:
        return len(self.utilities)

    def part(self, first: int, last: int) -> Itemsets:
        """A view, whose `starts` still point into the whole of `items`."""
        columns = (column[first:last] for column in (self.utilities, self.supports, self.values))
        return Itemsets(self.starts[first : last + 1], self.items, *columns)

    def first(self, count: int | None) -> Itemsets:
        part = self.part(0, count or len(self))
        return replace(part, items=self.items[: part.starts[-1]])

    def taken(self, rows: Array) -> Itemsets:
        sources = self.starts[rows]
        lengths = self.starts[rows + 1] - sources
        starts = np.concatenate([[0], lengths.cumsum()])
        items = padded_items(starts[-1])
        _move(self.items, sources, lengths, items, starts)
        return Itemsets(starts, items, self.utilities[rows], self.supports[rows], self.values[rows])

    def heads(self) -> tuple[Array, Array, Array]:
        """Their utilities, lengths and supports."""
        return self.utilities, np.diff(self.starts), self.supports

    def write_items(self, items: Array, places: Array) -> None:
        """Put each itemset's items where `places` says."""
        _move(self.items, self.starts, np.diff(self.starts), items, places)


def padded_items(volume: int) -> Array:
    """A vector may be read past its end."""
    return np.empty(volume + WIDTH, np.int32)[:volume]


def copy_items(source: Int32s, length: int, target: Int32s, start: int) -> None:
    """It writes nothing past the `length` items, where another itemset may be."""
    simd.store_first(target, start, simd.load(source, 0), length)
    for done in range(WIDTH, length, WIDTH):
        simd.store_first(target, start + done, simd.load(source, done), length - done)


@kernel
def _move(source: Int32s, sources: Int64s, lengths: Int64s, items: Int32s, places: Int64s) -> None:
    for index in range(len(lengths)):
        for offset in range(lengths[index]):
            items[places[index] + offset] = source[sources[index] + offset]
