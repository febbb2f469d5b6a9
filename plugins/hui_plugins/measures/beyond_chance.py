"""How much more an itemset sells than chance would have it, among baskets of like size."""

from math import inf

import numpy as np

from hui_framework import InputError, Node, borrow, count, counter, measure
from hui_framework.jit import Array
from hui_framework.kit import LONGEST_JUDGED, Chance, chance_of, expected_support, room_for

_SPLITS = counter("splits judged")
_TOO_LONG = (
    f"lift and surplus try every way to split an itemset, which they can for {LONGEST_JUDGED} "
    f"items. Add --max-length {LONGEST_JUDGED}, or less."
)


@measure(values=(0, inf), prepare=chance_of, checked=False)
def lift(node: Node, chance: Chance) -> float:
    """The support, over the most that two independent parts would give in baskets of like size."""
    length = node.length
    if length == 1:
        return 1.0
    if length > LONGEST_JUDGED:
        raise InputError(_TOO_LONG)
    count(node, _SPLITS, (1 << (length - 1)) - 1)
    room = borrow(node, room_for(chance, length), np.int64)
    return node.support / expected_support(chance, node.items, room)


def _at_least_itself(value: float, lengths: Array, chance: Chance) -> float:
    return value


@measure(utility_needed=_at_least_itself, money=True, prepare=chance_of, checked=False)
def surplus(node: Node, chance: Chance) -> float:
    """The part of the utility that chance does not explain: utility times (1 - 1 / lift)."""
    return node.utility * (1 - 1 / float(lift(node, chance)))


ALL = lift, surplus
