"""Itemsets from which no item can be left out without gaining transactions."""

from hui_framework import Node, measure
from hui_framework.jit import Array
from hui_framework.kit import Bitmaps, bitmaps_of, place_of


def _narrows(bitmaps: Bitmaps, items: Array, own: int) -> bool:
    """Whether some transaction holds all the other items, but not this one."""
    rarest = -1
    for item in items:
        if item != own and (rarest < 0 or bitmaps.support[item] < bitmaps.support[rarest]):
            rarest = item
    for place in range(bitmaps.first[rarest], bitmaps.first[rarest + 1]):
        word, index = bitmaps.held[place], bitmaps.indexes[place]
        for item in items:
            if word == 0:
                break
            holders = bitmaps.held[place_of(bitmaps, item, index)]
            word &= ~holders if item == own else holders
        if word:
            return True
    return False


@measure(trend="falls", when=lambda query: query.generators, prepare=bitmaps_of, checked=False)
def generator(node: Node, bitmaps: Bitmaps) -> bool:
    """--generators: no subset, other than the empty one, has the same support."""
    items = node.items
    if len(items) > 1 and node.support > 0:  # reading the support puts this after the bounds
        for index in range(len(items) - 1, -1, -1):
            if not _narrows(bitmaps, items, items[index]):
                return False
    return True


ALL = (generator,)
