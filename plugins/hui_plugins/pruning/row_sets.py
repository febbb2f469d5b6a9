"""Rule out a subtree that has few rows and many candidates, by going through its sets of rows."""

import numpy as np

from hui_framework import Frame, borrow, pruning
from hui_framework.jit import Lane, simd
from hui_framework.jit.primitives import record_at
from hui_framework.jit.simd import WIDTH
from hui_plugins.structures.lanes import absent
from hui_plugins.structures.merged.table import Table


@pruning(moment="shortcut", signs="any", needs=["lanes"], checked=False)
def row_sets(frame: Frame) -> bool:
    """Prune when no set of rows reaches the threshold with the gains of the items it shares.

    Every extension occurs in some set of the rows. With a few huge baskets there are far fewer of
    those sets than pairs of items.
    """
    table, count = record_at(frame.table, Table), len(frame.items)
    rows = table.row_count
    if table.width <= 2 * WIDTH or rows > WIDTH or 8 << rows > count * count:
        return False
    # A vector for each set of rows: by row, the gains of the items that exactly those rows hold.
    gains, sets = borrow(frame, WIDTH << rows, Lane), borrow(frame, table.width, np.int32)
    gains[:] = 0
    for start in range(0, count, WIDTH):
        held_by = simd.splat(0, np.int32)
        for row in range(rows):
            is_held = simd.load(table.lanes, row * table.width + start) != absent()
            held_by = simd.where(is_held, held_by | 1 << row, held_by)
        simd.store(sets, start, held_by)
    for row in range(rows):
        lanes = table.lanes[row * table.width :]
        for position in range(count):
            gains[WIDTH * sets[position] + row] += max(lanes[position], 0)
    for row in range(rows):  # from "exactly those rows" to "at least those rows"
        for subset in range(1 << rows):
            if not subset >> row & 1:
                more = simd.load(gains, WIDTH * (subset | 1 << row))
                simd.store(gains, WIDTH * subset, simd.load(gains, WIDTH * subset) + more)
    prefixes = simd.load(table.prefixes, 0)
    for subset in range(1, 1 << rows):
        best = simd.where(simd.mask_of(subset), simd.load(gains, WIDTH * subset) + prefixes, 0)
        if simd.total(best) >= frame.threshold:
            return False
    return True
