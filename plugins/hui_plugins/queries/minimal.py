"""Itemsets with no subset in the result."""

import numpy as np

from hui_framework import Frame, pruning
from hui_framework.kit import Choosing, Itemsets, containing_rows, report_itemset, set_item


@pruning(
    essential=False,
    scope="item",
    moment="frame",
    when=lambda query: query.minimal,
    monotone=True,
    signs="any",
    checked=False,
)
def above_a_result(frame: Frame) -> None:
    """--minimal: report each candidate that is a result, and drop it, with all that holds it."""
    live, measures, threshold, kept = frame.live, frame.measures, frame.threshold, 0
    for slot in live:
        is_result = measures.utility[slot] >= threshold and frame.round == 0
        if is_result:
            set_item(frame, frame.depth, frame.offered[slot])
            is_result = report_itemset(
                frame, frame.depth + 1, measures.utility[slot], measures.support[slot]
            )
        live[kept] = slot
        kept += not is_result
    frame.live = live[:kept]


@pruning(moment="result", when=lambda query: query.minimal, signs="any")
def minimal(choosing: Choosing) -> Itemsets:
    """--minimal: take out those whose subset was found in another branch."""
    found = choosing.itemsets.taken(np.argsort(np.diff(choosing.itemsets.starts)))
    holds_another = containing_rows(found.starts, found.items, choosing.threads, choosing.on_tick)
    return found.taken(np.flatnonzero(~holds_another))


ALL = above_a_result, minimal
