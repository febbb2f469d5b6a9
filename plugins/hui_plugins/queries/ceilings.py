"""What a subtree rule that bounds all of a frame's branches at once does with its bounds."""

from hui_framework import Frame, Int64s


def lower_ceilings(frame: Frame, bounds: Int64s) -> None:
    """`bounds` goes by position. The branches that it puts below the threshold are dropped."""
    live, measures, kept = frame.live, frame.measures, 0
    for slot in live:
        measures.ceiling[slot] = min(measures.ceiling[slot], bounds[measures.position[slot]])
        live[kept] = slot
        kept += measures.ceiling[slot] >= frame.next_threshold
    frame.live = live[:kept]
