"""Bounds that know how few items an itemset has room for under --max-length."""

from functools import partial

import numpy as np

from hui_framework import Frame, Row, borrow, pruning
from hui_framework.jit import Array, Bytes, Int32s, Int64s, Records
from hui_framework.jit.primitives import outlined
from hui_framework.kit import UNLIMITED, frame_rows, last_of_top, sink_into_heap, sort_distinct
from hui_plugins.queries.ceilings import lower_ceilings

_FEW_ROWS = 16
_SURPLUS = 8  # cells in a mean row, beyond the room left, at which these bounds pay


def _offer(heap: Int64s, gain: int) -> int:
    """Keep the best gains, negated so that the least is on top. Returns what their sum grows by."""
    growth = gain + heap[0]
    if growth <= 0:
        return 0
    sink_into_heap(heap, 0, len(heap), -gain)
    return int(growth)


def _add_row(
    bounds: Int64s, heap: Int64s, positions: Int32s, utilities: Array, prefix: int
) -> None:
    is_limited, later = len(heap) < len(positions) - 1, 0
    if is_limited:
        heap[:] = 0
    for cell in range(len(positions) - 1, -1, -1):
        utility = utilities[cell]
        bounds[positions[cell]] += max(prefix + utility + later, 0)
        later += _offer(heap, utility) if is_limited else max(utility, 0)


@outlined
def _best_within(frame: Frame, room: int, least: int) -> Int64s:
    """By position: the most that the candidate earns with up to `room` later items.

    It can add only that many columns, and in each row only that many cells. The second bound costs
    more, so it is left out if the first keeps every live candidate below `least`.
    """
    count, rows = len(frame.items), frame_rows(frame)
    bounds: Int64s = borrow(frame, count, np.int64)
    gains = borrow(frame, count, np.int64)
    bounds[:] = gains[:] = 0
    for row in rows:
        positions, utilities = row.items, row.utilities
        for cell in range(len(positions)):
            gains[positions[cell]] += max(utilities[cell], 0)
            bounds[positions[cell]] += max(row.utility + utilities[cell], 0)
    if room == 0:
        return bounds
    heap, later, best = borrow(frame, room, np.int64), 0, 0
    heap[:] = 0
    for position in range(count - 1, -1, -1):
        bounds[position] += later
        later += _offer(heap, gains[position])
    for slot in frame.live:
        best = max(best, bounds[frame.measures.position[slot]])
    if best >= least:
        gains[:] = 0
        for row in rows:
            _add_row(gains, heap, row.items, row.utilities, row.utility)
        for position in range(count):
            bounds[position] = min(bounds[position], gains[position])
    return bounds


def _can_precede(frame: Frame, position: int, last: Int32s) -> bool:
    """Whether an itemset of the branch that is as long as `last` can come before it, by items."""
    fixed, later = frame.depth + 1, frame.items[position + 1 :]
    if fixed + len(later) < len(last):
        return False
    ordered, earliest = borrow(frame, len(later), np.int32), borrow(frame, len(last), np.int32)
    sort_distinct(later, ordered)
    for index in range(len(last)):
        if index < fixed:
            earliest[index] = frame.prefix[index] if index < frame.depth else frame.items[position]
        else:
            earliest[index] = ordered[index - fixed]
    ordered = borrow(frame, len(last), np.int32)
    sort_distinct(earliest, ordered)
    for index in range(len(last)):
        if ordered[index] != last[index]:
            return bool(ordered[index] < last[index])
    return False


def _drop_lost_ties(frame: Frame) -> None:
    """A branch that can at best tie with the K-th itemset must be able to win the tie."""
    utility, last = last_of_top(frame.query)
    live, measures, room = frame.live, frame.measures, len(last) - frame.depth - 1
    has_ties = False
    for slot in live:
        has_ties |= measures.ceiling[slot] == utility
    if room < 1 or not has_ties:
        return
    shorter, kept = _best_within(frame, room - 1, utility), 0
    for slot in live:
        position = measures.position[slot]
        is_open = measures.ceiling[slot] != utility or shorter[position] >= utility
        live[kept] = slot
        kept += is_open or _can_precede(frame, position, last)
    frame.live = live[:kept]


def _is_cramped(frame: Frame, room: int) -> bool:
    """Whether rows are so much longer than `room` that these bounds are worth their time."""
    if frame.depth == 0 or len(frame.items) <= room:
        return False
    cells = 0
    for slot in frame.live:
        cells += frame.measures.support[slot]
    has_long_rows = cells >= frame.support * (room + _SURPLUS)
    return frame.support <= _FEW_ROWS or has_long_rows or len(frame.live) > 2 * (room + _SURPLUS)


def _bound_items(rows: Records[Row], is_open: Bytes, heap: Int64s, bounds: Int64s) -> None:
    """Sum each row's best gains for its items. A lesser item displaces the least of them."""
    bounds[:] = 0
    for row in rows:
        positions, utilities, reach, least = row.items, row.utilities, row.utility, 0
        if len(positions) > len(heap):
            heap[:] = 0
            for cell in range(len(positions) - 1, -1, -1):
                reach += _offer(heap, utilities[cell] * is_open[positions[cell]])
            least = -heap[0]
        else:
            for cell in range(len(positions)):
                reach += max(utilities[cell], 0) * is_open[positions[cell]]
        for cell in range(len(positions)):
            bounds[positions[cell]] += max(reach + min(utilities[cell] - least, 0), 0)


_when_limited = partial(
    pruning,
    essential=False,
    moment="frame",
    when=lambda query: query.max_length < UNLIMITED,
    reads=["rows"],
    signs="any",
    checked=False,
)


@_when_limited(scope="item")
def length_aware_items(frame: Frame) -> None:
    """--max-length: an item must earn enough with the best few others in each of its rows."""
    room, count = frame.query.max_length - frame.depth, len(frame.items)
    if room < 2 or not _is_cramped(frame, room):
        return
    rows, is_open = frame_rows(frame), borrow(frame, count, np.uint8)
    heap, bounds = borrow(frame, room, np.int64), borrow(frame, count, np.int64)
    is_open[:], live, threshold = 1, frame.live, frame.threshold
    while len(live):
        _bound_items(rows, is_open, heap, bounds)
        kept = 0
        for slot in live:
            position = frame.measures.position[slot]
            live[kept], is_open[position] = slot, bounds[position] >= threshold
            kept += is_open[position]
        is_settled, live = kept == len(live), live[:kept]
        if is_settled:
            break
    frame.live = live


@_when_limited(scope="subtree")
def length_aware_utility(frame: Frame) -> None:
    """--max-length: an itemset can add only as many later gains as it has room for."""
    room = frame.query.max_length - frame.depth - 1
    has_ties = frame.depth > 0 and len(last_of_top(frame.query)[1]) > 0
    if _is_cramped(frame, room + 1) or (has_ties and len(frame.items) > room):
        lower_ceilings(frame, _best_within(frame, room, frame.next_threshold))
    if has_ties:
        _drop_lost_ties(frame)


ALL = length_aware_items, length_aware_utility
