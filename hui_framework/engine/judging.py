"""Compute the query's measures for an itemset, and test them against their limits.

A measure always sees the same kind of node: one in a frame of its own, which stands for the whole
itemset. So its value cannot depend on the structure, or on who reports the itemset.
"""

import numpy as np

from hui_framework.engine.found import set_path
from hui_framework.engine.frames import Frame, Limit, MeasureCall, Worker
from hui_framework.engine.holders import transactions_of_path
from hui_framework.engine.memory import append, copy_state
from hui_framework.jit.primitives import (
    FLOAT,
    address_of,
    bits_float,
    call,
    is_product_below,
    outlined,
    span_at,
)


def as_float(first: int, second: int) -> float:
    """A value in the two words of data/values.py."""
    return bits_float(first) if second == FLOAT else first / max(second, 1)


@outlined
def _evaluate(
    worker: Worker, measure: MeasureCall, length: int, utility: int, support: int
) -> tuple[int, int]:
    frame, measures, caller = worker.judged, worker.judged.measures, worker.running
    frame.depth = length - 1
    frame.offered = frame.items = worker.path[length - 1 : length]
    measures.utility[0], measures.support[0] = utility, support
    copy_state(worker.scratch, frame.mark)
    if measure.reads_twu:
        measures.twu[0] = 0
        for transaction in transactions_of_path(worker, length):
            measures.twu[0] += worker.root.gain[transaction]
    worker.running = measure.code.address
    call(measure.code.address, frame, measure.code)
    worker.running = caller
    copy_state(frame.mark, worker.scratch)
    return measures.key[0], measures.key[1]


def _is_too_low(measure: MeasureCall, first: int, second: int) -> bool:
    least: Limit = measure.least
    if as_float(first, second) < measure.level:
        return True
    if second == FLOAT or least.denominator == 0:
        return least.denominator != 0 and bits_float(first) < least.nearest
    return is_product_below(first, least.denominator, least.numerator, max(second, 1))


def _is_too_high(measure: MeasureCall, first: int, second: int) -> bool:
    most: Limit = measure.most
    if second == FLOAT or most.denominator == 0:
        return most.denominator != 0 and bits_float(first) > most.nearest
    return is_product_below(most.numerator, max(second, 1), first, most.denominator)


def judge(worker: Worker, length: int, utility: int, support: int) -> bool:
    """Whether the path's first items keep to every limit. If so, their values are stored."""
    query, stored = worker.query, worker.found.values
    room = append(stored, 4 * query.column_count)
    values = span_at(address_of(room), 2 * query.column_count, np.int64)
    for measure in query.measures:
        first, second = _evaluate(worker, measure, length, utility, support)
        if _is_too_low(measure, first, second) or _is_too_high(measure, first, second):
            stored.size -= len(room)
            return False
        if measure.column >= 0:
            values[2 * measure.column], values[2 * measure.column + 1] = first, second
    return True


def follow_trend(frame: Frame) -> None:
    """Drop each candidate that is past a limit, on the side that all its supersets stay on."""
    if frame.round:  # measuring again changes no value
        return
    measure, fields, live, kept = frame.asked, frame.measures, frame.live, 0
    for slot in live:
        set_path(frame.worker, frame.depth, frame.offered[slot])
        first, second = _evaluate(
            frame.worker, measure, frame.depth + 1, fields.utility[slot], fields.support[slot]
        )
        live[kept] = slot
        if measure.falls:
            kept += not _is_too_low(measure, first, second)
        else:
            kept += not _is_too_high(measure, first, second)
    frame.live = live[:kept]
