"""Helpers for a structure's `project` and `measure`."""

from hui_framework.engine.frames import Frame
from hui_framework.engine.rows import find_cell, holders_of


def offer_later(frame: Frame) -> None:
    """Make every later candidate of the parent a candidate of this frame."""
    first = frame.position + 1
    live = frame.live = frame.worker.slots[: len(frame.offered) - first]
    for index in range(len(live)):
        live[index] = first + index


def offer_companions(frame: Frame) -> None:
    """As `offer_later`, but just below the root only those that occur with the item.

    Among 100,000 items, nearly no pair ever meets, and listing them all takes quadratic time.
    """
    if frame.depth > 1:
        offer_later(frame)
        return
    rows, marks, slots = frame.worker.root.rows, frame.worker.marks, frame.worker.slots
    count, most = 0, len(frame.offered) - frame.position - 1
    for row in holders_of(rows, frame.position):
        for slot in rows.positions[find_cell(rows, row, frame.position) + 1 : rows.starts[row + 1]]:
            slots[count] = slot
            count += marks[slot] == 0
            marks[slot] = 1
        if count == most:
            break
    frame.live = slots[:count]
    for slot in frame.live:
        marks[slot] = 0
