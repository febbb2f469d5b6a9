"""d2HUP's look-ahead: two cases where a whole subtree's itemsets are known without visiting it."""

from hui_framework import Frame, pruning
from hui_framework.jit.primitives import bit_length, count_ones
from hui_framework.kit import report_itemset, report_with_all, set_item

# With more items than this, closure waits for the nodes below, where it holds again. So the search
# can still pause, split and stream, at the cost of one node in a thousand itemsets.
_MOST_AT_ONCE = 10


@pruning(moment="shortcut", checked=False)
def closure(frame: Frame) -> bool:
    """Every extension is high-utility when each item alone is, in all rows (d2HUP, Theorem 4)."""
    live, measures = frame.live, frame.measures
    if len(live) > _MOST_AT_ONCE:
        return False
    for slot in live:
        if measures.support[slot] != frame.support or measures.utility[slot] < frame.threshold:
            return False
    utility = frame.utility
    for subset in range(1, 1 << len(live)):
        # Counting up takes out the items below one bit and puts that bit's item in.
        added = bit_length(subset ^ (subset - 1)) - 1
        for removed in live[:added]:
            utility -= measures.utility[removed] - frame.utility
        utility += measures.utility[live[added]] - frame.utility
        length = frame.depth + count_ones(subset)
        set_item(frame, length - 1, frame.items[added])
        report_itemset(frame, length, utility, frame.support)
    return True


@pruning(moment="shortcut", checked=False)
def singleton(frame: Frame) -> bool:
    """Only the longest extension is high-utility when it can spare no item (d2HUP, Theorem 5)."""
    measures, threshold = frame.measures, frame.threshold
    whole, least = frame.utility, measures.utility[frame.live[0]] - frame.utility
    for slot in frame.live:
        if measures.support[slot] != frame.support:
            return False
        whole += measures.utility[slot] - frame.utility
        least = min(least, measures.utility[slot] - frame.utility)
    if not whole - least < threshold <= whole:
        return False
    report_with_all(frame, whole, frame.support)
    return True
