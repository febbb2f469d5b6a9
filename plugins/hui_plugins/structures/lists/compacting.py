"""Merge the tuples of rows that are in the same lists, as HMiner does."""

import numpy as np

from hui_framework import Frame, borrow
from hui_framework.jit import Int32s
from hui_plugins.structures.lists.table import Entry, Lists


def compact(table: Lists, frame: Frame) -> None:
    """The rows that hold every candidate, HMiner's closed transactions, become one row too."""
    kinds, first_row = _kinds(table, frame)
    gains, losses, weights, count = table.gains, table.losses, table.weights, 0
    new_row, merges = borrow(frame, len(kinds), np.int32), 0
    for row in range(len(kinds)):
        kind = kinds[row]
        is_first = first_row[kind] < 0
        target = new_row[row] = first_row[kind] = count if is_first else first_row[kind]
        kept = -(not is_first)
        gains[target] = gains[row] + (gains[target] & kept)
        losses[target] = losses[row] + (losses[target] & kept)
        weights[target] = weights[row] + (weights[target] & kept)
        count, merges = count + is_first, merges + (not is_first)
    table.gains, table.losses, table.weights = gains[:count], losses[:count], weights[:count]
    if merges:
        for slot in frame.live:
            _merge_tuples(table.joined[slot], new_row, kinds)


def _kinds(table: Lists, frame: Frame) -> tuple[Int32s, Int32s]:
    """A number by row, the same for rows in the same lists; and a span of -1 by that number."""
    most = 1
    for slot in frame.live:
        most += len(table.joined[slot].rows)
    kinds, split = borrow(frame, len(table.gains), np.int32), borrow(frame, most + 1, np.int32)
    kinds[:], split[0], count = 0, 0, 1
    for slot in frame.live:  # each list splits every kind in two
        first_new = count
        for row in table.joined[slot].rows:
            kind = kinds[row]
            is_new = split[kind] < first_new
            split[count] = 0
            kinds[row] = split[kind] = count if is_new else split[kind]
            count += is_new
    split[:count] = -1
    return kinds, split


def _merge_tuples(entry: Entry, new_row: Int32s, place: Int32s) -> None:
    """The first tuple of each new row comes in ascending order. `place` is room by row."""
    rows, own, remaining = entry.rows, entry.own, entry.remaining
    count, highest = 0, -1
    for index in range(len(rows)):
        row = new_row[rows[index]]
        is_first = row > highest
        at = place[row] = count if is_first else place[row]
        kept = -(not is_first)
        own[at] = own[index] + (own[at] & kept)
        remaining[at] = remaining[index] + (remaining[at] & kept)
        rows[at], count, highest = row, count + is_first, max(row, highest)
    entry.rows = rows[:count]
