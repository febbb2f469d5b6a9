"""Itemsets that no other one beats on both utility and support."""

import numpy as np

from hui_framework import Database, Frame, Node, Record, measure, pruning
from hui_framework.jit import Int64s
from hui_framework.kit import Choosing, Itemsets


class Frontier(Record):
    """By support: the best utility reported with at least that support.

    Threads share it without a lock. A lost update only leaves a lower value, which prunes less.
    """

    best: Int64s


def frontier(data: Database) -> Frontier:
    return Frontier(best=np.zeros(len(data) + 2, np.int64))


@measure(when=lambda query: query.skyline, prepare=frontier, partitioned=True, checked=False)
def unbeaten(node: Node, frontier: Frontier) -> bool:
    """--skyline: nothing that was reported so far beats the itemset."""
    best, utility, support = frontier.best, node.utility, node.support
    if utility < best[support] or utility <= best[support + 1]:
        return False
    while support > 0 and best[support] < utility:
        best[support] = utility
        support -= 1
    return True


@pruning(of=unbeaten, scope="item", moment="frame", prepare=frontier, signs="any", checked=False)
def skyline_threshold(frame: Frame, frontier: Frontier) -> None:
    """--skyline: nothing below the prefix is more frequent, so it must earn what the best does."""
    frame.least_utility = max(frame.least_utility, frontier.best[frame.support])


@pruning(of=unbeaten, scope="item", prepare=frontier, signs="any", checked=False)
def beaten_item(node: Node, frontier: Frontier) -> bool:
    """--skyline: an itemset as frequent as the candidate earns more than all that holds it."""
    return bool(node.local_utility < frontier.best[node.support])


@pruning(of=unbeaten, scope="subtree", prepare=frontier, signs="any", checked=False)
def beaten_subtree(node: Node, frontier: Frontier) -> bool:
    """--skyline: an itemset as frequent as the candidate earns more than all its extensions."""
    return bool(node.subtree_utility < frontier.best[node.support])


@pruning(moment="result", when=lambda query: query.skyline, signs="any")
def skyline(choosing: Choosing) -> Itemsets:
    """--skyline: take out those that were beaten after they had been reported."""
    found = choosing.itemsets
    best = np.zeros(found.supports.max(initial=0) + 2, np.int64)
    np.maximum.at(best, found.supports, found.utilities)
    best = np.maximum.accumulate(best[::-1])[::-1]
    is_best = found.utilities == best[found.supports]
    return found.taken(np.flatnonzero(is_best & (found.utilities > best[found.supports + 1])))


ALL = unbeaten, skyline_threshold, beaten_item, beaten_subtree, skyline
