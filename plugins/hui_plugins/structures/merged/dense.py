"""Project, measure and merge rows that have one lane for each candidate."""

import numpy as np

from hui_framework import Frame, borrow, keep, offer_later
from hui_framework.jit import Int32s, Int64s, Lane, Lanes, simd
from hui_framework.jit.primitives import lowest_one
from hui_framework.jit.simd import WIDTH
from hui_framework.kit import POSITIVE_UTILITY, REMAINING, RowList, add_cell, begin_rows, end_row
from hui_plugins.structures.lanes import absent, gains_of, local_terms, where_held
from hui_plugins.structures.merged.table import Table, bucket_bits, bucket_of

_LONGEST_PERMUTED = 8 * WIDTH  # lanes; beyond that, sixteen single loads are quicker


def width_for(candidates: int) -> int:
    return (candidates + WIDTH - 1) & -WIDTH


def project(table: Table, parent: Table, frame: Frame) -> None:
    """Pick the rows that hold the item. Their lanes stay where they are."""
    lanes, width, row_count = parent.lanes, parent.width, parent.row_count
    parent_prefixes, parent_weights = parent.prefixes, parent.weights
    starts = borrow(frame, row_count, np.int32)
    prefixes, weights = borrow(frame, row_count, Lane), borrow(frame, row_count, Lane)
    count, lane = 0, frame.position
    for row in range(row_count):
        own = lanes[lane]
        starts[count], weights[count] = lane + 1, parent_weights[row]
        prefixes[count] = parent_prefixes[row] + own
        count += own != absent()
        lane += width
    table.picked_starts, table.picked_prefixes = starts[:count], prefixes
    table.picked_weights, table.picked_reach = weights, borrow(frame, count, Lane)
    table.picked_lanes = lanes
    offer_later(frame)


def spread_cells(table: Table, frame: Frame) -> None:
    """Turn what was picked from a sparse parent into lanes, before it is measured."""
    first, rows, slots = frame.position + 1, table.cell_rows, table.cell_slots
    span, utilities = len(frame.offered) - first, table.cell_utilities
    lanes = table.picked_lanes = borrow(frame, table.cell_row_count * span, Lane)
    lanes[:] = absent()
    for cell in range(len(slots)):
        lanes[rows[cell] * span + slots[cell] - first] = utilities[cell]
    starts = table.picked_starts = borrow(frame, table.cell_row_count, np.int32)
    for row in range(len(starts)):
        starts[row] = row * span


def measure(table: Table, frame: Frame) -> None:
    first = frame.position + 1
    span = len(frame.offered) - first
    if span <= WIDTH:
        bits = 0
        for slot in frame.live:
            bits |= 1 << (slot - first)
        _measure_block(table, table.picked_lanes, frame, 0, bits, True)
        return
    live_bits = borrow(frame, width_for(span) // WIDTH, np.int32)
    live_bits[:] = 0
    for slot in frame.live:
        live_bits[(slot - first) >> 4] |= 1 << ((slot - first) & (WIDTH - 1))
    lanes, starts = table.picked_lanes, table.picked_starts
    for row in range(len(starts)):
        gains = simd.splat(0, Lane)
        for block in range(len(live_bits)):
            gains += gains_of(simd.load(lanes, starts[row] + WIDTH * block), live_bits[block])
        table.picked_reach[row] = table.picked_prefixes[row] + simd.total(gains)
    for block in range(len(live_bits)):
        if live_bits[block]:
            _measure_block(table, lanes, frame, WIDTH * block, live_bits[block], False)


def _measure_block(
    table: Table, lanes: Lanes, frame: Frame, offset: int, bits: int, is_only_block: bool
) -> None:
    starts, prefixes, weights = table.picked_starts, table.picked_prefixes, table.picked_weights
    reaches = table.picked_reach
    local_utility = support = simd.splat(0, Lane)
    for row in range(len(starts)):
        own = simd.load(lanes, starts[row] + offset)
        reach = prefixes[row] + simd.total(gains_of(own, bits)) if is_only_block else reaches[row]
        local_utility += local_terms(own, reach)
        support += where_held(own, simd.splat(weights[row], Lane))
    simd.store(frame.measures.local_utility, frame.position + 1 + offset, local_utility)
    simd.store(frame.measures.support, frame.position + 1 + offset, support)


def arrange_lanes(table: Table, frame: Frame) -> None:
    """Move each live lane of the picked rows to its new position."""
    live, starts, old = frame.live, table.picked_starts, table.picked_lanes
    first, width = frame.position + 1, width_for(len(frame.live))
    lanes = table.lanes = keep(frame, len(starts) * width, Lane)
    span = len(frame.offered) - first
    for offset in range(0, width, WIDTH):
        used = simd.lane_numbers() < len(live) - offset
        sources = simd.where(used, simd.load(live, offset) - first, 0)
        for row in range(len(starts)):
            moved = _pick_lanes(old[starts[row] :], span, sources)
            simd.store(lanes, row * width + offset, simd.where(used, moved, absent()))
    table.row_count, table.width = len(starts), width


def _pick_lanes(row: Lanes, span: int, sources: simd.Vector) -> simd.Vector:
    if span > _LONGEST_PERMUTED:
        return simd.gather(row, sources)
    moved = simd.permute(simd.load(row, 0), sources)
    for start in range(WIDTH, span, WIDTH):
        moved = simd.where(sources >= start, simd.permute(simd.load(row, start), sources), moved)
    return moved


def arrange_cells(table: Table, frame: Frame) -> None:
    """Scatter the picked cells into lanes."""
    width, position_of = width_for(len(frame.live)), frame.measures.position
    lanes = table.lanes = keep(frame, table.cell_row_count * width, Lane)
    lanes[:] = absent()
    rows, slots, utilities = table.cell_rows, table.cell_slots, table.cell_utilities
    picked_prefixes, picked_weights = table.picked_prefixes, table.picked_weights
    row = previous = -1
    for cell in range(len(slots)):
        picked = rows[cell]
        row += picked != previous
        previous = picked
        lanes[row * width + position_of[slots[cell]]] = utilities[cell]
        # Rows without cells are squeezed out, and the cells follow their rows.
        picked_prefixes[row], picked_weights[row] = picked_prefixes[picked], picked_weights[picked]
        rows[cell] = row
    table.row_count, table.width = table.cell_row_count, width


def fold(table: Table, frame: Frame) -> None:
    """Merge the rows that hold the same candidates, and measure what is left."""
    if table.width == WIDTH:  # with the width a constant, the inner loops compile away
        _merge(table, frame, WIDTH)
        _sum_lanes(table, frame, WIDTH)
    else:
        _merge(table, frame, table.width)
        _sum_lanes(table, frame, table.width)


def _merge(table: Table, frame: Frame, width: int) -> None:
    lanes, row_count = table.lanes, table.row_count
    picked_prefixes, picked_weights = table.picked_prefixes, table.picked_weights
    prefixes = table.prefixes = keep(frame, row_count, Lane)
    weights = table.weights = keep(frame, row_count, Lane)
    bits = bucket_bits(row_count)
    is_direct = len(frame.live) <= bits + 1  # then a row's bits are its bucket
    bits = max(len(frame.live), 4) if is_direct else bits
    buckets, keys = borrow(frame, 1 << bits, np.int32), borrow(frame, row_count + 1, np.int64)
    for start in range(0, len(buckets), WIDTH):
        simd.store(buckets, start, row_count)
    keys[row_count] = count = 0
    for source in range(row_count):
        key = any_bits = 0
        for offset in range(0, width, WIDTH):
            present = simd.bits_of(simd.load(lanes, source * width + offset) != absent())
            key = (key << WIDTH | (key >> 48) & 0xFFFF) ^ present
            any_bits |= present
        bucket = key if is_direct and width == WIDTH else bucket_of(key ^ key >> 32, bits)
        # On a collision the older row is forgotten: a missed merge costs time, nothing else.
        row = buckets[bucket]
        merges = (keys[row] == key) & (row < count)
        if width > 4 * WIDTH and merges:
            merges = _same_items(lanes[row * width :], lanes[source * width :], width)
        row = row if merges else count
        for offset in range(0, width, WIDTH):
            own = simd.load(lanes, source * width + offset)
            adds = simd.mask_of(-merges) & (own != absent())
            own += simd.where(adds, simd.load(lanes, row * width + offset), 0)
            simd.store(lanes, row * width + offset, own)
        prefixes[row] = picked_prefixes[source] + (prefixes[row] & -merges)
        weights[row] = picked_weights[source] + (weights[row] & -merges)
        keys[row] = key
        buckets[bucket] = row if any_bits else row_count
        count += (not merges) & (any_bits != 0)
    table.row_count = count


def _same_items(first: Lanes, second: Lanes, width: int) -> bool:
    for offset in range(0, width, WIDTH):
        held = simd.bits_of(simd.load(first, offset) != absent())
        if held != simd.bits_of(simd.load(second, offset) != absent()):
            return False
    return True


def _sum_lanes(table: Table, frame: Frame, width: int) -> None:
    lanes, prefixes, measures = table.lanes, table.prefixes, frame.measures
    in_detail = frame.wanted & (POSITIVE_UTILITY | REMAINING)
    spare = borrow(frame, WIDTH, Lane)
    gains_after = borrow(frame, table.row_count, Lane)  # of the blocks that are done
    for offset in range(width - WIDTH, -1, -WIDTH):
        utility = subtree = positive = remaining = simd.splat(0, Lane)
        for row in range(table.row_count):
            own = simd.load(lanes, row * width + offset)
            gains, total = simd.maximum(own, 0), own + prefixes[row]
            later = simd.sums_after(gains)
            if width > WIDTH:
                carried = gains_after[row] if offset + WIDTH < width else 0
                later += carried
                gains_after[row] = simd.first(gains + later)
            utility += where_held(own, total)
            subtree += where_held(own, simd.maximum(total + later, 0))
            if in_detail:
                positive += where_held(own, simd.maximum(total, 0))
                remaining += where_held(own, later)
        slots = frame.live[offset : offset + WIDTH]
        _scatter(utility, slots, measures.utility, spare)
        _scatter(subtree, slots, measures.subtree_utility, spare)
        if in_detail:
            _scatter(positive, slots, measures.positive_utility, spare)
            _scatter(remaining, slots, measures.remaining, spare)


def _scatter(vector: simd.Vector, slots: Int32s, column: Int64s, spare: Lanes) -> None:
    simd.store(spare, 0, vector)
    for lane in range(len(slots)):
        column[slots[lane]] = spare[lane]


def list_rows(table: Table, frame: Frame, out: RowList) -> None:
    begin_rows(frame, out, table.row_count, table.row_count * len(frame.items))
    for row in range(table.row_count):
        lanes = table.lanes[row * table.width :]
        own = lanes[out.position] if out.position >= 0 else 0
        if own != absent():
            for start in range(out.first & -WIDTH, table.width, WIDTH):
                held = simd.bits_of(simd.load(lanes, start) != absent())
                while held:
                    position = start + lowest_one(held)
                    add_cell(frame, out, position, lanes[position])
                    held &= held - 1
            end_row(out, table.prefixes[row] + own, table.weights[row])
