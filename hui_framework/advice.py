"""Tell the user what to try when a result is empty, too large, or mostly noise."""

import time
from dataclasses import replace

import numpy as np

from hui_framework.answering import Answering, Progress
from hui_framework.config import load_algorithm
from hui_framework.database import Database, in_own_units
from hui_framework.engine.program import Program
from hui_framework.errors import TimeLimitError, count_of
from hui_framework.itemsets import Itemsets
from hui_framework.jit.kernels import compiler
from hui_framework.query import UNLIMITED, Goal

_PATIENCE = 2.0  # seconds spent looking for the best utility
_LONG_BASKET = 15  # items: its subsets alone are tens of thousands
_FEWEST_FOR_NOISE = 10


class Deadline:
    """Call it to raise once the time is up. Compiling does not count."""

    def __init__(self, seconds: float | None) -> None:
        self._seconds, self._started = seconds, time.monotonic() - compiler.seconds

    def __call__(self, _: Progress | None = None) -> None:
        if self._seconds and time.monotonic() - compiler.seconds - self._started > self._seconds:
            raise TimeLimitError(f"Stopped at the time limit of {self._seconds:g} seconds.")


def best_itemsets(
    database: Database, goal: Goal, threads: int, deadline: Deadline
) -> Itemsets | None:
    """By the default algorithm, or None if the time runs out."""
    try:
        deadline()
        return Answering(
            Program(load_algorithm()), database, goal, threads, on_progress=deadline
        ).answer()
    except TimeLimitError:
        return None


def on_empty(database: Database, goal: Goal, threads: int) -> str:
    relaxed = replace(goal, threshold=1, top=1, closed=False, maximal=False)
    within = "" if relaxed == Goal(top=1) else " within the constraints"
    best = best_itemsets(database, relaxed, threads, Deadline(_PATIENCE))
    if best is None:
        return "No itemset was found. Lower --min-utility, or ask for --top 20."
    if not len(best):
        return f"No itemset{within} has a utility above zero."
    utility = in_own_units(int(best.utilities[0]), database.places)
    if best.utilities[0] >= goal.threshold:
        return (
            f"The algorithm found nothing, but an itemset has utility {utility}. A rule dropped it."
        )
    return (
        f"No itemset reaches the threshold. The best utility{within} is {utility}: lower "
        "--min-utility, or ask for --top 20."
    )


def on_too_many(database: Database, goal: Goal, streams: bool) -> str:
    """The likely cause, and the options that would help."""
    lengths = np.diff(database.starts)
    gains = database.row_sums(np.maximum(database.utilities, 0))
    rich = np.flatnonzero((gains >= goal.threshold) & (lengths >= _LONG_BASKET))
    cause = ""
    if len(rich) and goal.min_support == 1 and not goal.top:
        longest = rich[lengths[rich].argmax()]
        cause = (
            f" The cause is likely {count_of(len(rich), 'long transaction')} rich enough to reach "
            "the threshold alone, in a flood of subsets: transaction "
            f"{database.transaction_name(longest)} has {lengths[longest]:,} items."
        )
    options = {
        "a lower --top" if goal.top else "--top 20": True,
        "a higher --min-utility": True,
        "--closed": not goal.is_condensed,
        "--max-length 3": goal.max_length == UNLIMITED,
        "--min-support 2": goal.min_support == 1,
    }
    helpful = ", ".join(option for option, applies in options.items() if applies)
    everything = "raise --max-results" + " or use --stream" * (not streams and not goal.top)
    return f"{cause} Try {helpful}. To have them all, {everything}."


def on_noise(goal: Goal, count: int, single_orders: int) -> str:
    if count < _FEWEST_FOR_NOISE or 2 * single_orders <= count or goal.maximal:
        return ""
    return (
        f"{single_orders:,} of the {count:,} itemsets occur in one transaction only. "
        "--min-support 2 leaves those out."
    )
