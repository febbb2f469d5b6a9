"""Tell the user what to try when a result is empty, too large, or mostly noise."""

from dataclasses import replace

import numpy as np

from hui_framework.compose.algorithm import Algorithm
from hui_framework.compose.asking import SHAPES
from hui_framework.compose.config import load_algorithm
from hui_framework.data.database import Catalog, Database, in_own_units
from hui_framework.data.itemsets import Itemsets
from hui_framework.data.query import DEFAULT_TOP, Query
from hui_framework.data.selection import holding
from hui_framework.engine.answering import Answering, local_runs
from hui_framework.engine.measuring import MeasurePlan
from hui_framework.engine.program import Program
from hui_framework.errors import InputError, TimeLimitError, count_of
from hui_framework.runs.budget import Budget
from hui_framework.support.arguments import UNLIMITED

_PATIENCE = 2.0  # seconds spent looking for the best utility
_LONG_BASKET = 15  # items: its subsets alone are tens of thousands
_FEWEST_FOR_NOISE = 10
_CROWDED, _FEW_ORDERS, _MANY_ORDERS = 0.75, 5, 50
_FEW_ITEMSETS = 10**8  # trying this many takes seconds


def best_itemsets(
    database: Database, query: Query, threads: int, budget: Budget
) -> Itemsets | None:
    """By the default algorithm, or None if the time runs out."""
    try:
        budget()
        runs = local_runs(Program(load_algorithm()), database, query, threads)
        return Answering(runs, query, threads, on_progress=budget).answer()
    except TimeLimitError:
        return None


def on_empty(database: Catalog, query: Query, threads: int) -> str:
    if query.limits_measures or query.generators:
        return "No itemset with a utility above zero keeps to all the limits. Loosen them."
    relaxed = replace(query, threshold=1, top=1, measures=(), rank=None, is_filtered=False)
    relaxed = replace(relaxed, closed=False, maximal=False, minimal=False, skyline=False)
    within = "" if relaxed == Query(top=1) else " within the constraints"
    best = None
    if isinstance(database, Database):
        best = best_itemsets(database, relaxed, threads, Budget(_PATIENCE))
    if best is None:
        return "No itemset was found. Lower --min-utility, or ask for --top 20."
    if not len(best):
        return f"No itemset{within} has a utility above zero."
    utility = in_own_units(int(best.utilities[0]), database.places)
    if best.utilities[0] >= query.threshold:
        return (
            f"The algorithm found nothing, but an itemset has utility {utility}. A rule dropped it."
        )
    return (
        f"No itemset reaches the threshold. The best utility{within} is {utility}: lower "
        "--min-utility, or ask for --top 20."
    )


def require_a_limit(algorithm: Algorithm, query: Query, database: Catalog) -> None:
    """Refuse a query about measures that would have to try every itemset of large data."""
    is_open = query.threshold == query.min_support == 1 and query.max_length == UNLIMITED
    ranks_by_utility = query.can_rise and not query.rank
    if not (is_open and query.measures) or ranks_by_utility or query.is_condensed or query.minimal:
        return
    if MeasurePlan(algorithm, query, bool(database.losses)).prunes:
        return
    if isinstance(database, Database):
        lengths = np.diff(holding(database, query.include).starts)
        if (2.0 ** lengths.clip(max=64)).sum() <= _FEW_ITEMSETS:
            return
    names = " and ".join(
        one.name for one in query.measures if one.is_limited or one.name == query.rank
    )
    raise InputError(
        f"Nothing limits this search, as no trend or bound of {names or 'a measure'} rules "
        "itemsets out. Add --min-utility, --min-support or --max-length."
    )


def _flooding_baskets(database: Database, query: Query) -> str:
    lengths = np.diff(database.starts)
    gains = database.transaction_gains()
    rich = np.flatnonzero((gains >= query.threshold) & (lengths >= _LONG_BASKET))
    if not len(rich) or query.min_support > 1 or query.top or query.limits_measures:
        return ""
    longest = rich[lengths[rich].argmax()]
    return (
        f" The cause is likely {count_of(len(rich), 'long transaction')} rich enough to reach "
        "the threshold alone, in a flood of subsets: transaction "
        f"{database.transaction_name(longest)} has {lengths[longest]:,} items."
    )


def on_too_many(database: Catalog, query: Query, streams: bool) -> str:
    """The likely cause, and the options that would help."""
    cause = _flooding_baskets(database, query) if isinstance(database, Database) else ""
    options = {
        "a lower --top" if query.top else "--top 20": True,
        "a higher --min-utility": True,
        "--closed": not any(getattr(query, shape) for shape in SHAPES),
        "--max-length 3": query.max_length == UNLIMITED,
        "--min-support 2": query.min_support == 1,
    }
    helpful = ", ".join(option for option, applies in options.items() if applies)
    everything = "raise --max-results" + " or use --stream" * (not streams and not query.top)
    return f"{cause} Try {helpful}. To have them all, {everything}."


def on_noise(query: Query, count: int, single_orders: int) -> str:
    if count < _FEWEST_FOR_NOISE or 2 * single_orders <= count or query.maximal:
        return ""
    return (
        f"{single_orders:,} of the {count:,} itemsets occur in one transaction only. "
        "--min-support 2 leaves those out. `hui bundles` finds what sells together beyond chance."
    )


def on_crowding(database: Catalog, query: Query, itemsets: Itemsets) -> str:
    """Whether one item or a few orders fill the first rows of a shop's result."""
    is_for_reading = query.top or getattr(database, "transaction_ids", None) is not None
    is_chosen = query.include or query.include_any or query.rank
    if len(itemsets) < _FEWEST_FOR_NOISE or is_chosen or not is_for_reading:
        return ""
    first = itemsets.first(DEFAULT_TOP)
    items, counts = np.unique(first.items, return_counts=True)
    if counts.max() >= _CROWDED * len(first):
        name = database.labels[items[counts.argmax()]]
        cause = f"{name!r} is in {counts.max()} of the first {len(first)} rows."
    elif (rare := int((first.supports <= _FEW_ORDERS).sum())) >= _CROWDED * len(first):
        cause = f"{rare} of the first {len(first)} rows rest on at most {_FEW_ORDERS} orders each."
    else:
        return ""
    is_large = len(database) >= _MANY_ORDERS
    return f"{cause} `hui bundles` finds what sells together beyond chance." * is_large
