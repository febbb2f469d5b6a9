"""Itemsets as columns, and their one fixed order."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from hui_framework.data.values import descending
from hui_framework.jit import Array, Int32s, Int64s, Record, kernel
from hui_framework.support.parallel import LEAST_SHARE, for_each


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
        return Itemsets(starts, np.empty(volume, np.int32), utilities, supports, values)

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
        taken = Itemsets.empty(len(rows), np.diff(self.starts)[rows].sum())
        _gather(_columns(self), rows, _columns(taken), 0, 0)
        return replace(taken, values=self.values[rows])

    @staticmethod
    def joined(parts: list[Itemsets]) -> Itemsets:
        lengths = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
        columns = ((part.items, part.utilities, part.supports, part.values) for part in parts)
        return Itemsets(lengths.cumsum(), *map(np.concatenate, zip(*columns, strict=True)))

    def ranked(self, threads: int, by: int | None = None) -> Itemsets:
        """By the measure `by` and then utility, the highest first; then by length and items."""
        if len(self) < 2:
            return self
        source = _columns(self)
        orders = for_each(lambda band: self._rank(source, band), self._bands(threads), threads)
        if by is not None:
            order = np.concatenate([order for order, _ in orders])
            return self.taken(order[descending(self.values[order, by])])
        volumes = np.cumsum([0, *(volume for _, volume in orders)])
        firsts = np.cumsum([0, *(len(order) for order, _ in orders)])
        ranked = Itemsets.empty(len(self), volumes[-1], self.values.shape[1])
        target = _columns(ranked)

        def gather(band: int) -> None:
            _gather(source, orders[band][0], target, firsts[band], volumes[band])
            if self.values.size:
                ranked.values[firsts[band] : firsts[band + 1]] = self.values[orders[band][0]]

        for_each(gather, range(len(orders)), threads)
        return ranked

    def _bands(self, threads: int) -> list[tuple[int, int]]:
        """Ranges of utility, the highest first, that hold about as many itemsets each."""
        count = max(1, min(threads, len(self) // LEAST_SHARE))
        sample = np.sort(self.utilities[:: 1 + len(self) // 4096])
        cuts = [0, *(int(sample[len(sample) * band // count]) for band in range(1, count))]
        return list(zip(cuts, [*cuts[1:], 2**63 - 1], strict=True))[::-1]

    def _rank(self, source: _Columns, band: tuple[int, int]) -> tuple[Array, int]:
        members = np.flatnonzero((self.utilities >= band[0]) & (self.utilities < band[1]))
        order = members[np.argsort(-self.utilities[members])]
        return order, _break_ties(source, order, members)


class _Columns(Record):
    starts: Int64s
    items: Int32s
    utilities: Int64s
    supports: Int64s


def _columns(of: Itemsets) -> _Columns:
    return _Columns(starts=of.starts, items=of.items, utilities=of.utilities, supports=of.supports)


def _precedes(columns: _Columns, first: int, second: int) -> bool:
    starts, items = columns.starts, columns.items
    one, other = (
        items[starts[first] : starts[first + 1]],
        items[starts[second] : starts[second + 1]],
    )
    if len(one) != len(other):
        return len(one) < len(other)
    for index in range(len(one)):
        if one[index] != other[index]:
            return bool(one[index] < other[index])
    return False


def _merge_sort(columns: _Columns, run: Int64s, spare: Int64s) -> None:
    width = 1
    while width < len(run):
        for start in range(0, len(run) - width, 2 * width):
            for index in range(width):
                spare[index] = run[start + index]
            left, right, end = 0, start + width, min(start + 2 * width, len(run))
            while left < width:
                out = left + right - width
                if right < end and _precedes(columns, run[right], spare[left]):
                    run[out] = run[right]
                    right += 1
                else:
                    run[out] = spare[left]
                    left += 1
        width *= 2


@kernel
def _break_ties(columns: _Columns, order: Int64s, spare: Int64s) -> int:
    """Sort each run of equal utility. Returns the sum of the itemsets' lengths."""
    start = volume = 0
    for end in range(1, len(order) + 1):
        volume += columns.starts[order[end - 1] + 1] - columns.starts[order[end - 1]]
        if end == len(order) or columns.utilities[order[end]] != columns.utilities[order[start]]:
            _merge_sort(columns, order[start:end], spare)
            start = end
    return volume


@kernel
def _gather(source: _Columns, order: Int64s, target: _Columns, row: int, end: int) -> None:
    items = target.items
    for index in order:
        for item in source.items[source.starts[index] : source.starts[index + 1]]:
            items[end] = item
            end += 1
        target.utilities[row], target.supports[row] = (
            source.utilities[index],
            source.supports[index],
        )
        row += 1
        target.starts[row] = end
