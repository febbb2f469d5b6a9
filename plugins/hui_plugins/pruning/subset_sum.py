"""Finish a subtree whose candidates all occur in the same transactions."""

import numpy as np

from hui_framework import Frame, borrow, pruning
from hui_framework.jit import Int32s, Int64s
from hui_framework.jit.primitives import bit_length
from hui_framework.kit import report_itemset, set_item, sort_distinct

_FEW_ITEMSETS = 512


@pruning(moment="shortcut", signs="any", checked=False)
def subset_sum(frame: Frame, min_items: int = 11) -> bool:
    """When at least `min_items` candidates always occur together, their utilities simply add up.

    The best itemset takes every gain and no loss. Each other one departs from it: it leaves out a
    gain or takes a loss, which costs that amount. So a huge basket takes time only for what is
    reported.
    """
    live, measures = frame.live, frame.measures
    if len(live) < min_items:
        return False
    for slot in live:
        if measures.support[slot] != frame.support:
            return False
    own, best = borrow(frame, len(live), np.int64), frame.utility
    for position in range(len(live)):
        own[position] = measures.utility[live[position]] - frame.utility
        best += max(own[position], 0)
    threshold = frame.threshold
    if best < threshold:
        return True
    slack = best - threshold
    shift = bit_length(len(live))
    if slack >> (62 - shift):  # no room to sort a cost and its position in one word
        return False
    # The items that no itemset can afford to depart in go first on the path, once for all.
    keys, count, length = borrow(frame, len(live), np.int64), 0, frame.depth
    for position in range(len(live)):
        if abs(own[position]) <= slack:
            keys[count] = abs(own[position]) << shift | position
            count += 1
        elif own[position] > 0:
            set_item(frame, length, frame.items[position])
            length += 1
    if count >= _most_itemsets(frame):
        return False
    costs, items = borrow(frame, count, np.int64), borrow(frame, count, np.int32)
    sort_distinct(keys[:count], costs)
    for index in range(count):
        position = costs[index] & ((1 << shift) - 1)
        costs[index] >>= shift
        # A loss's number is inverted: departing means taking it, not leaving it out.
        items[index] = frame.items[position] if own[position] > 0 else ~frame.items[position]
    if _walk(frame, costs, items, slack, best, length, False) > _most_itemsets(frame):
        return False
    _walk(frame, costs, items, slack, best, length, True)
    return True


def _most_itemsets(frame: Frame) -> int:
    """A subtree with more waits for the nodes below, so that the search can pause and split.

    Going down takes memory quadratic in the candidates, so it must not be for a smaller result.
    """
    return max(_FEW_ITEMSETS, len(frame.live))


def _walk(
    frame: Frame, costs: Int64s, items: Int32s, slack: int, best: int, fixed: int, reports: bool
) -> int:
    """Count, or report, the sets of departures that cost at most `slack`. Costs ascend."""
    chosen = borrow(frame, len(costs), np.int32)
    count = size = paid = following = 0
    most = _most_itemsets(frame)
    while count <= most:
        count += 1
        if reports:
            _report_departures(frame, items, chosen[:size], fixed, best - paid)
        while following == len(costs) or paid + costs[following] > slack:
            if size == 0:
                return count
            size -= 1
            paid -= costs[chosen[size]]
            following = chosen[size] + 1
        chosen[size] = following
        paid += costs[following]
        size += 1
        following += 1
    return count


def _report_departures(
    frame: Frame, items: Int32s, chosen: Int32s, length: int, utility: int
) -> None:
    last = len(chosen) - 1
    for index in range(len(items) - 1, -1, -1):
        departs = last >= 0 and chosen[last] == index
        last -= departs
        if departs == (items[index] < 0):
            set_item(frame, length, ~items[index] if departs else items[index])
            length += 1
    if length > frame.depth:  # the prefix itself was reported by its parent
        report_itemset(frame, length, utility, frame.support)
