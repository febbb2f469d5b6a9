"""Helpers for a structure's methods."""

from hui_framework.engine.frames import Frame, RuleCall
from hui_framework.engine.marks import clear_marks, mark_all
from hui_framework.engine.rows import find_cell, holders_of, rows_ahead, sort_distinct
from hui_framework.engine.tallies import Name
from hui_framework.engine.tallies import count as tally
from hui_framework.jit import Int32s, simd
from hui_framework.jit.primitives import address_of, prefetch, record_at
from hui_framework.jit.simd import WIDTH


def offer_later(frame: Frame) -> None:
    """Make every later candidate of the parent a candidate of `frame`."""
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
    rows, most = frame.root.rows, len(frame.offered) - frame.position - 1
    marks = clear_marks(frame)
    met = marks[:0]
    holders = holders_of(rows, frame.position)
    for index in range(len(holders)):
        row, soon, coming = rows_ahead(holders, index)
        prefetch(rows.starts, coming)
        prefetch(rows.positions, rows.starts[soon])
        prefetch(rows.positions, rows.starts[soon + 1] - 1)
        later = rows.positions[find_cell(rows, row, frame.position) + 1 : rows.starts[row + 1]]
        met = mark_all(frame, later)
        if len(met) == most:
            break
    slots, count = frame.worker.slots, len(met)
    if count * count > 8 * most:  # then a pass over all the later candidates beats sorting
        size = 0
        for slot in range(frame.position + 1, len(frame.offered)):
            slots[size] = slot
            size += marks[slot]
    else:
        sort_distinct(met, slots)
    frame.live = slots[:count]


def offer_distinct(frame: Frame, slots: Int32s) -> None:
    """Make the candidates those among `slots`, which may hold repeats and be in any order."""
    clear_marks(frame)
    distinct, live = mark_all(frame, slots), frame.worker.slots
    for index in range(len(distinct)):
        live[index] = distinct[index]
    frame.live = live[: len(distinct)]


def count_dropped(frame: Frame) -> None:
    """Count a candidate that the structure has ruled out by itself, for the statistics."""
    if frame.abort_rule:
        record_at(frame.abort_rule, RuleCall).pruned += 1
    else:
        frame.worker.aborted += 1


def drop_candidate(frame: Frame, slot: int, reason: Name) -> bool:
    """From `measure`: rule a candidate out, and count that. If this is False, it must be kept."""
    if frame.round or not frame.may_drop:
        return False
    frame.measures.support[slot] = 0
    tally(frame, reason)
    return True


def let_joins_abort(frame: Frame) -> None:
    """From a rule: let the structure give up this frame's hopeless joins, to the rule's credit."""
    frame.abort_rule = address_of(frame.rule)
