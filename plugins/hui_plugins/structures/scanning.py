"""Measure candidates by reading the root's rows, for structures that copy no utilities."""

from hui_framework import Frame
from hui_framework.jit import Int32s, Lanes
from hui_framework.kit import POSITIVE_UTILITY, REMAINING, clear_marks, current_marks, mark


def root_position(frame: Frame, slot: int) -> int:
    return int(frame.root.position[frame.offered[slot]])


def begin_tally(frame: Frame) -> None:
    """Mark each live candidate's root position with 1 + its slot, and zero its measures."""
    measures = frame.measures
    clear_marks(frame)
    for slot in frame.live:
        mark(frame, root_position(frame, slot), slot + 1)
        measures.support[slot] = measures.utility[slot] = measures.positive_utility[slot] = 0
        measures.remaining[slot] = measures.subtree_utility[slot] = 0
        measures.local_utility[slot] = measures.twu[slot] = 0


def tally_row(frame: Frame, positions: Int32s, utilities: Lanes, prefix: int) -> None:
    """Add the cells that follow the prefix in one row to the marked candidates' measures."""
    marks, measures = current_marks(frame), frame.measures
    support, utility_sum = measures.support, measures.utility
    subtree_utility, local_utility = measures.subtree_utility, measures.local_utility
    in_detail = frame.wanted & (POSITIVE_UTILITY | REMAINING)
    gain = 0
    for cell in range(len(positions)):
        gain += max(utilities[cell], 0) * (marks[positions[cell]] != 0)
    later = gain
    for cell in range(len(positions)):
        slot, utility = marks[positions[cell]] - 1, utilities[cell]
        if slot >= 0:
            later -= max(utility, 0)
            support[slot] += 1
            utility_sum[slot] += prefix + utility
            subtree_utility[slot] += max(prefix + utility + later, 0)
            local_utility[slot] += max(prefix + gain + min(utility, 0), 0)
            if in_detail:
                measures.positive_utility[slot] += max(prefix + utility, 0)
                measures.remaining[slot] += later
