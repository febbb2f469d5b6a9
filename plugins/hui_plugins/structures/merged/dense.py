"""Project, measure and merge rows that have one lane for each candidate."""

import numpy as np

from hui_framework import Frame, borrow, keep, offer_later
from hui_framework.jit import Int32s, Int64s, Lane, Lanes, simd
from hui_framework.jit.primitives import lowest_one, prefetch
from hui_framework.jit.simd import WIDTH
from hui_framework.kit import POSITIVE_UTILITY, REMAINING, RowList, add_cell, begin_rows, end_row
from hui_plugins.structures.lanes import absent, gains_of, local_terms, where_held
from hui_plugins.structures.merged.table import Table, bucket_bits, bucket_of

_TILE = 32  # rows that stay in the nearest cache while their vectors are taken in turn
_LONGEST_PERMUTED = 8 * WIDTH  # lanes; beyond that, sixteen single loads are quicker


def width_for(candidates: int) -> int:
    return (candidates + WIDTH - 1) & -WIDTH


def project(table: Table, parent: Table, frame: Frame) -> None:
    """Pick the rows that hold the item. Their lanes stay where they are."""
    lanes, width, row_count, position = parent.lanes, parent.width, parent.row_count, frame.position
    held = parent.held[(position >> 4) * len(parent.prefixes) :]
    starts, count = borrow(frame, row_count, np.int32), 0
    for row in range(row_count):
        starts[count] = row
        count += held[row] >> (position & (WIDTH - 1)) & 1
    parent_prefixes, parent_weights = parent.prefixes, parent.weights
    prefixes, weights = borrow(frame, count, Lane), borrow(frame, count, Lane)
    for index in range(count):
        row = starts[index]
        prefetch(lanes, starts[min(index + _TILE, count - 1)] * width + position)
        starts[index], weights[index] = row * width + position + 1, parent_weights[row]
        prefixes[index] = parent_prefixes[row] + lanes[row * width + position]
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
    lanes, starts = table.picked_lanes, table.picked_starts
    local_utility, support = frame.measures.local_utility[first:], frame.measures.support[first:]
    if span <= WIDTH:
        bits = 0
        for slot in frame.live:
            bits |= 1 << (slot - first)
        sums = _measure_block(table, 0, len(starts), 0, bits)
        simd.store(local_utility, 0, sums[0])
        simd.store(support, 0, sums[1])
        return
    live_bits = borrow(frame, width_for(span) // WIDTH, np.int32)
    live_bits[:], lowest, highest = 0, len(live_bits), 0
    for slot in frame.live:
        block = (slot - first) >> 4
        live_bits[block] |= 1 << ((slot - first) & (WIDTH - 1))
        lowest, highest = min(lowest, block), max(highest, block)
    for block in range(lowest, highest + 1):
        simd.store(local_utility, WIDTH * block, 0)
        simd.store(support, WIDTH * block, 0)
    prefixes, reach = table.picked_prefixes, table.picked_reach
    for top in range(0, len(starts), _TILE):
        bottom = min(top + _TILE, len(starts))
        for row in range(top, bottom):
            gains, coming = simd.splat(0, Lane), starts[min(row + _TILE, len(starts) - 1)]
            for block in range(lowest, highest + 1):
                prefetch(lanes, coming + WIDTH * block + WIDTH - 1)
                gains += gains_of(simd.load(lanes, starts[row] + WIDTH * block), live_bits[block])
            reach[row] = prefixes[row] + simd.total(gains)
        for block in range(lowest, highest + 1):
            if live_bits[block]:
                at = WIDTH * block
                sums = _measure_block(table, top, bottom, at, 0)
                simd.store(local_utility, at, simd.load(local_utility, at) + sums[0])
                simd.store(support, at, simd.load(support, at) + sums[1])


def _measure_block(
    table: Table, top: int, bottom: int, offset: int, only_bits: int
) -> tuple[simd.Vector, simd.Vector]:
    """The local utilities and supports in some rows. `only_bits` are those of a lone block."""
    starts, prefixes, weights = table.picked_starts, table.picked_prefixes, table.picked_weights
    lanes, reaches = table.picked_lanes, table.picked_reach
    local_utility = support = simd.splat(0, Lane)
    for row in range(top, bottom):
        own = simd.load(lanes, starts[row] + offset)
        reach = prefixes[row] + simd.total(gains_of(own, only_bits)) if only_bits else reaches[row]
        local_utility += local_terms(own, reach)
        support += where_held(own, simd.splat(weights[row], Lane))
    return local_utility, support


def arrange_lanes(table: Table, frame: Frame) -> None:
    """Move each live lane of the picked rows to its new position."""
    live, starts, old = frame.live, table.picked_starts, table.picked_lanes
    first, width = frame.position + 1, width_for(len(frame.live))
    lanes = table.lanes = keep(frame, len(starts) * width, Lane)
    if len(frame.offered) - first > WIDTH:  # the early candidates are often all gone
        first = len(frame.offered)
        for slot in live:
            first = min(first, slot)
    span, old = len(frame.offered) - first, old[first - frame.position - 1 :]
    for top in range(0, len(starts), _TILE):
        for offset in range(0, width, WIDTH):
            used = simd.lane_numbers() < len(live) - offset
            sources = simd.where(used, simd.load(live, offset) - first, 0)
            for row in range(top, min(top + _TILE, len(starts))):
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
    held = table.held = keep(frame, row_count * (width >> 4), np.int32)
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
            held[(offset >> 4) * row_count + count] = present  # written over, if the row goes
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
