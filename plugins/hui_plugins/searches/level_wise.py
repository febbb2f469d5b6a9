"""Level-wise search in two phases, as in Two-Phase and HUINIV-Mine."""

from collections.abc import Callable

import numpy as np

from hui_framework import Frame, LimitError, search
from hui_framework.jit import Array, Bytes, Int32s, Record, kernel
from hui_framework.kit import (
    UTILITY,
    Buffer,
    Run,
    Worker,
    Workspace,
    append,
    free_buffer,
    should_pause,
    steps,
)

_PAUSE_SIZE = 1 << 18  # of `Pass.born`


class Trie(Record):
    """The candidates, level after level. Node 0 is the empty itemset; children are in order."""

    item: Int32s
    parent: Int32s
    first_child: Int32s  # and, at the next node, the end of its children
    extendable: Bytes
    prune_by_subsets: bool


class Pass(Record):
    """One worker's place in a scan of one level."""

    trie: Trie
    level: int
    wanted: int
    node: int
    end: int
    lineage: Int32s  # by depth: the current node's ancestors
    held: Int32s  # by depth: the node whose frame is built
    held_depth: int
    joined: Int32s
    born: Buffer  # parent, item and extendable, for each new candidate


def _child(trie: Trie, position: Int32s, node: int, item: int) -> int:
    """The node's child with an item, or -1."""
    low, end = trie.first_child[node], trie.first_child[node + 1]
    high = end
    while low < high:
        middle = (low + high) >> 1
        if position[trie.item[middle]] < position[item]:
            low = middle + 1
        else:
            high = middle
    return int(low) if low < end and trie.item[low] == item else -1


def _join(scan: Pass, position: Int32s) -> Int32s:
    """Apriori's step: the later siblings' items, less those that leave a subset missing."""
    trie, joined, lineage = scan.trie, scan.joined, scan.lineage
    count = 0
    for item in trie.item[scan.node + 1 : trie.first_child[trie.parent[scan.node] + 1]]:
        joined[count] = item
        count += 1
    for left_out in range(1, scan.level if trie.prune_by_subsets else 0):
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


def _trace_lineage(scan: Pass) -> None:
    scan.lineage[scan.level] = scan.node
    for depth in range(scan.level - 1, -1, -1):
        scan.lineage[depth] = scan.trie.parent[scan.lineage[depth + 1]]


def _children(trie: Trie, node: int) -> Int32s:
    return trie.item[trie.first_child[node] : trie.first_child[node + 1]]


def _enter_node(worker: Worker, scan: Pass) -> Frame:
    """Begin the current node's frame, after rebuilding those of its ancestors that have changed."""
    trie, lineage = scan.trie, scan.lineage
    same = 0
    while same < scan.held_depth and scan.held[same + 1] == lineage[same + 1]:
        same += 1
    if same < scan.held_depth:
        steps.leave(worker.frames[same + 1])
    frame = worker.frames[same]
    for depth in range(same + 1, scan.level + 1):
        node, is_last = lineage[depth], depth == scan.level
        position = node - trie.first_child[lineage[depth - 1]]
        frame = steps.enter(frame, position, scan.wanted if is_last else 0)
        scan.held[depth] = node
        if not is_last:
            steps.restrict(frame, _children(trie, node))
            steps.rebuild(frame)
    scan.held_depth = scan.level
    return frame


def _record_children(frame: Frame, node: int, born: Buffer) -> None:
    steps.choose_branches(frame)
    triples = append(born, 3 * len(frame.items))
    for position in range(len(frame.items)):
        triples[3 * position], triples[3 * position + 1] = node, frame.items[position]
        triples[3 * position + 2] = False
    for branch in frame.branches:
        triples[3 * branch.position + 2] = True


@kernel
def _first_level(root: Frame, born: Buffer) -> None:
    """Single items need no second scan: the root was measured in full."""
    steps.report_candidates(root)
    _record_children(root, 0, born)


@kernel
def _generate(worker: Worker, scan: Pass) -> None:
    """Phase 1: the next level's candidates."""
    while scan.node < scan.end:
        if scan.trie.extendable[scan.node]:
            _trace_lineage(scan)
            joined = _join(scan, worker.root.position)
            if len(joined):
                frame = _enter_node(worker, scan)
                steps.restrict(frame, joined)
                steps.settle(frame)
                _record_children(frame, scan.node, scan.born)
        scan.node += 1
        worker.done += 1
        if should_pause(worker) or scan.born.size > _PAUSE_SIZE:
            return


@kernel
def _evaluate(worker: Worker, scan: Pass) -> None:
    """Phase 2: the exact utilities of the next level's candidates."""
    while scan.node < scan.end:
        if len(_children(scan.trie, scan.node)):
            _trace_lineage(scan)
            frame = _enter_node(worker, scan)
            steps.restrict(frame, _children(scan.trie, scan.node))
            steps.apply_rules(frame, frame.plan.itemset_before)
            steps.rebuild(frame)
            steps.report_candidates(frame)
        scan.node += 1
        worker.done += 1
        if should_pause(worker):
            return


class _Candidates:
    """Builds the trie, one level at a time."""

    def __init__(self, prune_by_subsets: bool, most: int) -> None:
        nothing = np.zeros(1, np.int32)
        self.trie = Trie(
            item=nothing,
            parent=nothing - 1,
            first_child=np.ones(2, np.int32),
            extendable=np.zeros(1, np.uint8),
            prune_by_subsets=prune_by_subsets,
        )
        self.level_starts = [0, 1]
        self._most, self._born = min(most, 2**31 - 2**20), list[Array]()
        self._sizes = [1]

    def take(self, born: Buffer) -> None:
        if born.size:
            self._born.append(born.room[: born.size].reshape(-1, 3).copy())
            self._sizes.append(born.size // 3)
            born.size = 0
        if sum(self._sizes) > self._most:
            raise LimitError(
                f"Phase 1 holds more than {self._most:,} candidates, the cap of a level-wise "
                "search. Raise --min-utility, use a depth-first algorithm, or --set "
                "search.max_candidates=N."
            )

    def close_level(self) -> bool:
        """Add the new candidates as a level, if there are any."""
        if not self._born:
            return False
        parent, item, extendable = np.concatenate(sorted(self._born, key=lambda part: part[0, 0])).T
        trie, self._born = self.trie, []
        trie.item = np.concatenate([trie.item, item])
        trie.parent = np.concatenate([trie.parent, parent])
        trie.extendable = np.concatenate([trie.extendable, extendable.astype(np.uint8)])
        nodes = np.arange(len(trie.item) + 1, dtype=np.int32)
        trie.first_child = np.searchsorted(trie.parent, nodes).astype(np.int32)
        self.level_starts.append(len(trie.item))
        self._sizes = [len(trie.item)]
        return True


class _Walker:
    def __init__(
        self,
        workspace: Workspace,
        scan: Pass,
        step: Callable[[Worker, Pass], None],
        candidates: _Candidates,
    ) -> None:
        self._worker, self._scan, self._step = workspace.worker, scan, step
        self._candidates = candidates

    def begin(self, task: range) -> None:
        self._scan.node, self._scan.end = task.start, task.stop

    def advance(self) -> bool:
        self._step(self._worker, self._scan)
        self._candidates.take(self._scan.born)
        return self._scan.node == self._scan.end

    def split(self) -> range | None:
        scan = self._scan
        if scan.end - scan.node < 2:
            return None
        given = range((scan.node + scan.end) // 2, scan.end)
        scan.end = given.start
        return given


@search()
def level_wise(run: Run, max_candidates: int = 25_000_000) -> None:
    """Phase 1 joins and prunes candidates as Apriori does; phase 2 finds their exact utilities."""
    # A missing subset proves nothing if it was dropped only for the sake of one prefix.
    rules = [choice.component for choice in run.rules]
    monotone = all(rule.monotone or rule.scope == "itemset" for rule in rules)
    monotone &= "every-candidate" in run.algorithm.structure.component.provides
    candidates = _Candidates(monotone, max_candidates)
    depths = len(run.workspaces[0].frames)
    scans = {
        workspace: Pass(
            trie=candidates.trie,
            lineage=np.zeros(depths, np.int32),
            held=np.zeros(depths, np.int32),
            joined=np.empty(len(run.root.items), np.int32),
            born=Buffer(),
        )
        for workspace in run.workspaces
    }

    def scan_level(phase: int, level: int, wanted: int) -> None:
        nodes = range(*candidates.level_starts[level : level + 2])
        run.phase, run.total = f"phase {phase}, level {level + 1}", len(nodes)
        for workspace, scan in scans.items():
            scan.level, scan.wanted, workspace.worker.done = level, wanted, 0
            scan.held[:] = 0
        step = _generate if phase == 1 else _evaluate
        run.explore(lambda space: _Walker(space, scans[space], step, candidates), [nodes])

    try:
        _first_level(run.root, born := scans[run.workspaces[0]].born)
        candidates.take(born)
        while candidates.close_level():
            wanted = run.wanted("measured", "arranged", "subtree")
            scan_level(1, len(candidates.level_starts) - 2, wanted)
        run.details["candidates_by_level"] = np.diff(candidates.level_starts[1:]).tolist()
        for level in range(1, len(candidates.level_starts) - 2):
            scan_level(2, level, run.wanted("itemset") | UTILITY)
    finally:
        for scan in scans.values():
            free_buffer(scan.born)
