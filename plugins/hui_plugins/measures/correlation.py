"""How closely an itemset's items keep together."""

from hui_framework import Database, Node, bound, measure
from hui_framework.jit import Array
from hui_framework.jit.primitives import count_ones
from hui_framework.kit import Bitmaps, bitmaps_of


@measure(trend="falls", values=(0, 1), prepare=Database.supports, checked=False)
def all_confidence(node: Node, supports: Array) -> tuple[int, int]:
    """The support, as a share of that of the itemset's most frequent item."""
    most = 0
    for item in node.items:
        most = max(most, supports[item])
    return node.support, most


@measure(trend="falls", values=(0, 1), prepare=bitmaps_of, checked=False)
def bond(node: Node, bitmaps: Bitmaps) -> tuple[int, int]:
    """The support, as a share of the transactions that hold any of the items."""
    if node.length == 1:
        return 1, 1
    first, held, indexes, seen = bitmaps.first, bitmaps.held, bitmaps.indexes, node.scratch
    seen[:] = union = 0
    for item in node.items:
        words = held[first[item] : first[item + 1]]
        if len(words) == bitmaps.word_count:
            for index in range(len(words)):
                seen[index] |= words[index]
        else:
            for place in range(first[item], first[item + 1]):
                seen[indexes[place]] |= held[place]
    for word in seen:
        union += count_ones(word)
    return node.support, union


@bound(of=bond, scope="item", signs="any", prepare=bitmaps_of, monotone=True, checked=False)
def bond_by_confidence(node: Node, bitmaps: Bitmaps) -> tuple[int, int]:
    """The bond is at most the all-confidence, which takes far less to compute."""
    return all_confidence(node, bitmaps.support)  # type: ignore[no-any-return]


ALL = all_confidence, bond, bond_by_confidence
