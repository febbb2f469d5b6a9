"""`hui.leaders`: every item that loses money, and whether it pays for itself."""

from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa

from hui_framework.data.by_item import ByItem
from hui_framework.data.uplift import Peers
from hui_framework.errors import count_of
from hui_framework.io.arrow import amounts
from hui_framework.io.captions import Caption, settings_of
from hui_framework.runs.reading import Data
from hui_framework.runs.table import Table
from hui_framework.verbs.shop.common import NOT_WHY, named, read_orders

_READING = (
    "The uplift is what the rest of the item's orders earns beyond orders of like size without it, "
    "and the item pays if the whole 95% interval, from low to high, is above its loss."
)
_IF_REVENUE = " If the amounts are revenue, give --cost or --profits to see profit."


def leaders(data: Data, *, threads: int | None = None, **table: Any) -> Table:
    """List the items that lose money, the largest loss first, each with a verdict.

    Args:
        data: Paths, a data frame, a `Database`, or a list of `{item: utility}` dicts.
        threads: How many threads to use. By default it is one for each core.
        **table: The options of `hui.read`, for a sales table.
    """
    orders = read_orders(data, threads, table)
    by_item, peers = ByItem(orders), Peers(orders)
    totals = by_item.totals()
    items = np.argsort(totals, kind="stable")[: np.count_nonzero(totals < 0)]
    uplifts = [peers.uplift(by_item.rows(item), by_item.utilities(item)) for item in items]
    values, margins = (
        np.array([getattr(one, key) for one in uplifts], float) for key in ("value", "margin")
    )
    verdicts = [
        one.verdict(-total) for one, total in zip(uplifts, totals[items].tolist(), strict=True)
    ]
    columns = {
        **named(orders, "item", items),
        "loss": amounts(-totals[items], orders.places),
        "orders": np.diff(by_item.first)[items],
        "uplift": amounts(values, orders.places),
        "low": amounts(values - margins, orders.places),
        "high": amounts(values + margins, orders.places),
        "verdict": pa.array(verdicts, pa.string()),
    }
    is_profit = orders.about.get("Amounts", "").startswith("profit")
    none = "No item loses money." + _IF_REVENUE * (not is_profit)
    tally = [
        f'The verdict is "{verdict}" for {count_of(count, "item")}.'
        for verdict, count in Counter(verdicts).most_common()
    ]
    caption = Caption(
        f"{count_of(len(items), 'item')} that lose{'s' * (len(items) == 1)} money",
        _READING,
        [" ".join(tally), NOT_WHY] if verdicts else [none],
        settings_of(orders, {}),
        chart=["uplift", "low", "high", "loss"],
        estimates=["uplift", "low", "high"],
    )
    return Table(columns, caption)
