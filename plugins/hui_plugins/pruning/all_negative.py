"""HUINIV-Mine's rule for candidates that hold no gain at all."""

import numpy as np

from hui_framework import Database, Node, pruning
from hui_framework.jit import Array


def ever_gains(data: Database) -> Array:
    gains = np.zeros(data.item_count, bool)
    gains[data.items[data.utilities > 0]] = True
    return gains


@pruning(scope="itemset", signs="any", prepare=ever_gains, checked=False)
def all_negative(node: Node, gains: Array) -> bool:
    """Skip the exact utility of an itemset whose items never gain (FHN, Property 2)."""
    for item in node.items:
        if gains[item]:
            return False
    return True
