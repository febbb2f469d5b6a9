"""FHM's pruning by the estimated utility of pairs."""

from typing import NamedTuple

import numpy as np

from hui_framework import Database, Node, pruning
from hui_framework.jit import Array, Int32s, Int64s, Record, kernel
from hui_framework.jit.primitives import prefetch
from hui_framework.kit import Buffer, append, free_buffer, rows_ahead


class Eucs(NamedTuple):
    """The pairs whose TWU reaches the threshold, which is all that the rule asks.

    Item `a`'s partners are `partners[first[a]:first[a + 1]]`, ascending.
    """

    first: Array
    partners: Array
    twu: Array


class _Build(Record):
    starts: Int64s
    items: Int32s
    utilities: Int64s
    threshold: int
    gain: Int64s  # by transaction
    twu: Int64s  # by item: first its own, then that of its pair with the current item
    next_holder: Int64s
    holders: Int32s
    met: Int32s
    pairs: Buffer  # the lower item, the higher item, and their TWU in two halves


@kernel
def _find_pairs(build: _Build) -> None:
    starts, items, twu, met = build.starts, build.items, build.twu, build.met
    next_holder, holders, gain = build.next_holder, build.holders, build.gain
    for row in range(len(gain)):
        for utility in build.utilities[starts[row] : starts[row + 1]]:
            gain[row] += max(utility, 0)
        for item in items[starts[row] : starts[row + 1]]:
            twu[item] += gain[row]
            holders[next_holder[item]] = row
            next_holder[item] += 1
    for item in range(len(twu) - 1, -1, -1):  # by now, every higher item's `twu` is 0
        promising, twu[item], count = twu[item] >= build.threshold, 0, 0
        if not promising:
            continue
        rows = holders[next_holder[item - 1] if item else 0 : next_holder[item]]
        for index in range(len(rows)):
            row, soon, later = rows_ahead(rows, index)
            prefetch(starts, later)
            prefetch(gain, later)
            prefetch(items, starts[soon])
            prefetch(items, starts[soon + 1] - 1)
            for other in items[starts[row] : starts[row + 1]]:
                weight = gain[row] * (other > item)
                met[count] = other
                count += (twu[other] == 0) & (weight > 0)
                twu[other] += weight
        for other in met[:count]:
            if twu[other] >= build.threshold:
                pair = append(build.pairs, 4)
                pair[0], pair[1], pair[2], pair[3] = item, other, twu[other] >> 32, twu[other]
            twu[other] = 0


def build_eucs(data: Database, threshold: int) -> Eucs:
    """One item's pairs at a time, so memory follows the pairs kept, not the items squared."""
    supports = data.supports()
    build = _Build(
        starts=data.starts,
        items=data.items,
        utilities=data.utilities,
        threshold=threshold,
        gain=np.zeros(len(data), np.int64),
        twu=np.zeros(data.item_count, np.int64),
        next_holder=supports.cumsum() - supports,
        holders=np.empty(len(data.items), np.int32),
        met=np.empty(data.item_count + 1, np.int32),
        pairs=(buffer := Buffer()),
    )
    try:
        _find_pairs(build)
        lower, higher, high_half, low_half = buffer.room[: buffer.size].reshape(-1, 4).T
        # Each pair both ways, so that all the candidates of a frame look in one short list.
        owners, partners = np.concatenate([lower, higher]), np.concatenate([higher, lower])
        by_pair = np.argsort(owners.astype(np.int64) << 32 | partners)
        twu = np.tile(high_half.astype(np.int64) << 32 | low_half.view(np.uint32), 2)
        first = np.searchsorted(owners[by_pair], np.arange(data.item_count + 1))
        return Eucs(first, partners[by_pair], twu[by_pair])
    finally:
        free_buffer(buffer)


@pruning(scope="item", signs="any", prepare=build_eucs, monotone=True, checked=False)
def eucp(node: Node, eucs: Eucs) -> bool:
    """Skip the join of Px and Py when the TWU of {x, y} is too low (FHN, Algorithm 2, line 8)."""
    if node.length < 2:
        return False
    x, y = node.items[-2], node.item
    start, end = eucs.first[x], eucs.first[x + 1]
    count = end - start
    while count > 1:
        half = count >> 1
        start += half * (eucs.partners[start + half] <= y)
        count -= half
    return not (count and eucs.partners[start] == y and eucs.twu[start] >= node.threshold)
