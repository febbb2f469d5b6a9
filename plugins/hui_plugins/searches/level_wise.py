"""Level-wise search in two phases, as in Two-Phase and HUINIV-Mine."""

from hui_framework import search
from hui_framework.jit import Int32s, kernel
from hui_framework.kit import Run, Worker, steps
from hui_plugins.searches.candidates import (
    EXTENDABLE,
    Scan,
    Trie,
    TwoPhases,
    enter_node,
    must_pause,
    record_children,
    trace_lineage,
)


def _child(trie: Trie, position: Int32s, node: int, item: int) -> int:
    """The node's child with an item, or -1."""
    low, end = trie.first_child[node], trie.child_end[node]
    high = end
    while low < high:
        middle = (low + high) >> 1
        if position[trie.item[middle]] < position[item]:
            low = middle + 1
        else:
            high = middle
    return int(low) if low < end and trie.item[low] == item else -1


def _join(scan: Scan, position: Int32s, by_subsets: bool) -> Int32s:
    """Apriori's step: the later siblings' items, less those that leave a subset missing."""
    trie, joined, lineage = scan.trie, scan.chosen, scan.lineage
    count = 0
    for item in trie.item[scan.node + 1 : trie.child_end[trie.parent[scan.node]]]:
        joined[count] = item
        count += 1
    for left_out in range(1, scan.level if by_subsets else 0):
        subset = lineage[left_out - 1]
        for depth in range(left_out + 1, scan.level + 1):
            subset = _child(trie, position, subset, trie.item[lineage[depth]])
            if subset < 0:
                return joined[:0]
        kept = 0
        for item in joined[:count]:
            joined[kept] = item
            kept += _child(trie, position, subset, item) >= 0
        count = kept
    return joined[:count]


@kernel
def _generate(worker: Worker, scan: Scan, by_subsets: bool) -> None:
    """The next level's candidates."""
    while scan.node < scan.end:
        if scan.trie.flags[scan.node] & EXTENDABLE:
            trace_lineage(scan)
            joined = _join(scan, worker.root.position, by_subsets)
            if len(joined):
                frame = enter_node(worker, scan)
                steps.restrict(frame, joined)
                steps.settle(frame)
                record_children(frame, scan.node, scan)
        scan.node += 1
        worker.done += 1
        if must_pause(worker, scan):
            return


@search()
def level_wise(run: Run, max_candidates: int = 25_000_000) -> None:
    """Phase 1 joins and prunes candidates as Apriori does; phase 2 finds their exact utilities."""
    # A missing subset proves nothing if it was dropped only for the sake of one prefix.
    rules = [choice.component for choice in run.rules]
    monotone = all(rule.monotone or rule.scope == "itemset" for rule in rules)
    monotone &= "every-candidate" in run.algorithm.structure.component.provides
    with TwoPhases(run, max_candidates) as phases:
        level, sizes = range(1, len(phases)), list[int]()
        while level:
            sizes.append(len(level))
            phase = f"phase 1, level {len(sizes) + 1}"
            phases.generate(lambda worker, scan: _generate(worker, scan, monotone), level, phase)
            level = phases.grow()
        run.details["candidates_by_level"] = sizes
        phases.verify()
