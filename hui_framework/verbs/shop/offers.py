"""`hui.offers`: for every product, what to offer with it, and what that is worth."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from hui_framework.compose.config import load_algorithm
from hui_framework.data.by_item import ByItem
from hui_framework.data.chance import ChanceTest, chance_of, classes_of
from hui_framework.data.database import Database
from hui_framework.data.itemsets import Itemsets
from hui_framework.data.lookup import as_labels, items_named
from hui_framework.data.query import DEFAULT_TOP, AskedMeasure, Query
from hui_framework.data.values import as_floats
from hui_framework.engine.answering import Answering, local_runs
from hui_framework.engine.program import Program
from hui_framework.errors import count_of
from hui_framework.io.arrow import amounts
from hui_framework.io.captions import Caption, settings_of
from hui_framework.jit import Array
from hui_framework.runs.reading import Data
from hui_framework.runs.table import Table
from hui_framework.support.arguments import whole_number
from hui_framework.support.parallel import thread_count
from hui_framework.verbs.shop.common import (
    DEFAULT_LIFT,
    DEFAULT_SIGNIFICANCE,
    NOT_WHY,
    named,
    read_orders,
    require_tests,
)
from hui_framework.verbs.shop.later import days_in, with_later_items

# Pairs need no bound, and first purchases must come before later ones.
_PAIRS = {"extends": "efim", "order": "lexical", "bounds": []}
_MORE_PLACES = 2  # a value for one order is far smaller than a sum
_PAIRS_AT_ONCE = 1 << 16
_READING = (
    "The confidence is the share of the item's {whole} that {verb} the offer{when}, and the lift "
    "is how many times as often as by chance that is. The value is what the excess earns for each "
    "of the item's {whole}, and the last column counts those without the offer. The items with "
    "the most {whole} come first."
)


def offers(
    data: Data,
    *,
    per_item: int = 3,
    later: str | int | None = None,
    min_lift: float = DEFAULT_LIFT,
    significance: float = DEFAULT_SIGNIFICANCE,
    exclude: Any = (),
    threads: int | None = None,
    **table: Any,
) -> Table:
    """Find, for every product, the others that its buyers take beyond chance.

    Args:
        data: Paths, a data frame, a `Database`, or a list of `{item: utility}` dicts.
        per_item: How many offers to give for each product, at most.
        later: A time such as "30d". The offers are then what a product's buyers come back for
            within it. It needs the columns `customer` and `date`.
        min_lift: How many times as often as by chance a pair must sell, at least.
        significance: The risk of any false pair. 1 turns that test off.
        exclude: The item, or the items, to leave out.
        threads: How many threads to use. By default it is one for each core.
        **table: The options of `hui.read`, for a sales table.
    """
    require_tests(min_lift, significance)
    per_item, days = whole_number(per_item, "--per-item"), None if later is None else days_in(later)
    whole = read_orders(data, threads, table)
    count, banned = whole.item_count, items_named(whole, as_labels(exclude), "--exclude")
    orders = whole if days is None else with_later_items(whole, days)
    query = Query(min_length=2, max_length=2, exclude=banned)
    if days is not None:
        sides = tuple(range(count)), tuple(range(count, 2 * count))
        query = replace(
            query, include_any=sides, exclude=(*banned, *(count + one for one in banned))
        )
    pairs, supports, lifts = _pairs(orders, query, min_lift, significance, thread_count(threads))
    if days is None:
        pairs, supports, lifts = (
            np.concatenate([pairs, pairs[:, ::-1]]),
            np.tile(supports, 2),
            np.tile(lifts, 2),
        )
    items, others = pairs.T.copy()
    held = orders.supports()[items]
    values = _excess(orders, items, others) / held
    rows = _best(items, others % count, values, per_item, held)
    columns = {
        **named(whole, "item", items[rows]),
        **named(whole, "offer", others[rows] % count),
        "confidence": supports[rows] / held[rows],
        "lift": lifts[rows],
        "value": amounts(values[rows] * 10**_MORE_PLACES, whole.places + _MORE_PLACES),
        "orders_without": held[rows] - supports[rows],
    }
    served = len(np.unique(items[rows]))
    words = {"whole": "orders", "verb": "hold", "when": " too"}
    if days is not None:
        words = {"whole": "buyers", "verb": "come back for", "when": f" within {days} days"}
    asked = {"later": later, "per_item": per_item, "exclude": exclude, "min_lift": min_lift}
    side = "with" if days is None else "after"
    others_left = f"{count - served:,} of the {count_of(count, 'product')}"
    caption = Caption(
        f"{count_of(len(rows), 'offer')} for {count_of(served, 'product')}",
        _READING.format(**words),
        [f"For {others_left}, nothing sells {side} them beyond chance."] * (served < count)
        + _on_one_offer(whole, others[rows] % count, values[rows])
        + [NOT_WHY] * bool(served),
        settings_of(whole, asked | {"significance": significance}),
        chart=["value"],
        shares=["confidence"],
        estimates=["value"],
    )
    return Table(columns, caption)


def _on_one_offer(data: Database, offered: Array, values: Array) -> list[str]:
    """Postage and fees go with many products, and are nothing to offer."""
    counts = np.bincount(offered[np.argsort(-values, kind="stable")[:DEFAULT_TOP]], minlength=1)
    if counts.max() <= DEFAULT_TOP // 2:
        return []
    return [
        f"{data.labels[int(counts.argmax())]} is the offer in {counts.max()} of the most valuable "
        "rows. If it is a charge, such as postage, leave it out with --exclude."
    ]


def _pairs(
    data: Database, query: Query, min_lift: float, significance: float, threads: int
) -> tuple[Array, Array, Array]:
    """Those beyond chance, with their supports and lifts, whatever they earn together."""
    test = ChanceTest(data.item_count, significance)
    counted = replace(data, utilities=np.ones_like(data.utilities), gains=len(data.items), losses=0)
    lift = AskedMeasure("lift", least=Fraction(str(min_lift)))
    query = replace(query, min_support=test.least_support(len(data), range(2, 3)), measures=(lift,))
    kept, program = [], Program(load_algorithm(_PAIRS))

    def take(found: Itemsets) -> None:
        lifts = as_floats(found.values[:, 0])
        is_past = test.passes(found.supports, found.supports / lifts, np.diff(found.starts))
        kept.append((found.items.reshape(-1, 2)[is_past], found.supports[is_past], lifts[is_past]))

    take(
        Answering(local_runs(program, counted, query, threads), query, threads, None, take).answer()
    )
    pairs, supports, lifts = map(np.concatenate, zip(*kept, strict=True))
    return pairs, supports, lifts


def _excess(data: Database, items: Array, others: Array) -> Array:
    """The other item's utility in the item's orders, less what their sizes would give."""
    chance, classes = chance_of(data), classes_of(data)
    cells = data.items.astype(np.int64) * len(chance.shares) + classes.repeat(np.diff(data.starts))
    means = (
        np.bincount(cells, data.utilities, len(chance.supports)).reshape(data.item_count, -1)
        * chance.shares
    )
    counts, excess = (
        chance.supports.reshape(means.shape),
        ByItem(data).beside(items, others).astype(float),
    )
    for first in range(0, len(items), _PAIRS_AT_ONCE):
        some = slice(first, first + _PAIRS_AT_ONCE)
        excess[some] -= np.einsum("ij,ij->i", counts[items[some]], means[others[some]])
    return excess


def _best(items: Array, offered: Array, values: Array, per_item: int, held: Array) -> Array:
    """Each item's best rows. The items with the most orders come first."""
    rows = np.flatnonzero((values > 0) & (items != offered))
    rows = rows[np.lexsort((offered[rows], -values[rows], items[rows], -held[rows]))]
    firsts = np.flatnonzero(np.diff(items[rows], prepend=-1))
    places = np.arange(len(rows)) - firsts.repeat(np.diff(firsts, append=len(rows)))
    best: Array = rows[places < per_item]
    return best
