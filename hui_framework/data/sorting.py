"""Sort itemsets that fit in the processor's cache. `ranking.py` has the order."""

import numpy as np

from hui_framework.data.itemsets import Itemsets, copy_items, padded_items
from hui_framework.jit import Int32s, Int64s, Record, simd, usual_kernel
from hui_framework.jit.simd import WIDTH

_LONGEST_COUNTED = 8  # itemsets; longer runs of ties are merged from runs of this size


class _Sorting(Record):
    starts: Int64s
    items: Int32s
    utilities: Int64s
    supports: Int64s
    keys: Int64s  # the utility, the length, as many items as fit, and the itemset's number
    index_bits: int
    order: Int64s
    spare: Int64s
    new_starts: Int64s
    new_items: Int32s


def sort_in_place(itemsets: Itemsets) -> None:
    """Their items must be padded. Sorting numbers is several times as fast as sorting by them."""
    count, starts, utilities = len(itemsets), itemsets.starts, itemsets.utilities
    if count < 2:
        return
    items, lengths = itemsets.items[starts[0] : starts[-1]], np.diff(starts)
    index_bits, length_bits = count.bit_length(), int(lengths.max()).bit_length()
    ranks = utilities.max() - utilities
    if int(ranks.max()).bit_length() + length_bits + index_bits > 63:
        ranks = np.unique(ranks, return_inverse=True)[1]
    keys = ranks << length_bits | lengths
    if int(keys.max()).bit_length() + index_bits > 63:
        keys = np.unique(keys, return_inverse=True)[1]
    order, spare, new_starts = np.empty((3, count), np.int64)
    sorting = _Sorting(starts=starts, items=itemsets.items, utilities=utilities, keys=keys)
    sorting.supports, sorting.index_bits = itemsets.supports, index_bits
    sorting.order, sorting.spare, sorting.new_starts = order, spare, new_starts
    sorting.new_items = new_items = padded_items(len(items))
    item_bits = int(items.max(initial=1)).bit_length()
    _extend_keys(sorting, (63 - int(keys.max()).bit_length() - index_bits) // item_bits, item_bits)
    keys.sort()
    _rearrange(sorting)
    items[:], starts[1:-1] = new_items, new_starts[1:]
    if itemsets.values.size:
        itemsets.values[:] = itemsets.values[order]


@usual_kernel
def _extend_keys(sorting: _Sorting, leading: int, item_bits: int) -> None:
    starts, items, keys, index_bits = (
        sorting.starts,
        sorting.items,
        sorting.keys,
        sorting.index_bits,
    )
    for index in range(len(keys)):
        key, first, last = keys[index], starts[index], starts[index + 1] - 1
        for place in range(min(leading, 6)):
            key = key << item_bits | items[min(first + place, last)]
        keys[index] = key << index_bits | index


@usual_kernel
def _rearrange(sorting: _Sorting) -> None:
    keys, order, spare, index_bits = sorting.keys, sorting.order, sorting.spare, sorting.index_bits
    starts, items, new_items = sorting.starts, sorting.items, sorting.new_items
    first = 0
    for end in range(1, len(keys) + 1):
        order[end - 1] = keys[end - 1] & ((1 << index_bits) - 1)
        if end == len(keys) or (keys[end] ^ keys[first]) >> index_bits:
            if end - first > 1:
                _sort_ties(starts, items, order[first:end], spare)
            first = end
    size, utilities, supports = 0, sorting.utilities, sorting.supports
    for place in range(len(order)):
        index = order[place]
        length = starts[index + 1] - starts[index]
        copy_items(items[starts[index] :], length, new_items, size)
        sorting.new_starts[place], size = starts[0] + size, size + length
        keys[place], spare[place] = utilities[index], supports[index]
    for place in range(len(order)):
        utilities[place], supports[place] = keys[place], spare[place]


def _sort_ties(starts: Int64s, items: Int32s, run: Int64s, spare: Int64s) -> None:
    """Sort itemsets of one length by their items."""
    count, length = len(run), starts[run[0] + 1] - starts[run[0]]
    for start in range(0, count, _LONGEST_COUNTED):
        some = run[start : start + _LONGEST_COUNTED]
        for one in some:
            place = start  # after those that precede it: no branch to mispredict
            for other in some:
                place += _precedes(items, starts[other], starts[one], length)
            spare[place] = one
    width = _LONGEST_COUNTED
    while True:
        for start in range(0, count, 2 * width):
            left, middle = start, min(start + width, count)
            right, end = middle, min(middle + width, count)
            for place in range(start, end):
                takes_right = left == middle or (
                    right < end
                    and _precedes(items, starts[spare[right]], starts[spare[left]], length)
                )
                run[place] = spare[right if takes_right else left]
                right, left = right + takes_right, left + (not takes_right)
        width *= 2
        if width >= count:
            return
        for place in range(count):
            spare[place] = run[place]


def _precedes(items: Int32s, one: int, other: int, length: int) -> bool:
    """For the itemsets at two offsets. Of two that are the same, the first precedes."""
    while True:
        own, others = simd.load(items, one), simd.load(items, other)
        differing = simd.bits_of(own != others) & ((1 << min(length, WIDTH)) - 1)
        if (length <= WIDTH) | (differing != 0):
            is_lower = simd.bits_of(own < others) & differing & -differing != 0
            return is_lower | ((differing == 0) & (one < other))
        one, other, length = one + WIDTH, other + WIDTH, length - WIDTH
