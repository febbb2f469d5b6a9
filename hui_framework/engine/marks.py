"""Mark items, slots or positions with a number, and look the marks up in constant time.

Each thread has one table. Marks are logged as they are set, so `clear_marks` takes away whatever
the last user left, in the time that it took to set them.
"""

from hui_framework.engine.frames import Frame
from hui_framework.jit import Int32s
from hui_framework.jit.primitives import read_only


def clear_marks(frame: Frame) -> Int32s:
    """Remove all marks. Returns the table, by key, in which 0 stands for no mark."""
    worker = frame.worker
    marks = worker.marks
    for key in worker.marked[: worker.marked_count]:
        marks[key] = 0
    worker.marked_count = 0
    return read_only(marks)


def current_marks(frame: Frame) -> Int32s:
    """The table, as `clear_marks` returned it. Marks last until the step that set them ends."""
    return read_only(frame.worker.marks)


def mark(frame: Frame, key: int, value: int) -> None:
    """Give an item, a slot or a position a mark above zero."""
    worker = frame.worker
    worker.marked[worker.marked_count] = key
    worker.marked_count += worker.marks[key] == 0
    worker.marks[key] = max(value, 1)


def mark_all(frame: Frame, keys: Int32s) -> Int32s:
    """Mark each of `keys` with 1. Returns all the keys that have a mark, earliest first."""
    worker = frame.worker
    marks, marked, count = worker.marks, worker.marked, worker.marked_count
    for key in keys:
        marked[count] = key
        count += marks[key] == 0
        marks[key] = 1
    worker.marked_count = count
    return read_only(marked[:count])
