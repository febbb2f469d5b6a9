"""Three rules from the literature: a sum over rows, a plain test, and a prepared table."""

import numpy as np
from numpy.typing import NDArray

import hui_framework as hui


@hui.bound(scope="subtree")
def relevant_rest(node: hui.Node) -> int:
    """uB'_fpe: the full prefix extension without irrelevant items (d2HUP, Corollary 3).

    A utility list's remaining utility is fixed at the root. Rows hold only the items that are
    still candidates, so this sum is tighter.
    """
    total = 0
    for row in node.rows:
        total += row.utility
        for utility in row.utilities:
            total += utility
    return total


@hui.pruning(scope="subtree", signs="any")
def only_losses_follow(node: hui.Node) -> bool:
    """Do not extend a low itemset when no later item gains (FHN, Property 11)."""
    return node.remaining == 0 and node.positive_utility < node.threshold


def twu_without_isolated(data: hui.Database, threshold: int) -> NDArray[np.int64]:
    """Each item's TWU, after discarding low items again and again until none is left."""
    lengths = np.diff(data.starts)
    kept = np.ones(data.item_count, bool)
    while True:
        gains = np.concatenate([[0], np.cumsum(np.maximum(data.utilities, 0) * kept[data.items])])
        twu = np.zeros(data.item_count, np.int64)
        np.add.at(twu, data.items, np.repeat(np.diff(gains[data.starts]), lengths))
        if (twu[kept] >= threshold).all():
            return twu * kept
        kept &= twu >= threshold


@hui.bound(scope="item", signs="any", prepare=twu_without_isolated, monotone=True)
def isolated_items(node: hui.Node, twu: NDArray[np.int64]) -> int:
    """Discard isolated items, as Li, Yeh and Chang did (2008; see d2HUP, section II)."""
    return int(twu[node.item])
