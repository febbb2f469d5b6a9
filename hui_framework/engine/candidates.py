"""Helpers for a structure's methods."""

import numpy as np

from hui_framework.engine.frames import Frame, borrow
from hui_framework.engine.rows import find_cell, holders_of, rows_ahead, sort_distinct
from hui_framework.jit import Int32s, simd
from hui_framework.jit.primitives import prefetch
from hui_framework.jit.simd import WIDTH


def offer_later(frame: Frame) -> None:
    """Make every later candidate of the parent a candidate of this frame."""
    first, slots = frame.position + 1, frame.worker.slots
    count = len(frame.offered) - first
    for start in range(0, count, WIDTH):
        simd.store(slots, start, simd.lane_numbers() + (first + start))
    frame.live = slots[:count]


def offer_companions(frame: Frame) -> None:
    """As `offer_later`, but just below the root only those that occur with the item.

    Among 100,000 items, nearly no pair ever meets, and listing them all takes quadratic time.
    """
    if frame.depth > 1:
        offer_later(frame)
        return
    rows, most = frame.worker.root.rows, len(frame.offered) - frame.position - 1
    met, count = borrow(frame, most + 1, np.int32), 0
    holders = holders_of(rows, frame.position)
    for index in range(len(holders)):
        row, soon, coming = rows_ahead(holders, index)
        prefetch(rows.starts, coming)
        prefetch(rows.positions, rows.starts[soon])
        prefetch(rows.positions, rows.starts[soon + 1] - 1)
        later = rows.positions[find_cell(rows, row, frame.position) + 1 : rows.starts[row + 1]]
        count = add_unmarked(frame, later, met, count)
        if count == most:
            break
    slots, marks = frame.worker.slots, frame.worker.marks
    if count * count > 8 * most:  # then a pass over all the later candidates beats sorting
        size = 0
        for slot in range(frame.position + 1, len(frame.offered)):
            slots[size] = slot
            size += marks[slot]
    else:
        sort_distinct(met[:count], slots)
    unmark(frame, met[:count])
    frame.live = slots[:count]


def add_unmarked(frame: Frame, slots: Int32s, met: Int32s, count: int) -> int:
    """Mark slots, and add the new ones to `met`. Returns how many it then holds."""
    marks = frame.worker.marks
    for slot in slots:
        met[count] = slot
        count += marks[slot] == 0
        marks[slot] = 1
    return count


def unmark(frame: Frame, slots: Int32s) -> None:
    marks = frame.worker.marks
    for slot in slots:
        marks[slot] = 0
