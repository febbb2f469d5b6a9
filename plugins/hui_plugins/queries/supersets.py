"""Find out whether an itemset has a superset that the query wants, from its transactions."""

import numpy as np

from hui_framework import Frame, borrow
from hui_framework.jit import Int32s, Int64s, Record, Records
from hui_framework.jit.primitives import outlined
from hui_framework.kit import clear_marks, mark
from hui_plugins.queries.row_bits import IN_ITEMSET, Vertical

_FREE, _TAKEN, _BARRED = range(3)


class _Column(Record):
    """An item that could be added, and what the superset would then have."""

    state: int
    utility: int
    support: int
    reach: int


class _Rows(Record):
    starts: Int32s
    own: Int64s  # by row: the itemset's utility
    places: Int32s  # by cell, into `columns`
    utilities: Int64s
    columns: Records[_Column]


def _project(frame: Frame, data: Vertical, itemset: Int32s, transactions: Int32s) -> _Rows:
    marks, size, count = clear_marks(frame), 0, 0
    for item in itemset:
        mark(frame, item, IN_ITEMSET)
    for row in transactions:
        size += data.starts[row + 1] - data.starts[row]
    rows: _Rows = borrow(frame, 1, _Rows)[0]
    rows.starts = borrow(frame, len(transactions) + 1, np.int32)
    rows.own = borrow(frame, len(transactions), np.int64)
    rows.places, rows.utilities = borrow(frame, size, np.int32), borrow(frame, size, np.int64)
    size = rows.starts[0] = 0
    for index, row in enumerate(transactions):
        rows.own[index] = 0
        for cell in range(data.starts[row], data.starts[row + 1]):
            item = data.items[cell]
            if marks[item] == IN_ITEMSET:
                rows.own[index] += data.utilities[cell]
            elif data.allowed[item]:
                if marks[item] == 0:
                    count += 1
                    mark(frame, item, count)
                rows.places[size], rows.utilities[size] = marks[item] - 1, data.utilities[cell]
                size += 1
        rows.starts[index + 1] = size
    rows.columns = borrow(frame, count, _Column)
    for column in rows.columns:
        column.state = _FREE
    return rows


def _measure(rows: _Rows, taken: int, room: int) -> None:
    columns, places, utilities = rows.columns, rows.places, rows.utilities
    for column in columns:
        column.utility = column.support = column.reach = 0
    for row in range(len(rows.own)):
        own, held, gains, best = rows.own[row], 0, 0, 0
        for cell in range(rows.starts[row], rows.starts[row + 1]):
            state = columns[places[cell]].state
            gain = max(utilities[cell], 0) * (state == _FREE)
            own, held = own + utilities[cell] * (state == _TAKEN), held + (state == _TAKEN)
            gains, best = gains + gain, max(best, gain)
        gains = best * room if best <= gains // room else gains
        for cell in range(rows.starts[row], rows.starts[row + 1] * (held == taken)):
            column = columns[places[cell]]
            column.utility, column.support = (
                column.utility + own + utilities[cell],
                column.support + 1,
            )
            column.reach += max(own + gains + min(utilities[cell], 0), 0)


@outlined
def has_wanted_superset(
    frame: Frame, data: Vertical, itemset: Int32s, transactions: Int32s, threshold: int
) -> bool:
    """Take the best item at each step, and bar it once all that holds it has failed."""
    rows, query = _project(frame, data, itemset, transactions), frame.query
    columns, taken, steps = rows.columns, 0, 0
    trail = borrow(frame, len(columns), np.int32)
    while True:
        room, best = query.max_length - len(itemset) - taken, -1
        _measure(rows, taken, room)
        for place, column in enumerate(columns):
            if column.state != _FREE:
                continue
            is_frequent = column.support >= query.min_support
            if is_frequent and column.utility >= threshold:
                return True
            if not is_frequent or column.reach < threshold or room == 1:
                column.state, trail[steps], steps = _BARRED, place, steps + 1
            elif best < 0 or column.utility > columns[best].utility:
                best = place
        if best >= 0:
            columns[best].state, trail[steps], steps, taken = _TAKEN, best, steps + 1, taken + 1
            continue
        if taken == 0:
            return False
        while columns[trail[steps - 1]].state == _BARRED:
            steps -= 1
            columns[trail[steps]].state = _FREE
        columns[trail[steps - 1]].state, taken = _BARRED, taken - 1
