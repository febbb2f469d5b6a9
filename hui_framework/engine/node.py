"""What a rule sees: one candidate itemset, and its rows."""

import numpy as np

from hui_framework.engine.found import set_path
from hui_framework.engine.frames import Frame, Worker, borrow
from hui_framework.engine.holders import transactions_of_path
from hui_framework.engine.rows import find_cell, holders_of
from hui_framework.jit import Array, Int32s, Int64s, Record, Records
from hui_framework.jit.primitives import as_array, call

_MERGED, _UNMERGED = 1, 2


class Row(Record):
    """One or more transactions that hold the node's itemset and the same further items."""

    utility: int  # of the node's itemset, summed over those transactions
    weight: int  # how many transactions
    transaction: int  # in `Node.transaction_rows`: the number of the one that it is
    _items: Int32s
    _utilities: Int64s
    _gain: int  # `remaining`, or -1 if that has not been summed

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
        if self._gain >= 0:
            return self._gain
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
    row.utility, row.weight, row._gain = utility, weight, -1
    row._items = out.items[out.row_start : out.cell_count]
    row._utilities = out.utilities[out.row_start : out.cell_count]
    out.row_start = out.cell_count
    out.row_count += 1


def set_row(row: Row, utility: int, items: Int32s, utilities: Int64s, remaining: int) -> None:
    """Fill in one of `out.rows` with cells that the structure holds already. Nothing is copied."""
    row.utility, row._items, row._utilities, row._gain = utility, items, utilities, remaining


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
            out.rows[out.row_count].transaction = row
            end_row(out, utility, 1)


def list_holders(frame: Frame, out: RowList) -> None:
    """One row for each transaction of the candidate, which must be on the path."""
    worker, root = frame.worker, frame.root
    starts, items, utilities = root.data_starts, root.data_items, root.data_utilities
    is_held, place = worker.holders.is_held, worker.place
    transactions, most_cells = transactions_of_path(worker, frame.depth + 1), 0
    for transaction in transactions:
        most_cells += starts[transaction + 1] - starts[transaction]
    begin_rows(frame, out, len(transactions), most_cells)
    for item in worker.path[: frame.depth + 1]:
        is_held[item] = 1
    for transaction in transactions:
        utility = 0
        for cell in range(starts[transaction], starts[transaction + 1]):
            item = items[cell]
            utility += utilities[cell] * is_held[item]
            if place[item] < len(frame.items) and frame.items[place[item]] == item:
                add_cell(frame, out, place[item], utilities[cell])
        out.rows[out.row_count].transaction = transaction
        end_row(out, utility, 1)
    for item in worker.path[: frame.depth + 1]:
        is_held[item] = 0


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
    _listed: int  # which rows `_list` holds, if any
    _transactions: Int32s  # empty until they are asked for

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
        return self._frame.next_threshold if self._later_only else self._frame.threshold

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
        if _must_list(self, _MERGED):
            call(self._frame.plan.rows, self._frame, self._list)
        return self._list.rows[: self._list.row_count]

    @property
    def transactions(self) -> Array:
        """The numbers of the transactions that hold the itemset, from 0 and ascending."""
        if len(self._transactions) == 0:
            self._transactions = transactions_of_path(self._frame.worker, len(self.items))
        return as_array(self._transactions)

    @property
    def transaction_rows(self) -> Records[Row]:
        """As `rows`, but one for each of `transactions`, in their order."""
        if self._frame.plan.rows_are_transactions:
            return self.rows
        if _must_list(self, _UNMERGED):
            set_path(self._frame.worker, self._frame.depth, self.item)
            list_holders(self._frame, self._list)
        return self._list.rows[: self._list.row_count]

    @property
    def parent_utility(self) -> int:
        """The utility of the itemset without its last item."""
        return _of_parent(self._frame, 0, 0)

    @property
    def parent_support(self) -> int:
        """The support of the itemset without its last item."""
        return _of_parent(self._frame, 1, self._frame.support)

    @property
    def parent_positive_utility(self) -> int:
        """The `positive_utility` of the itemset without its last item."""
        return _of_parent(self._frame, 2, 0)

    @property
    def parent_remaining(self) -> int:
        """The `remaining` of the itemset without its last item."""
        return _of_parent(self._frame, 3, self._frame.root.total_gain)

    @property
    def parent_subtree_utility(self) -> int:
        """The `subtree_utility` of the itemset without its last item."""
        return _of_parent(self._frame, 4, self._frame.root.total_gain)

    @property
    def parent_local_utility(self) -> int:
        """The `local_utility` of the itemset without its last item."""
        return _of_parent(self._frame, 5, self._frame.root.total_gain)

    @property
    def notes(self) -> Int64s:
        """In a rule's `note` function: the numbers to fill in. They start at 0."""
        return _notes(self._frame, self._frame, self._frame.measures.position[self._slot])

    @property
    def parent_notes(self) -> Array:
        """The rule's notes on the itemset without its last item. A single item has none."""
        return _earlier_notes(self._frame, self._frame.position)

    @property
    def sibling_notes(self) -> Array:
        """The rule's notes on the itemset without its last item but one, likewise."""
        return _earlier_notes(self._frame, self._slot)

    @property
    def _worker(self) -> Worker:
        return self._frame.worker

    @property
    def scratch(self) -> Int64s:
        """Words that a measure, or a rule about one, may overwrite: a bit for each transaction."""
        return self._frame.worker.holders.scratch


def _of_parent(frame: Frame, field: int, of_nothing: int) -> int:
    if frame.depth == 0:
        return of_nothing
    return int(frame.parent.notes[frame.position * frame.plan.note_size + field])


def _notes(frame: Frame, owner: Frame, position: int) -> Int64s:
    start = position * frame.plan.note_size
    return owner.notes[start + frame.rule.note_start : start + frame.rule.note_end]


def _earlier_notes(frame: Frame, position: int) -> Array:
    return as_array(_notes(frame, frame.parent, position) if frame.depth else frame.notes[:0])


def _must_list(node: Node, kind: int) -> bool:
    if node._listed == kind:
        return False
    out, node._listed = node._list, kind
    out.position = node._frame.measures.position[node._slot]
    out.first = out.position + 1 if node._later_only else 0
    return True


def turn_to(node: Node, slot: int) -> None:
    """Let the node stand for another candidate of its frame."""
    node._slot, node._listed, node._transactions = slot, 0, node._transactions[:0]
