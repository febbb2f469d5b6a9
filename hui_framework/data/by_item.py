"""A database seen by item: the transactions that hold each, and its utility in them."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from hui_framework.data.database import Database
from hui_framework.jit import Array, Int32s, Int64s, Record, kernel


class _Columns(Record):
    first: Int64s  # by item, into the two below
    rows: Int32s
    utilities: Int64s


class ByItem:
    def __init__(self, data: Database) -> None:
        self.first = np.concatenate([[0], data.supports().cumsum()])
        self._rows, self._utilities = np.empty_like(data.items), np.empty_like(data.utilities)
        self._columns = _Columns(first=self.first, rows=self._rows, utilities=self._utilities)
        _turn(data.starts, data.items, data.utilities, self.first.copy(), self._columns)

    def rows(self, item: int) -> Array:
        """Ascending."""
        return self._rows[self.first[item] : self.first[item + 1]]

    def utilities(self, item: int) -> Array:
        return self._utilities[self.first[item] : self.first[item + 1]]

    def totals(self) -> Array:
        """By item: its utility."""
        sums: Array = np.diff(np.concatenate([[0], self._utilities.cumsum()])[self.first])
        return sums

    def together(self, items: Sequence[int]) -> tuple[Array, Array]:
        """The transactions that hold all the items, and the items' utility in each."""
        rows = reduce(lambda one, other: np.intersect1d(one, other, True), map(self.rows, items))
        own = (self.utilities(item)[np.searchsorted(self.rows(item), rows)] for item in items)
        return rows, reduce(np.add, own)

    def beside(self, items: Array, others: Array) -> Array:
        """For each pair: the utility of the other item in the transactions that hold both."""
        order, sums = np.argsort(items, kind="stable"), np.empty(len(items), np.int64)
        ordered, marks = np.empty_like(sums), np.full(self._rows.max(initial=0) + 1, -1, np.int32)
        _sum_beside(self._columns, items[order], others[order], marks, ordered)
        sums[order] = ordered
        return sums


@kernel
def _turn(starts: Int64s, items: Int32s, utilities: Int64s, places: Int64s, out: _Columns) -> None:
    for row in range(len(starts) - 1):
        for cell in range(starts[row], starts[row + 1]):
            place = places[items[cell]]
            out.rows[place], out.utilities[place] = row, utilities[cell]
            places[items[cell]] = place + 1


@kernel
def _sum_beside(
    columns: _Columns, items: Int32s, others: Int32s, marks: Int32s, sums: Int64s
) -> None:
    first, rows, utilities = columns.first, columns.rows, columns.utilities
    for pair in range(len(items)):
        item, other, total = items[pair], others[pair], 0
        if pair == 0 or item != items[pair - 1]:
            for row in rows[first[item] : first[item + 1]]:
                marks[row] = item
        for place in range(first[other], first[other + 1]):
            total += utilities[place] * (marks[rows[place]] == item)
        sums[pair] = total
