"""The root frame's measures and rows, computed in parallel from the database.

The root goes through the same steps and rules as any frame. This module stands in for the
structure there, so that every structure starts from the same ordered rows.
"""

import numpy as np

from hui_framework.data.database import Database
from hui_framework.engine.frames import Frame, Root, SparseRows
from hui_framework.engine.rows import sort_distinct
from hui_framework.jit import Array, Int32s, Int64s, Lanes, Record, Records, kernel
from hui_framework.jit.layouts import fields_of
from hui_framework.jit.simd import WIDTH
from hui_framework.support.parallel import even_ranges, for_each

ROOT_MEASURED = frozenset({"utility", "support", "positive_utility", "local_utility", "twu"})
ROOT_ARRANGED = frozenset({"remaining", "subtree_utility"})


class _Totals(Record):
    utility: int
    support: int
    positive_utility: int
    twu: int


class _Share(Record):
    """One thread's transactions, and its sums."""

    starts: Int64s
    items: Int32s
    utilities: Int64s
    first_row: int
    position: Int32s  # by item; -1 once it is dropped
    gain: Int64s
    totals: Records[_Totals]  # by item
    local_utility: Int64s
    remaining: Int64s  # by position, as are the rest
    subtree_utility: Int64s
    next_holder: Int32s
    utility_at: Int64s
    row: Int32s


@kernel
def _measure(share: _Share, first_time: bool) -> None:
    starts, items, utilities, position = share.starts, share.items, share.utilities, share.position
    totals, local_utility = share.totals, share.local_utility
    local_utility[:] = 0
    for row in range(len(starts) - 1):
        start, end = starts[row], starts[row + 1]
        gain = live_gain = 0
        for cell in range(start, end):
            gain += max(utilities[cell], 0)
            live_gain += max(utilities[cell], 0) * (position[items[cell]] >= 0)
        share.gain[row] = gain
        for cell in range(start, end):
            item, utility = items[cell], utilities[cell]
            local_utility[item] += max(live_gain + min(utility, 0), 0)
            if first_time:
                total = totals[item]
                total.utility += utility
                total.support += 1
                total.positive_utility += max(utility, 0)
                total.twu += gain


@kernel
def _arrange(share: _Share, rows: SparseRows, out_utilities: Lanes, size: int) -> None:
    """Write the share's rows from cell `size` on."""
    starts, items, utilities, position = share.starts, share.items, share.utilities, share.position
    unsorted, utility_at, next_holder = share.row, share.utility_at, share.next_holder
    positions, holders = rows.positions, rows.holders
    remaining, subtree_utility = share.remaining, share.subtree_utility
    for row in range(len(starts) - 1):
        length = 0
        for cell in range(starts[row], starts[row + 1]):
            at = unsorted[length] = position[items[cell]]
            utility_at[at + 1] = utilities[cell]
            length += at >= 0
        sort_distinct(unsorted[:length], positions[size:])
        later = 0
        for cell in range(size + length - 1, size - 1, -1):
            at = positions[cell]
            utility = out_utilities[cell] = utility_at[at + 1]
            remaining[at] += later
            subtree_utility[at] += max(utility + later, 0)
            later += max(utility, 0)
            holders[next_holder[at]] = share.first_row + row
            next_holder[at] += 1
        size += length
        rows.starts[share.first_row + row + 1] = size


class RootBuilder:
    def __init__(self, database: Database, may_be_narrow: bool, threads: int) -> None:
        self._threads = threads
        self._row_count, count = len(database), database.item_count
        self._position = np.arange(count, dtype=np.int32)
        gain = np.empty(len(database), np.int64)
        self.root = Root(position=self._position, negative=np.zeros(count, np.uint8), gain=gain)
        self.root.data_starts, self.root.data_items = database.starts, database.items
        self.root.data_utilities = database.utilities
        self._shares = [
            _Share(
                starts=database.starts[first : last + 1],
                items=database.items,
                utilities=database.utilities,
                first_row=first,
                position=self._position,
                gain=gain[first:last],
                totals=Records(_Totals, count),
                local_utility=np.empty(count, np.int64),
                utility_at=np.empty(count + 1, np.int64),
                row=np.empty(count + 1 + WIDTH, np.int32),
            )
            for first, last in even_ranges(database.starts, threads)
        ]
        for_each(lambda share: _measure(share, True), self._shares, threads)
        self.totals = {
            name: np.sum([share.totals.column(name) for share in self._shares], axis=0)
            for name in fields_of(_Totals)
        }
        gainless = self.totals["positive_utility"] == 0
        self.root.negative[:] = gainless & (self.totals["utility"] < 0)
        # Below the root, every sum is over transactions that share an item. So it lies between
        # minus the losses and that item's TWU.
        largest = max(int(self.totals["twu"].max()), database.losses)
        self.narrow = may_be_narrow and largest < 2**31 - 1

    def _number(self, live: Array) -> None:
        self._position[:] = -1
        self._position[live] = np.arange(len(live))

    def measure(self, frame: Frame) -> None:
        measures, count = frame.measures, len(self._position)
        if len(frame.live) < count:
            self._number(frame.live)
            for_each(lambda share: _measure(share, False), self._shares, self._threads)
        measures.local_utility[:count] = sum(share.local_utility for share in self._shares)
        for name, totals in self.totals.items():
            getattr(measures, name)[:count] = totals

    def arrange(self, frame: Frame) -> None:
        live = frame.live
        self._number(live)
        supports = np.array([share.totals.column("support")[live] for share in self._shares])
        first_holder = np.concatenate([[0], supports.sum(axis=0).cumsum()]).astype(np.int32)
        next_holders = (first_holder[:-1] + supports.cumsum(axis=0) - supports).astype(np.int32)
        first_cells = np.concatenate([[0], supports.sum(axis=1).cumsum()])
        size = int(first_cells[-1])
        utilities = np.empty(size + WIDTH, np.int32 if self.narrow else np.int64)[:size]
        rows = self.root.rows = SparseRows(
            starts=np.zeros(self._row_count + 1, np.int32),
            positions=np.empty(size + WIDTH, np.int32)[:size],
            utilities=utilities,
            first_holder=first_holder,
            holders=np.empty(size + WIDTH, np.int32)[:size],
        )
        self.root.items = live.copy()
        sums = np.zeros((len(self._shares), 2, len(live)), np.int64)

        def arrange_share(index: int) -> None:
            share = self._shares[index]
            share.next_holder = next_holders[index]
            share.remaining, share.subtree_utility = sums[index]
            _arrange(share, rows, utilities, first_cells[index])

        for_each(arrange_share, range(len(self._shares)), self._threads)
        frame.measures.remaining[live], frame.measures.subtree_utility[live] = sums.sum(axis=0)
