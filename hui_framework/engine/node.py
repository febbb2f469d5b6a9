"""What a rule sees: one candidate itemset, and its rows."""

from __future__ import annotations

import numpy as np

from hui_framework.engine.found import set_path
from hui_framework.engine.frames import Frame, borrow
from hui_framework.engine.rows import find_cell, holders_of
from hui_framework.jit import Array, Int32s, Int64s, Record, Records
from hui_framework.jit.primitives import as_array, call


class Row(Record):
    """One or more transactions that hold the node's itemset and the same further items."""

    utility: int  # of the node's itemset, summed over those transactions
    weight: int  # how many transactions
    _items: Int32s
    _utilities: Int64s

    def __repr__(self) -> str:
        cells = f"items={self.items}, utilities={self.utilities}"
        return f"Row(utility={self.utility}, weight={self.weight}, {cells})"

    @property
    def items(self) -> Array:
        """The items that may still join the itemset, within the rule's scope."""
        return as_array(self._items)

    @property
    def utilities(self) -> Array:
        """The utility of each of `items`, summed over the row's transactions."""
        return as_array(self._utilities)

    @property
    def remaining(self) -> int:
        """The sum of the positive `utilities`."""
        gain = 0
        for utility in self._utilities:
            gain += max(utility, 0)
        return gain


class RowList(Record):
    """Where a structure's `rows` method puts the rows of one candidate."""

    position: int  # the candidate's; or -1 for the prefix's rows, with positions in place of items
    first: int  # list the other candidates from this position on
    rows: Records[Row]
    items: Int32s
    utilities: Int64s
    row_count: int
    cell_count: int
    row_start: int


def begin_rows(frame: Frame, out: RowList, most_rows: int, most_cells: int) -> None:
    """Make room in `out` for at most so many rows, and so many cells in all."""
    out.rows = borrow(frame, most_rows, Row)
    out.items = borrow(frame, most_cells, np.int32)
    out.utilities = borrow(frame, most_cells, np.int64)
    out.row_count = out.cell_count = out.row_start = 0


def add_cell(frame: Frame, out: RowList, position: int, utility: int) -> None:
    """Offer one cell of the row being listed. Those outside the rule's scope are left out."""
    if position >= out.first and position != out.position:
        out.items[out.cell_count] = frame.items[position] if out.position >= 0 else position
        out.utilities[out.cell_count] = utility
        out.cell_count += 1


def end_row(out: RowList, utility: int, weight: int) -> None:
    """Close the row being listed, with the itemset's utility and its count of transactions."""
    row = out.rows[out.row_count]
    row.utility, row.weight = utility, weight
    row._items = out.items[out.row_start : out.cell_count]
    row._utilities = out.utilities[out.row_start : out.cell_count]
    out.row_start = out.cell_count
    out.row_count += 1


def list_transactions(frame: Frame, out: RowList) -> None:
    """A candidate's rows from the database itself, for a structure with no `rows` method."""
    worker, root = frame.worker, frame.root
    rows = root.rows
    itemset = borrow(frame, frame.depth + (out.position >= 0), np.int32)
    holders = rows.holders
    for index in range(len(itemset)):
        item = worker.path[index] if index < frame.depth else frame.items[out.position]
        itemset[index] = root.position[item]
        if len(holders_of(rows, itemset[index])) <= len(holders):
            holders = holders_of(rows, itemset[index])
    most_cells = 0
    for row in holders:
        most_cells += rows.starts[row + 1] - rows.starts[row]
    begin_rows(frame, out, len(holders), most_cells)
    for row in holders:
        utility = cell = 0
        for position in itemset:
            cell = find_cell(rows, row, position)
            if cell < 0:
                break
            utility += rows.utilities[cell]
        if cell >= 0:
            for cell in range(rows.starts[row], rows.starts[row + 1]):
                item = root.items[rows.positions[cell]]
                position = worker.place[item]
                if position < len(frame.items) and frame.items[position] == item:
                    add_cell(frame, out, position, rows.utilities[cell])
            end_row(out, utility, 1)


def frame_rows(frame: Frame) -> Records[Row]:
    """The rows of an arranged frame below the root. Their `items` are positions, ascending."""
    out: RowList = borrow(frame, 1, RowList)[0]
    out.position, out.first = -1, 0
    call(frame.plan.rows, frame, out)
    return out.rows[: out.row_count]


class Node(Record):
    """A candidate itemset: a prefix and one more item.

    Items are numbers, which index `Database.labels`. Utilities are exact integers in the
    database's smallest unit.
    """

    _frame: Frame
    _slot: int
    _later_only: bool
    _list: RowList
    _listed: bool

    def __repr__(self) -> str:
        """A measure is sure to be known only if the rule names it, so none is shown."""
        return f"Node(items={self.items}, threshold={self.threshold})"

    @property
    def item(self) -> int:
        """The item that was added last."""
        return int(self._frame.offered[self._slot])

    @property
    def items(self) -> Array:
        """The itemset, in the order that its items were added."""
        frame = self._frame
        set_path(frame.worker, frame.depth, frame.offered[self._slot])
        return as_array(frame.worker.path[: frame.depth + 1])

    @property
    def length(self) -> int:
        """The number of items."""
        return self._frame.depth + 1

    @property
    def later_count(self) -> int:
        """How many of the prefix's candidates come after this one."""
        return len(self._frame.items) - 1 - int(self._frame.measures.position[self._slot])

    @property
    def threshold(self) -> int:
        """The least utility that is wanted. It never falls."""
        return self._frame.threshold

    @property
    def utility(self) -> int:
        """The itemset's utility."""
        return int(self._frame.measures.utility[self._slot])

    @property
    def support(self) -> int:
        """The number of transactions that hold the itemset."""
        return int(self._frame.measures.support[self._slot])

    @property
    def positive_utility(self) -> int:
        """The utility with losses left out: at least the sum of `max(0, row.utility)`."""
        return int(self._frame.measures.positive_utility[self._slot])

    @property
    def remaining(self) -> int:
        """The positive utilities of the later items, over the itemset's transactions."""
        return int(self._frame.measures.remaining[self._slot])

    @property
    def subtree_utility(self) -> int:
        """The sum over rows of `max(0, utility + the positive utilities of later items)`."""
        return int(self._frame.measures.subtree_utility[self._slot])

    @property
    def local_utility(self) -> int:
        """As `subtree_utility`, but with all the prefix's other candidates, earlier ones too."""
        return int(self._frame.measures.local_utility[self._slot])

    @property
    def twu(self) -> int:
        """The positive utilities of all the transactions that hold the itemset."""
        return int(self._frame.measures.twu[self._slot])

    @property
    def rows(self) -> Records[Row]:
        """The transactions that hold the itemset. A structure may merge equal ones."""
        frame, out = self._frame, self._list
        if not self._listed:
            out.position = frame.measures.position[self._slot]
            out.first = out.position + 1 if self._later_only else 0
            call(frame.plan.rows, frame, out)
            self._listed = True
        return out.rows[: out.row_count]
