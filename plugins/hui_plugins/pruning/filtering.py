"""d2HUP's recursive filtering of irrelevant items."""

from hui_framework import Frame, pruning


@pruning(moment="remeasure", signs="any", checked=False)
def irrelevant_items(frame: Frame, rounds: int = 0) -> bool:
    """Once items are dropped, measure again without them (d2HUP, Corollary 3).

    `rounds` caps the repeats; 0 goes on until no more items drop.
    """
    return rounds == 0 or frame.round < rounds
