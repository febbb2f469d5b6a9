"""The prefix tree of IHUP, UP-Growth and UP-Growth+, whose nodes hold estimated utilities."""

import numpy as np

from hui_framework import Frame, borrow, keep, structure
from hui_framework.jit import Int32s, Int64s, Record, Records
from hui_framework.jit.primitives import bit_length
from hui_framework.kit import (
    FIELDS,
    LOCAL_UTILITY,
    ROWS,
    SUBTREE_UTILITY,
    SUPPORT,
    TWU,
    clear_marks,
    mark_all,
    offer_distinct,
)
from hui_plugins.structures.tid_sets import Tids, measure_tids, project_tids

_ESTIMATED = SUPPORT | TWU | LOCAL_UTILITY | SUBTREE_UTILITY | ROWS


class TreeNode(Record):
    """It stands for the transactions that begin with the path to it, latest position first."""

    position: int
    parent: int  # node 0 is the tree's root
    depth: int
    next_alike: int  # the header table's link: another node of this position, or 0
    count: int
    twu: int
    utility: int  # at least that of the prefix with this item and those above it
    least: int  # at most the item's utility in any of those transactions


class PrefixTree(Tids):
    """A tree for each itemset, as in FP-growth, while estimates will do; else `tid-sets`.

    With `node_minimums`, an estimate is lowered by each node's least utility, not its item's.
    """

    node_minimums: bool = False
    nodes: Records[TreeNode]
    node_count: int
    first_alike: Int32s  # the header table, by position
    children: Int32s  # a hash table of the nodes, by parent and position, while they are added
    path_ends: Int32s  # the conditional pattern base: each path's nodes in the parent's tree
    path_nodes: Int32s
    path_slots: Int32s

    def load(self, frame: Frame) -> None:
        """Unpromising items are left out of the rows already, which is the strategy DGU."""
        rows = frame.root.rows
        least = borrow(frame, len(frame.items), np.int64)
        least[:] = 2**62
        for cell in range(len(rows.positions)):
            least[rows.positions[cell]] = min(least[rows.positions[cell]], rows.utilities[cell])
        _begin_tree(self, frame, len(rows.positions))
        for row in range(len(frame.root.gain)):
            at = utility = 0
            for cell in range(rows.starts[row + 1] - 1, rows.starts[row] - 1, -1):
                position, own = rows.positions[cell], rows.utilities[cell]
                utility += own  # and not that of the items below, which is the strategy DGN
                at = _child(self, at, position, own if self.node_minimums else least[position])
                _add(self.nodes[at], 1, frame.root.gain[row], utility)

    def project(self, parent: PrefixTree, frame: Frame) -> None:
        if not _estimates_will_do(frame):
            project_tids(self, parent, frame)
            return
        nodes, first = parent.nodes, parent.first_alike[frame.position]
        at, paths, size = first, 0, 0
        while at:
            paths, size, at = paths + 1, size + nodes[at].depth - 1, nodes[at].next_alike
        ends = self.path_ends = borrow(frame, paths, np.int32)
        path_nodes = self.path_nodes = borrow(frame, size, np.int32)
        slots = self.path_slots = borrow(frame, size, np.int32)
        at, size = first, 0
        for path in range(paths):
            above = nodes[at].parent
            while above:
                path_nodes[size], slots[size] = above, nodes[above].position
                size, above = size + 1, nodes[above].parent
            ends[path], at = size, nodes[at].next_alike
        offer_distinct(frame, self.path_slots)

    def measure(self, parent: PrefixTree, frame: Frame) -> None:
        if not _estimates_will_do(frame):
            measure_tids(self, frame)
            return
        measures, at, start = frame.measures, parent.first_alike[frame.position], 0
        for slot in frame.live:
            measures.support[slot] = measures.twu[slot] = measures.local_utility[slot] = 0
        for end in self.path_ends:
            base = parent.nodes[at]
            for slot in self.path_slots[start:end]:
                measures.support[slot] += base.count
                measures.twu[slot] += base.twu
                measures.local_utility[slot] += base.utility  # the path utility
            start, at = end, base.next_alike

    def arrange(self, parent: PrefixTree, frame: Frame) -> None:
        if not _estimates_will_do(frame):
            return
        is_live, at, start = clear_marks(frame), parent.first_alike[frame.position], 0
        mark_all(frame, frame.live)
        size = 0
        for slot in self.path_slots:
            size += is_live[slot]
        _begin_tree(self, frame, size)
        sums = frame.measures.subtree_utility
        for slot in frame.live:
            sums[slot] = 0
        for end in self.path_ends:
            _insert(self, parent, frame, parent.nodes[at], start, end, is_live, sums)
            start, at = end, parent.nodes[at].next_alike


def _estimates_will_do(frame: Frame) -> bool:
    return frame.foreseen & ~_ESTIMATED == 0


def _insert(
    tree: PrefixTree,
    parent: PrefixTree,
    frame: Frame,
    base: TreeNode,
    start: int,
    end: int,
    is_live: Int32s,
    sums: Int64s,
) -> None:
    """A node gets the path's utility, less the least of the dropped items and of those below it.

    These are the strategies DLU and DLN or, with `node_minimums`, DNU and DNN.
    """
    utility, at, kept = base.utility, 0, 0
    for slot in tree.path_slots[start:end]:
        kept += is_live[slot]
    if kept == 0:
        return
    for above in tree.path_nodes[start:end]:
        utility -= parent.nodes[above].least * base.count
    for index in range(end - 1, start - 1, -1):
        slot = tree.path_slots[index]
        if is_live[slot]:
            least = parent.nodes[tree.path_nodes[index]].least
            utility += least * base.count
            at = _child(tree, at, frame.measures.position[slot], least)
            _add(tree.nodes[at], base.count, base.twu, utility)
            sums[slot] += utility


def _begin_tree(tree: PrefixTree, frame: Frame, most_nodes: int) -> None:
    tree.nodes, tree.node_count = keep(frame, most_nodes + 1, TreeNode), 1
    tree.first_alike = keep(frame, len(frame.items), np.int32)
    tree.children = borrow(frame, 2 << bit_length(most_nodes), np.int32)
    tree.first_alike[:] = tree.children[:] = 0


def _child(tree: PrefixTree, parent: int, position: int, least: int) -> int:
    """The node's child for a position, which is made if there is none."""
    nodes, children = tree.nodes, tree.children
    bucket = ((parent << 32 | position) * 0x2545F4914F6CDD1D >> 32) & (len(children) - 1)
    while children[bucket]:
        node = nodes[children[bucket]]
        if node.parent == parent and node.position == position:
            node.least = min(node.least, least)
            return int(children[bucket])
        bucket = (bucket + 1) & (len(children) - 1)
    at = children[bucket] = tree.node_count
    node, tree.node_count = nodes[at], at + 1
    node.position, node.parent, node.least = position, parent, least
    node.next_alike, tree.first_alike[position] = tree.first_alike[position], at
    node.depth = nodes[parent].depth + 1 if parent else 1
    node.count = node.twu = node.utility = 0
    return at


def _add(node: TreeNode, count: int, twu: int, utility: int) -> None:
    node.count += count
    node.twu += twu
    node.utility += utility


PREFIX_TREE = structure(
    measured=set(FIELDS) - {"subtree_utility"},
    arranged=["subtree_utility"],
    provides=["every-candidate"],
    narrow=True,
    checked=False,
)(PrefixTree)
