"""Utility lists, joined as in HUI-Miner, FHM and FHN (FHN, Definition 8 and Algorithm 3)."""

import numpy as np

from hui_framework import Frame, borrow, keep
from hui_framework.jit import Int32s, Lane
from hui_framework.kit import LOCAL_UTILITY, ROWS, SUBTREE_UTILITY, count_dropped, offer_companions
from hui_plugins.structures.lists.table import Entry, Lists

_SEARCH_RATIO = 12  # when Py is this many times longer than Px, search it instead of scanning it
_ABORT_STRIDE = 128  # entries between two looks at the join's bound


def load(table: Lists, frame: Frame) -> None:
    rows = frame.root.rows
    row_count, first = len(rows.starts) - 1, rows.first_holder
    own, remaining = keep(frame, len(rows.holders), Lane), keep(frame, len(rows.holders), Lane)
    table.gains = table.losses = keep(frame, row_count, Lane)
    table.gains[:] = 0
    table.lists = keep(frame, len(frame.items), Entry)
    next_entry = borrow(frame, len(frame.items), np.int32)
    for position in range(len(frame.items)):
        start, end, entry = first[position], first[position + 1], table.lists[position]
        entry.rows, entry.own = rows.holders[start:end], own[start:end]
        entry.remaining, next_entry[position] = remaining[start:end], start
    for row in range(row_count):
        later = 0
        for cell in range(rows.starts[row + 1] - 1, rows.starts[row] - 1, -1):
            at = next_entry[rows.positions[cell]]
            next_entry[rows.positions[cell]] = at + 1
            own[at], remaining[at] = rows.utilities[cell], later
            later += max(rows.utilities[cell], 0)


def project(table: Lists, parent: Lists, frame: Frame) -> None:
    px = parent.lists[frame.position]
    gains = table.gains = keep(frame, len(px.rows), Lane)
    losses = table.losses = keep(frame, len(px.rows), Lane)
    for row in range(len(px.rows)):
        gains[row] = parent.gains[px.rows[row]] + max(px.own[row], 0)
        losses[row] = parent.losses[px.rows[row]] + min(px.own[row], 0)
    if frame.foreseen & ROWS:
        table.transactions = (
            taken(frame, parent.transactions, px.rows) if frame.depth > 1 else px.rows
        )
    offer_companions(frame)


def taken(frame: Frame, values: Int32s, rows: Int32s) -> Int32s:
    own: Int32s = keep(frame, len(rows), np.int32)
    for index in range(len(rows)):
        own[index] = values[rows[index]]
    return own


def measure(table: Lists, parent: Lists, frame: Frame, join_abort: bool) -> None:
    px, measures = parent.lists[frame.position], frame.measures
    table.joined = borrow(frame, len(frame.offered), Entry)
    table.row_of = table.row_of[:0]
    may_abort = frame.may_drop and (join_abort or frame.abort_rule != 0)
    if may_abort:
        _sum_reach(table, px, frame)
    for slot in frame.live:
        py, pxy = parent.lists[slot], table.joined[slot]
        if not _join(table, parent, frame, px, py, pxy, may_abort):
            count_dropped(frame)
        _sum_list(table, px, pxy, frame, slot)
        measures.support[slot] = len(pxy.rows)


def arrange(table: Lists, frame: Frame) -> None:
    table.row_starts = table.row_starts[:0]
    table.lists = keep(frame, len(frame.live), Entry)
    for position in range(len(frame.live)):
        built, entry = table.joined[frame.live[position]], table.lists[position]
        entry.rows, entry.own, entry.remaining = built.rows, built.own, built.remaining


def _sum_reach(table: Lists, px: Entry, frame: Frame) -> None:
    reach = table.reach_before = borrow(frame, len(px.rows) + 1, np.int64)
    reach[0] = 0
    for row in range(len(px.rows)):
        reach[row + 1] = reach[row] + table.gains[row] + px.remaining[row]


def _join(
    table: Lists,
    parent: Lists,
    frame: Frame,
    px: Entry,
    py: Entry,
    pxy: Entry,
    may_abort: bool,
) -> bool:
    """Build Pxy. Gives up, leaving it empty, once the rows of Px that lack y cost too much."""
    room = min(len(px.rows), len(py.rows)) + 1
    pxy.rows, pxy.own = keep(frame, room, np.int32), keep(frame, room, Lane)
    pxy.remaining = keep(frame, room, Lane)
    scans = len(py.rows) < _SEARCH_RATIO * len(px.rows)
    # Indexing takes a pass over the parent's rows, which short lists would not repay.
    scans = scans and len(parent.gains) < 4 * len(frame.live) * len(px.rows)
    if scans and len(table.row_of) == 0:
        row_of = table.row_of = borrow(frame, len(parent.gains), np.int32)
        row_of[:] = -1
        for row in range(len(px.rows)):
            row_of[px.rows[row]] = row
    steps = len(py.rows) if scans else len(px.rows)
    stride = _ABORT_STRIDE if may_abort else steps
    size = at = matched = 0
    complete = True
    for start in range(0, steps, stride):
        before, end = size, min(start + stride, steps)
        if scans:
            size = _scan(table.row_of, py, start, end, pxy, size)
        else:
            size, at = _search(px, start, end, py, at, pxy, size)
        if may_abort:
            reach = table.reach_before
            for row in pxy.rows[before:size]:
                matched += reach[row + 1] - reach[row]
            passed = len(px.rows) if end == steps else pxy.rows[size - 1] + 1 if size else 0
            if matched + reach[len(px.rows)] - reach[passed if scans else end] < frame.threshold:
                size, complete = 0, False
                break
    pxy.rows = pxy.rows[:size]
    return complete


def _scan(row_of: Int32s, py: Entry, start: int, end: int, pxy: Entry, size: int) -> int:
    rows, own, remaining = py.rows, py.own, py.remaining
    out_rows, out_own, out_remaining = pxy.rows, pxy.own, pxy.remaining
    for index in range(start, end):
        row = row_of[rows[index]]
        out_rows[size], out_own[size], out_remaining[size] = row, own[index], remaining[index]
        size += row >= 0
    return size


def _search(
    px: Entry, start: int, end: int, py: Entry, at: int, pxy: Entry, size: int
) -> tuple[int, int]:
    rows = py.rows
    for row in range(start, end):
        target, step = px.rows[row], 8
        while at + step < len(rows) and rows[at + step] <= target:
            at += step
            step *= 2
        count = min(step, len(rows) - at)
        while count > 1:
            half = count >> 1
            at += half * (rows[at + half] <= target)
            count -= half
        pxy.rows[size], pxy.own[size], pxy.remaining[size] = row, py.own[at], py.remaining[at]
        size += rows[at] == target
    return size, at


def _sum_list(table: Lists, px: Entry, pxy: Entry, frame: Frame, slot: int) -> None:
    rows, own, later, gains, losses = pxy.rows, pxy.own, pxy.remaining, table.gains, table.losses
    positive = negative = remaining = 0
    for index in range(len(rows)):
        positive += gains[rows[index]] + max(own[index], 0)
        negative += losses[rows[index]] + min(own[index], 0)
        remaining += later[index]
    measures = frame.measures
    measures.utility[slot], measures.positive_utility[slot] = positive + negative, positive
    measures.remaining[slot] = remaining
    if frame.wanted & (LOCAL_UTILITY | SUBTREE_UTILITY):
        local = subtree = 0
        for index in range(len(rows)):
            prefix = gains[rows[index]] + losses[rows[index]]
            local += max(prefix + px.remaining[rows[index]] + min(own[index], 0), 0)
            subtree += max(prefix + own[index] + later[index], 0)
        measures.local_utility[slot], measures.subtree_utility[slot] = local, subtree
