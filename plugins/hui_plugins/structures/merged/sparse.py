"""Project, measure and merge rows that are lists of cells.

Most rows have a few cells, so a loop for each row would spend its time on mispredicted exits. The
cells are therefore copied out once, and each later pass is one flat loop over all of them.
"""

import numpy as np

from hui_framework import Frame, borrow, keep, offer_later
from hui_framework.jit import Int32s, Lane, Lanes, simd
from hui_framework.jit.primitives import prefetch, size_of
from hui_framework.jit.simd import WIDTH
from hui_framework.kit import (
    POSITIVE_UTILITY,
    REMAINING,
    RowList,
    SparseRows,
    add_cell,
    begin_rows,
    clear_marks,
    end_row,
    find_between,
    holders_of,
    mark_all,
    offer_distinct,
    sort_distinct,
)
from hui_plugins.structures.merged.table import Table, bucket_bits, bucket_of

_LOOK_AHEAD = 24  # rows


def project(table: Table, parent: Table, frame: Frame) -> None:
    rows = parent.sparse
    holders, starts = holders_of(rows, frame.position), rows.starts
    positions, utilities = rows.positions, rows.utilities
    firsts, ends = borrow(frame, len(holders), np.int32), borrow(frame, len(holders), np.int32)
    room = 0
    for index in range(len(holders)):
        prefetch(starts, holders[min(index + 4 * _LOOK_AHEAD, len(holders) - 1)])
        firsts[index], ends[index] = starts[holders[index]], starts[holders[index] + 1]
        room += ends[index] - firsts[index]
    for index in range(min(_LOOK_AHEAD, len(holders))):
        _fetch(positions, utilities, firsts[index], ends[index])
    prefixes, weights = borrow(frame, len(holders), Lane), borrow(frame, len(holders), Lane)
    reach = borrow(frame, len(holders), Lane)
    cell_rows, cell_slots = borrow(frame, room, np.int32), borrow(frame, room, np.int32)
    cell_utilities, table.cell_numbers = borrow(frame, room, Lane), borrow(frame, room, np.int32)
    is_root = len(parent.prefixes) == 0
    count = size = 0
    for index in range(len(holders)):
        coming = min(index + _LOOK_AHEAD, len(holders) - 1)
        _fetch(positions, utilities, firsts[coming], ends[coming])
        row = holders[index]
        cell = find_between(positions, firsts[index], ends[index], frame.position)
        prefix = utilities[cell] + (0 if is_root else parent.prefixes[row])
        length, done, gains = ends[index] - cell - 1, 0, simd.splat(0, Lane)
        while True:
            later = simd.load(utilities, cell + 1 + done)
            simd.store(cell_utilities, size + done, later)
            simd.store(cell_slots, size + done, simd.load(positions, cell + 1 + done))
            simd.store(cell_rows, size + done, count)
            gains += simd.where(simd.lane_numbers() < length - done, simd.maximum(later, 0), 0)
            done += WIDTH
            if done >= length:
                break
        prefixes[count], reach[count] = prefix, prefix + simd.total(gains)
        weights[count] = 1 if is_root else parent.weights[row]
        size += length
        count += length > 0
    table.picked_prefixes, table.picked_weights, table.picked_reach = prefixes, weights, reach
    table.cell_rows, table.cell_slots = cell_rows[:size], cell_slots[:size]
    table.cell_utilities, table.cell_row_count = cell_utilities[:size], count
    if len(frame.offered) - frame.position <= size:
        offer_later(frame)
    else:
        offer_distinct(frame, table.cell_slots)
    table.listed = len(frame.live)


def _fetch(positions: Int32s, utilities: Lanes, first: int, end: int) -> None:
    for cell in (max(end - 2 * WIDTH, first), max(end - WIDTH, first), end - 1, end + WIDTH - 1):
        prefetch(positions, cell)
        prefetch(utilities, cell)


def drop_dead_cells(table: Table, frame: Frame) -> None:
    """Remove the cells of dropped candidates, and bring each row's reach up to date."""
    if table.listed == len(frame.live):
        return
    marks = clear_marks(frame)
    rows, slots, utilities = table.cell_rows, table.cell_slots, table.cell_utilities
    mark_all(frame, frame.live)
    kept, size = table.cell_numbers, 0
    for cell in range(len(slots)):
        kept[size] = cell
        size += marks[slots[cell]]
    prefixes, reach = table.picked_prefixes, table.picked_reach
    gain, previous, row_count = 0, -1, 0
    for index in range(size):
        cell = kept[index]
        row, utility = rows[cell], utilities[cell]
        rows[index], slots[index], utilities[index] = row, slots[cell], utility
        gain = (gain & -(row == previous)) + max(utility, 0)
        reach[row] = prefixes[row] + gain
        row_count += row != previous
        previous = row
    table.cell_rows, table.cell_slots = rows[:size], slots[:size]
    table.cell_utilities, table.cell_row_count = utilities[:size], row_count
    table.listed = len(frame.live)


def measure(table: Table, frame: Frame) -> None:
    drop_dead_cells(table, frame)
    local_utility, support = frame.measures.local_utility, frame.measures.support
    rows, slots, utilities = table.cell_rows, table.cell_slots, table.cell_utilities
    reach, weights = table.picked_reach, table.picked_weights
    # Dropping an item changes no other's support. Narrow sums leave room to count it in one word.
    counts = frame.round == 0
    shift = 32 if size_of(Lane) == 4 else 0
    for slot in frame.live:
        local_utility[slot] = 0
        if counts and not shift:
            support[slot] = 0
    for cell in range(len(slots)):
        row, slot = rows[cell], slots[cell]
        term = max(reach[row] + min(utilities[cell], 0), 0)
        local_utility[slot] += term << shift | weights[row] if shift else term
        if counts and not shift:
            support[slot] += weights[row]
    if shift:
        for slot in frame.live:
            support[slot] = local_utility[slot] & 0xFFFFFFFF
            local_utility[slot] >>= shift


def arrange(table: Table, frame: Frame) -> None:
    """Sort each row by the new positions, and add it to an equal row if there is one."""
    cell_rows, slots, position_of = table.cell_rows, table.cell_slots, frame.measures.position
    most = table.cell_row_count
    rows = table.sparse = keep(frame, 1, SparseRows)[0]
    starts = rows.starts = keep(frame, most + 1, np.int32)
    positions = rows.positions = keep(frame, len(slots), np.int32)
    utilities = rows.utilities = keep(frame, len(slots), Lane)
    prefixes, weights = keep(frame, most, Lane), keep(frame, most, Lane)
    unsorted = borrow(frame, len(frame.live), np.int32)
    utility_at = borrow(frame, len(frame.live), Lane)
    bits = bucket_bits(most)
    buckets = borrow(frame, 1 << bits, np.int32)
    buckets[:] = -1
    cell_utilities = table.cell_utilities
    holder_counts = rows.first_holder = keep(frame, len(frame.live) + 2, np.int32)
    holder_counts[:] = 0
    count = cell = starts[0] = 0
    while cell < len(slots):
        picked, length, key, ordered = cell_rows[cell], 0, 0, positions[starts[count] :]
        previous, is_ascending = -1, True  # it always is, under a fixed order
        while cell < len(slots) and cell_rows[cell] == picked:
            position = ordered[length] = unsorted[length] = position_of[slots[cell]]
            previous, is_ascending = position, is_ascending & (position > previous)
            utility_at[position] = cell_utilities[cell]
            mixed = (position + 1) * 0x2545F4914F6CDD1D
            key += mixed ^ (mixed >> 29)
            length += 1
            cell += 1
        ordered = ordered[:length]
        if not is_ascending:
            sort_distinct(unsorted[:length], ordered)
        bucket = bucket_of(key, bits)
        row = buckets[bucket]
        if row < 0 or not _equal(ordered, positions[starts[row] : starts[row + 1]]):
            # On a collision the older row is forgotten: a missed merge costs time, nothing else.
            row = buckets[bucket] = count
            starts[row + 1] = starts[row] + length
            prefixes[row], weights[row] = (
                table.picked_prefixes[picked],
                table.picked_weights[picked],
            )
            for index in range(length):
                utilities[starts[row] + index] = utility_at[ordered[index]]
                holder_counts[ordered[index] + 2] += 1
            count += 1
        else:
            prefixes[row] += table.picked_prefixes[picked]
            weights[row] += table.picked_weights[picked]
            for index in range(length):
                utilities[starts[row] + index] += utility_at[ordered[index]]
    table.row_count, table.prefixes, table.weights, table.width = count, prefixes, weights, 0
    _index_and_sum(table, frame)


def _equal(first: Int32s, second: Int32s) -> bool:
    if len(first) != len(second):
        return False
    for index in range(len(first)):
        if first[index] != second[index]:
            return False
    return True


def _index_and_sum(table: Table, frame: Frame) -> None:
    """List each position's holders, and fill in the measures that depend on the order."""
    rows, live, measures = table.sparse, frame.live, frame.measures
    starts, positions, utilities = rows.starts, rows.positions, rows.utilities
    next_holder = rows.first_holder  # comes in as the counts, two places on
    holders = rows.holders = keep(frame, starts[table.row_count], np.int32)
    for position in range(len(live)):
        next_holder[position + 2] += next_holder[position + 1]
        slot = live[position]
        measures.utility[slot] = measures.positive_utility[slot] = 0
        measures.remaining[slot] = measures.subtree_utility[slot] = 0
    utility_sum, positive_utility = measures.utility, measures.positive_utility
    remaining, subtree_utility = measures.remaining, measures.subtree_utility
    in_detail = frame.wanted & (POSITIVE_UTILITY | REMAINING)
    for row in range(table.row_count):
        later, prefix = 0, table.prefixes[row]
        for cell in range(starts[row + 1] - 1, starts[row] - 1, -1):
            position, utility = positions[cell], utilities[cell]
            holders[next_holder[position + 1]] = row
            next_holder[position + 1] += 1
            slot = live[position]
            utility_sum[slot] += prefix + utility
            if in_detail:
                positive_utility[slot] += max(prefix + utility, 0)
                remaining[slot] += later
            subtree_utility[slot] += max(prefix + utility + later, 0)
            later += max(utility, 0)


def list_rows(table: Table, frame: Frame, out: RowList) -> None:
    rows = table.sparse
    is_whole = out.position < 0
    holders, room = holders_of(rows, max(out.position, 0)), 0
    for row in holders:
        room += rows.starts[row + 1] - rows.starts[row]
    count = table.row_count if is_whole else len(holders)
    begin_rows(frame, out, count, len(rows.holders) if is_whole else room)
    for index in range(count):
        row, own = index if is_whole else holders[index], 0
        for cell in range(rows.starts[row], rows.starts[row + 1]):
            add_cell(frame, out, rows.positions[cell], rows.utilities[cell])
            own += rows.utilities[cell] * (rows.positions[cell] == out.position)
        end_row(out, table.prefixes[row] + own, table.weights[row])
