"""Depth-first search, on an explicit stack so that it can pause and give work away."""

from dataclasses import dataclass

import numpy as np

from hui_framework import Frame, search
from hui_framework.jit import Array, Int32s, Records, kernel, usual_kernel
from hui_framework.kit import Branch, Run, Worker, Workspace, should_pause, steps

_LADDER_GROWTH = 1.05


@dataclass(frozen=True)
class Subtrees:
    """Some branches of one frame. Any worker can rebuild that frame from the root."""

    prefix: Array
    candidates: Array
    branches: Array  # the words of `Branch` records


@usual_kernel
def _advance(worker: Worker, wanted: int) -> bool:
    frame = worker.frames[worker.depth]
    while True:
        if frame.cursor == len(frame.branches):
            if frame.depth == worker.floor:
                return True
            steps.leave(frame)
            frame = frame.parent
            continue
        branch = frame.branches[frame.cursor]
        frame.cursor += 1
        worker.done += frame.depth == 0
        if branch.ceiling >= frame.next_threshold:
            frame = steps.enter(frame, branch.position, wanted)
            frame.utility, frame.support = branch.utility, branch.support
            steps.settle(frame)
            steps.conclude(frame)
            if should_pause(worker):
                worker.depth = frame.depth
                return False


@kernel
def _retrace(worker: Worker, route: Int32s, depth: int) -> None:
    """Rebuild the frame of the route's first `depth` items. The rest are its candidates."""
    frame = worker.frames[0]
    for level in range(depth):
        frame = steps.enter(frame, 0 if level else worker.root.position[route[0]], 0)
        steps.restrict(frame, route[level + 1 :])
        steps.rebuild(frame)


class _Walker:
    def __init__(self, workspace: Workspace, wanted: int) -> None:
        self._worker, self._frames, self._wanted = workspace.worker, workspace.frames, wanted

    def begin(self, task: Subtrees) -> None:
        worker, depth = self._worker, len(task.prefix)
        if worker.floor:
            steps.leave(self._frames[1])
        if depth:
            _retrace(worker, np.concatenate([task.prefix, task.candidates]), depth)
        worker.depth = worker.floor = depth
        _set_branches(self._frames[depth], task.branches)

    def advance(self) -> bool:
        return bool(_advance(self._worker, self._wanted))

    def split(self) -> Subtrees | None:
        """Every other branch of the shallowest frame that has some to spare."""
        worker = self._worker
        for depth in range(worker.floor, worker.depth + 1):
            frame = self._frames[depth]
            waiting = frame.branches.words[frame.cursor :]
            mine = int(depth == worker.depth)  # with no frame in hand, keep the first branch
            if len(waiting) > mine:
                given = waiting[mine::2].copy()
                _set_branches(frame, waiting[1 - mine :: 2].copy())
                return self._task(depth, given)
        return None

    def rest(self) -> list[Subtrees]:
        depths = range(self._worker.depth, self._worker.floor - 1, -1)
        frames = (self._frames[depth] for depth in depths)
        waiting = ((frame.depth, frame.branches.words[frame.cursor :].copy()) for frame in frames)
        return [self._task(depth, branches) for depth, branches in waiting if len(branches)]

    def _task(self, depth: int, branches: Array) -> Subtrees:
        prefix, candidates = self._worker.path[:depth], self._frames[depth].items
        return Subtrees(prefix.copy(), candidates.copy(), branches)


def _set_branches(frame: Frame, words: Array) -> None:
    frame.branches, frame.cursor = Records(Branch, len(words), words), 0


def _ladder_first(count: int) -> Array:
    """The order in which to take branches, counted from the last, when the threshold can rise.

    The last have the smallest subtrees, which raise it cheaply before a large one is entered. Going
    up a ladder of ever longer steps, before the rest, saves raising it once for every branch.
    """
    rungs = (_LADDER_GROWTH ** np.arange(np.log(count) / np.log(_LADDER_GROWTH))).astype(int)
    is_skipped = np.ones(count, bool)
    is_skipped[rungs - 1] = False
    return np.argsort(is_skipped, kind="stable")


_conclude = usual_kernel(steps.conclude)


@search(provides=["shortcuts", "dynamic-order", "rising-threshold", "portable-tasks"])
def depth_first(run: Run) -> None:
    """Finish each itemset's extensions before turning to its siblings."""
    root = run.root
    _conclude(root)
    run.total = len(root.branches)
    if run.total:
        branches = root.branches.words.copy()
        if run.query.can_rise or run.query.skyline:
            branches = branches[::-1][_ladder_first(len(branches))]
        whole = Subtrees(np.empty(0, np.int32), root.items, branches)
        run.explore(lambda workspace: _Walker(workspace, run.wanted_by_all), [whole])
