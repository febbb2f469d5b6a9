"""Look into the database from a structure's methods, by transaction and item."""

from hui_framework.engine.frames import Frame
from hui_framework.engine.rows import find_cell, holders_of
from hui_framework.jit import Int32s


def transaction_count(frame: Frame) -> int:
    return len(frame.worker.root.gain)


def transactions_with(frame: Frame, item: int) -> Int32s:
    """Those that hold a candidate item, ascending."""
    root = frame.worker.root
    return holders_of(root.rows, root.position[item])


def holds(frame: Frame, transaction: int, item: int) -> bool:
    root = frame.worker.root
    return find_cell(root.rows, transaction, root.position[item]) >= 0


def utility_in(frame: Frame, transaction: int, item: int) -> int:
    """A candidate item's utility in a transaction, or 0 if it is not there."""
    root = frame.worker.root
    cell = find_cell(root.rows, transaction, root.position[item])
    return int(root.rows.utilities[cell]) if cell >= 0 else 0
