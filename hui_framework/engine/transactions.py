"""Look into the database from a structure's methods, by transaction and item."""

from hui_framework.engine.frames import Frame
from hui_framework.engine.rows import find_cell, holders_of
from hui_framework.jit import Int32s


def transaction_count(frame: Frame) -> int:
    """The number of transactions in the database that `frame` belongs to."""
    return len(frame.root.gain)


def transactions_with(frame: Frame, item: int) -> Int32s:
    """The transactions that hold `item`, a candidate of `frame`, in ascending order."""
    root = frame.root
    return holders_of(root.rows, root.position[item])


def holds(frame: Frame, transaction: int, item: int) -> bool:
    """Whether `transaction` holds `item`, a candidate of `frame`."""
    root = frame.root
    return find_cell(root.rows, transaction, root.position[item]) >= 0


def utility_in(frame: Frame, transaction: int, item: int) -> int:
    """The utility in `transaction` of `item`, a candidate of `frame`; 0 if it is not there."""
    root = frame.root
    cell = find_cell(root.rows, transaction, root.position[item])
    return int(root.rows.utilities[cell]) if cell >= 0 else 0
