"""Depth-first search in two phases, as in IHUP and UP-Growth."""

from hui_framework import Frame, search
from hui_framework.jit import kernel
from hui_framework.kit import Run, Worker, steps
from hui_plugins.searches.candidates import EXTENDABLE, Scan, TwoPhases, must_pause, record_children


def _visit(parent: Frame, position: int, node: int, scan: Scan) -> Frame:
    frame = steps.enter(parent, position, scan.wanted)
    steps.settle(frame)
    scan.lineage[frame.depth] = len(scan.trie.item) + scan.born_count  # its first child's number
    record_children(frame, node, scan)
    return frame


@kernel
def _grow(worker: Worker, scan: Scan) -> None:
    """Record all the candidates below some single items."""
    frame = worker.frames[worker.depth]
    while scan.node < scan.end:
        if frame.depth == 0:
            if scan.trie.flags[scan.node] & EXTENDABLE:
                frame = _visit(frame, scan.node - 1, scan.node, scan)
        elif frame.cursor < len(frame.branches):
            position = frame.branches[frame.cursor].position
            frame.cursor += 1
            frame = _visit(frame, position, scan.lineage[frame.depth] + position, scan)
        else:
            steps.leave(frame)
            frame = frame.parent
        scan.node += frame.depth == 0
        worker.done += frame.depth == 0
        if must_pause(worker, scan):
            break
    worker.depth = frame.depth


@search()
def pattern_growth(run: Run, max_candidates: int = 25_000_000) -> None:
    """Phase 1 grows candidates depth first, from estimates; phase 2 finds their exact utilities."""
    with TwoPhases(run, max_candidates) as phases:
        phases.generate(_grow, range(1, len(phases)), "phase 1")
        phases.grow()
        phases.verify()
