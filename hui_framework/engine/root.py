"""The root frame's measures and rows, computed in parallel from the database.

The root goes through the same steps and rules as any frame. This module stands in for the
structure there, so that every structure starts from the same ordered rows.
"""

from functools import reduce

import numpy as np

from hui_framework.data.database import Database
from hui_framework.engine.frames import Frame, Root, SparseRows
from hui_framework.engine.rows import sort_distinct
from hui_framework.jit import (
    Array,
    Bytes,
    Int32s,
    Int64s,
    Lanes,
    Record,
    Records,
    kernel,
    simd,
    usual_kernel,
)
from hui_framework.jit.layouts import fields_of
from hui_framework.jit.primitives import prefetch
from hui_framework.jit.simd import WIDTH
from hui_framework.support.parallel import even_ranges, for_each

ROOT_MEASURED = frozenset({"utility", "support", "positive_utility", "local_utility", "twu"})
ROOT_ARRANGED = frozenset({"remaining", "subtree_utility"})


_LAG = 8  # rows that are arranged while the memory of an earlier one's holders is fetched
_LIVE, _JUST_DROPPED, _DROPPED = range(3)


class _Totals(Record):
    utility: int
    support: int
    positive_utility: int
    twu: int
    local_utility: int


class _Later(Record):
    remaining: int
    subtree_utility: int
    utility: int  # in the row being arranged


class _Share(Record):
    """One thread's transactions, and its sums."""

    starts: Int64s
    items: Int32s
    utilities: Int64s
    first_row: int
    state: Bytes  # by item
    position: Int32s  # by item; -1 once it is dropped
    gain: Int64s
    totals: Records[_Totals]  # by item
    later: Records[_Later]  # by position, after one for the dropped items
    next_holder: Int32s  # by position
    keys: Int32s  # room for one row


@usual_kernel
def _measure(share: _Share) -> None:
    starts, items, utilities, totals = share.starts, share.items, share.utilities, share.totals
    gains, lanes = share.gain, simd.lane_numbers()
    for row in range(len(gains)):
        start, end = starts[row], starts[row + 1]
        gain = 0
        if end - start <= WIDTH and start + WIDTH <= len(utilities):  # no loop to mispredict
            own = simd.maximum(simd.load(utilities, start), 0)
            gain = simd.total(simd.where(lanes < end - start, own, 0))
        else:
            for cell in range(start, end):
                gain += max(utilities[cell], 0)
        gains[row] = gain
        for cell in range(start, end):
            total, utility = totals[items[cell]], utilities[cell]
            total.utility += utility
            total.support += 1
            total.positive_utility += max(utility, 0)
            total.twu += gain
            total.local_utility += max(gain + min(utility, 0), 0)


@kernel
def _take_away(share: _Share) -> None:
    """Lower the local utilities in the rows that hold an item which has just been dropped."""
    starts, items, utilities, state = share.starts, share.items, share.utilities, share.state
    totals, row, at, last = share.totals, 0, starts[0], starts[len(starts) - 1]
    while True:
        while at < last and state[items[at]] != _JUST_DROPPED:
            at += 1
        if at == last:
            return
        while starts[row + 1] <= at:
            row += 1
        before = after = 0
        at = starts[row + 1]
        for cell in range(starts[row], at):
            before += max(utilities[cell], 0) * (state[items[cell]] != _DROPPED)
            after += max(utilities[cell], 0) * (state[items[cell]] == _LIVE)
        for cell in range(starts[row], at):
            loss = min(utilities[cell], 0)
            totals[items[cell]].local_utility -= max(before + loss, 0) - max(after + loss, 0)


@kernel
def _arrange(share: _Share, rows: SparseRows, out_utilities: Lanes, size: int) -> None:
    """Write the share's rows from cell `size` on."""
    starts, items, utilities, position = share.starts, share.items, share.utilities, share.position
    keys, next_holder, sums = share.keys, share.next_holder, share.later
    positions, holders, ends = rows.positions, rows.holders, rows.starts[share.first_row + 1 :]
    count, listed = len(starts) - 1, size
    for row in range(count + _LAG):
        if row < count:
            length = 0
            for cell in range(starts[row], starts[row + 1]):
                at = keys[length] = position[items[cell]]
                sums[at + 1].utility = utilities[cell]
                length += at >= 0
            sort_distinct(keys[:length], positions[size:])
            later = 0
            for cell in range(size + length - 1, size - 1, -1):
                at = positions[cell]
                utility = out_utilities[cell] = sums[at + 1].utility
                sums[at + 1].remaining += later
                sums[at + 1].subtree_utility += max(utility + later, 0)
                later += max(utility, 0)
                prefetch(holders, next_holder[at])
            size += length
            ends[row] = size
        if row >= _LAG:
            for at in positions[listed : ends[row - _LAG]]:
                holders[next_holder[at]] = share.first_row + row - _LAG
                next_holder[at] += 1
            listed = ends[row - _LAG]


class RootBuilder:
    def __init__(self, database: Database, may_be_narrow: bool, threads: int) -> None:
        self._threads = threads
        self._row_count, count = len(database), database.item_count
        self._position = np.arange(count, dtype=np.int32)
        self._state, self._longest = np.full(count, _LIVE, np.uint8), database.longest
        gain = np.empty(len(database), np.int64)
        self.root = Root(position=self._position, negative=np.zeros(count, np.uint8), gain=gain)
        self.root.data_starts, self.root.data_items = database.starts, database.items
        self.root.data_utilities, self.root.total_gain = database.utilities, database.gains
        self._shares = [
            _Share(
                starts=database.starts[first : last + 1],
                items=database.items,
                utilities=database.utilities,
                first_row=first,
                position=self._position,
                gain=gain[first:last],
                totals=Records(_Totals, count),
                state=self._state,
            )
            for first, last in even_ranges(database.starts, threads)
        ]
        for_each(_measure, self._shares, threads)
        self.totals = {name: self._summed(name) for name in fields_of(_Totals)}
        gainless = self.totals["positive_utility"] == 0
        self.root.negative[:] = gainless & (self.totals["utility"] < 0)
        # Below the root, every sum is over transactions that share an item. So it lies between
        # minus the losses and that item's TWU.
        largest = max(int(self.totals["twu"].max()), database.losses)
        if database.parents is not None:  # rows hold a line once for each level, and gain it once
            largest = max(largest, -int(np.minimum(database.utilities, 0).sum()))
            gain[:], twu = database.transaction_gains(), self.totals["twu"]
            twu[:] = 0
            np.add.at(twu, database.items, gain.repeat(np.diff(database.starts)))
        self.narrow = may_be_narrow and largest < 2**31 - 1

    def _summed(self, name: str) -> Array:
        return reduce(np.add, (share.totals.column(name) for share in self._shares)).copy()

    def measure(self, frame: Frame) -> None:
        state = self._state
        if len(frame.live) < np.count_nonzero(state == _LIVE):
            state[:] = np.where(state == _LIVE, _JUST_DROPPED, _DROPPED)
            state[frame.live] = _LIVE
            for_each(_take_away, self._shares, self._threads)
            self.totals["local_utility"] = self._summed("local_utility")
        for name, totals in self.totals.items():
            getattr(frame.measures, name)[: len(state)] = totals

    def arrange(self, frame: Frame) -> None:
        live = frame.live
        self._position[:] = -1
        self._position[live] = np.arange(len(live))
        supports = np.array([share.totals.column("support")[live] for share in self._shares])
        first_holder = np.concatenate([[0], supports.sum(axis=0).cumsum()]).astype(np.int32)
        next_holders = (first_holder[:-1] + supports.cumsum(axis=0) - supports).astype(np.int32)
        first_cells = np.concatenate([[0], supports.sum(axis=1).cumsum()])
        size = int(first_cells[-1])
        utilities = self.lanes = np.empty(size + WIDTH, np.int32 if self.narrow else np.int64)[
            :size
        ]
        rows = self.root.rows = SparseRows(
            starts=np.zeros(self._row_count + 1, np.int32),
            positions=np.empty(size + WIDTH, np.int32)[:size],
            utilities=utilities,
            first_holder=first_holder,
            holders=np.empty(size + WIDTH, np.int32)[:size],
        )
        self.root.items = live.copy()

        def arrange_share(index: int) -> None:
            share = self._shares[index]
            share.next_holder = next_holders[index]
            share.later = Records(_Later, len(live) + 1)
            share.keys = np.empty(self._longest + WIDTH, np.int32)
            _arrange(share, rows, utilities, first_cells[index])

        for_each(arrange_share, range(len(self._shares)), self._threads)
        for name in ROOT_ARRANGED:
            getattr(frame.measures, name)[live] = sum(
                one.later.column(name)[1:] for one in self._shares
            )
