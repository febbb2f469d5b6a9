"""What the two-phase searches share: a trie of candidates, and the phase that verifies them."""

from collections.abc import Callable

import numpy as np

from hui_framework import Frame, LimitError
from hui_framework.jit import Array, Bytes, Int32s, Record, kernel
from hui_framework.kit import (
    SUBTREE_UTILITY,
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

EXTENDABLE, MAY_BE_HIGH = 1, 2
_PAUSE_SIZE = 1 << 18  # of `Scan.born`


class Trie(Record):
    """Node 0 is the empty itemset. A node's children lie side by side, in order."""

    item: Int32s
    parent: Int32s
    first_child: Int32s
    child_end: Int32s
    flags: Bytes


class Scan(Record):
    """One worker's place in a pass over some nodes."""

    trie: Trie
    wanted: int
    node: int
    end: int
    level: int  # of the current node
    lineage: Int32s  # by depth: its ancestors
    held: Int32s  # by depth: the node whose frame is built
    held_depth: int
    chosen: Int32s  # room for one node's children
    born: Buffer  # parent, item and flags, for each new candidate
    born_count: int


def trace_lineage(scan: Scan) -> None:
    parent, node, scan.level = scan.trie.parent, scan.node, 0
    while node:
        node, scan.level = parent[node], scan.level + 1
    scan.lineage[scan.level] = scan.node
    for depth in range(scan.level - 1, -1, -1):
        scan.lineage[depth] = parent[scan.lineage[depth + 1]]


def enter_node(worker: Worker, scan: Scan) -> Frame:
    """Begin the current node's frame, after rebuilding those of its ancestors that have changed."""
    trie, lineage, same = scan.trie, scan.lineage, 0
    while same < min(scan.held_depth, scan.level - 1) and scan.held[same + 1] == lineage[same + 1]:
        same += 1
    if same < scan.held_depth:
        steps.leave(worker.frames[same + 1])
    frame = worker.frames[same]
    for depth in range(same + 1, scan.level + 1):
        node, is_last = lineage[depth], depth == scan.level
        position = node - trie.first_child[lineage[depth - 1]]
        frame = steps.enter(frame, position, scan.wanted if is_last else 0)
        scan.held[depth] = 0 if is_last else node  # the last has only some of its children
        if not is_last:
            steps.restrict(frame, trie.item[trie.first_child[node] : trie.child_end[node]])
            steps.rebuild(frame)
    scan.held_depth = scan.level
    return frame


def record_children(frame: Frame, node: int, scan: Scan) -> None:
    """Note a settled frame's candidates, and choose its branches."""
    triples, measures = append(scan.born, 3 * len(frame.items)), frame.measures
    for position in range(len(frame.items)):
        reach = measures.subtree_utility[frame.live[position]]
        may_be_high = frame.wanted & SUBTREE_UTILITY == 0 or reach >= frame.threshold
        triples[3 * position], triples[3 * position + 1] = node, frame.items[position]
        triples[3 * position + 2] = MAY_BE_HIGH * may_be_high
    steps.choose_branches(frame)
    for branch in frame.branches:
        triples[3 * branch.position + 2] |= EXTENDABLE
    scan.born_count += len(frame.items)


def must_pause(worker: Worker, scan: Scan) -> bool:
    return should_pause(worker) or scan.born.size > _PAUSE_SIZE


@kernel
def _first_level(root: Frame, scan: Scan) -> None:
    """Single items need no second scan: the root was measured in full."""
    steps.report_candidates(root)
    record_children(root, 0, scan)


@kernel
def _verify(worker: Worker, scan: Scan) -> None:
    trie = scan.trie
    while scan.node < scan.end:
        count = 0
        for child in range(trie.first_child[scan.node], trie.child_end[scan.node]):
            scan.chosen[count] = trie.item[child]
            count += trie.flags[child] & MAY_BE_HIGH != 0
        if count:
            trace_lineage(scan)
            frame = enter_node(worker, scan)
            steps.restrict(frame, scan.chosen[:count])
            steps.apply_rules(frame, frame.plan.itemset_before)
            steps.rebuild(frame)
            steps.report_candidates(frame)
        scan.node += 1
        worker.done += 1
        if should_pause(worker):
            return


Step = Callable[[Worker, Scan], object]


class TwoPhases:
    """Use it in a `with` block. It begins with the single items in the trie."""

    def __init__(self, run: Run, most: int) -> None:
        self._run, self._most = run, min(most, 2**31 - 2**20)
        nothing = np.zeros(1, np.int32)
        self.trie = Trie(item=nothing, parent=nothing, flags=np.zeros(1, np.uint8))
        depths = len(run.workspaces[0].frames)
        self._scans = {
            workspace: Scan(
                trie=self.trie,
                lineage=np.zeros(depths, np.int32),
                held=np.zeros(depths, np.int32),
                chosen=np.empty(len(run.root.items), np.int32),
                born=Buffer(),
            )
            for workspace in run.workspaces
        }
        self._born: dict[Workspace, list[Array]] = {workspace: [] for workspace in self._scans}

    def __enter__(self) -> TwoPhases:
        _first_level(self._run.root, self._scans[first := self._run.workspaces[0]])
        self.take(first)
        self.grow()
        return self

    def __exit__(self, *_: object) -> None:
        for scan in self._scans.values():
            free_buffer(scan.born)

    def __len__(self) -> int:
        return len(self.trie.item)

    def take(self, workspace: Workspace) -> None:
        if (born := self._scans[workspace].born).size:
            self._born[workspace].append(born.room[: born.size].reshape(-1, 3).copy())
            born.size = 0
        if len(self) + sum(scan.born_count for scan in self._scans.values()) > self._most:
            raise LimitError(
                f"Phase 1 holds more than {self._most:,} candidates, the cap of a two-phase "
                "search. Raise --min-utility, use a depth-first algorithm, or --set "
                "search.max_candidates=N."
            )

    def grow(self) -> range:
        """Add the new candidates. A thread numbers its own as if they alone followed the trie."""
        trie, known, size, parts = self.trie, len(self), len(self), []
        for workspace, scan in self._scans.items():
            for part in self._born[workspace]:
                part[part[:, 0] >= known, 0] += size - known
                parts.append(part)
            size, scan.born_count, self._born[workspace] = size + scan.born_count, 0, []
        for column, name in enumerate(("parent", "item", "flags")):
            old = getattr(trie, name)
            new = (part[:, column].astype(old.dtype) for part in parts)
            setattr(trie, name, np.concatenate([old, *new]))
        firsts = 1 + np.flatnonzero(np.diff(trie.parent[1:], prepend=-1))
        trie.first_child, trie.child_end = np.zeros((2, size), np.int32)
        trie.first_child[trie.parent[firsts]] = firsts
        trie.child_end[trie.parent[firsts]] = np.append(firsts[1:], size)
        return range(known, size)

    def generate(self, step: Step, nodes: range, phase: str) -> None:
        """Phase 1, or a part of it: `step` goes through some nodes, and records candidates."""
        wanted = self._run.wanted("before", "measured", "arranged", "remeasure", "subtree")
        with self._run.timed("phase 1"):
            self._scan(step, nodes, phase, wanted)

    def verify(self) -> None:
        """Phase 2: measure the candidates exactly, and report those that are high."""
        self._run.count("phase 1 candidates", int(np.count_nonzero(self.trie.flags & MAY_BE_HIGH)))
        with self._run.timed("phase 2"):
            self._scan(
                _verify, range(1, len(self)), "phase 2", self._run.wanted("itemset") | UTILITY
            )

    def _scan(self, step: Step, nodes: range, phase: str, wanted: int) -> None:
        run = self._run
        run.phase, run.total = phase, len(nodes)
        run.foresee(wanted)
        for workspace, scan in self._scans.items():
            scan.wanted, scan.held[:], workspace.worker.done = wanted, 0, 0
        run.explore(lambda space: _Walker(space, self._scans[space], step, self), [nodes])


class _Walker:
    def __init__(self, workspace: Workspace, scan: Scan, step: Step, phases: TwoPhases) -> None:
        self._workspace, self._scan, self._step, self._phases = workspace, scan, step, phases

    def begin(self, task: range) -> None:
        self._scan.node, self._scan.end = task.start, task.stop

    def advance(self) -> bool:
        self._step(self._workspace.worker, self._scan)
        self._phases.take(self._workspace)
        return self._scan.node == self._scan.end

    def split(self) -> range | None:
        scan = self._scan
        if scan.end - scan.node < 2:
            return None
        given = range((scan.node + scan.end) // 2, scan.end)
        scan.end = given.start
        return given
