"""Prove that no rare itemset reaches the threshold, by mining sets of transactions."""

import numpy as np

from hui_framework import Database, mine, pruning
from hui_framework.kit import Watching, select

_TURNED_SEARCH = {"extends": "fold", "pruning": ["irrelevant-items", "subset-table", "subset-sum"]}
_MOST_ROWS = 256  # in a set
_LONG_BASKET = 64  # items


@pruning(moment="beside", signs="any")
def few_rows(watching: Watching, after: float = 0.2) -> None:
    """After `after` seconds, rule out the itemsets that have more items than transactions.

    Long baskets share countless such itemsets, and have far fewer sets of baskets. So the data is
    turned on its side, and those sets are mined for what their common items gain.
    """
    data, threshold = watching.database, watching.threshold
    if data.longest < _LONG_BASKET:
        return
    gains = data.transaction_gains()
    richest = np.argsort(-gains)[:_MOST_ROWS]
    known = max(int(np.searchsorted(gains[richest].cumsum(), threshold)), watching.futile_support)
    mean_cell = max(gains[richest].sum(), 1) / max(np.diff(data.starts)[richest].sum(), 1)
    # With about as many rows as items, the two searches cost the same.
    most = min(int(0.8 * (threshold / mean_cell) ** 0.5), len(richest))
    for most_rows in sorted({most // 3, most} - set(range(known + 1))):
        if _reaches(watching, most_rows):
            return
        watching.raise_futile_support(most_rows)


def _reaches(watching: Watching, most_rows: int) -> bool:
    """Whether so many rows, or fewer, may share items that gain enough."""
    data, least_items = watching.database, 1
    while True:  # short rows cannot take part, and without them it takes yet more items
        watching.on_tick()
        data = select(data, np.flatnonzero(np.diff(data.starts) >= least_items))
        if not data.gains:
            return False
        turned = _turned(data)
        place = np.arange(len(turned.items)) - np.repeat(turned.starts[:-1], data.supports())
        best_sums = np.sort(turned.row_sums(turned.utilities * (place < most_rows)))[::-1].cumsum()
        needed = 1 + int(np.searchsorted(best_sums, watching.threshold))
        if needed <= least_items:
            break
        least_items = needed
    best = mine(
        turned,
        min_utility=watching.threshold,
        top=1,
        min_support=least_items,
        max_length=most_rows,
        algorithm=_TURNED_SEARCH,
        threads=max(watching.threads // 2, 1),
        advice=False,
        progress=lambda _: watching.on_tick(),
    )
    return len(best) > 0


def _turned(data: Database) -> Database:
    """A transaction for each item, with the rows that it was in, best first. Losses count as 0."""
    by_item = np.lexsort((-data.utilities, data.items))
    rows = np.repeat(np.arange(len(data), dtype=np.int32), np.diff(data.starts))
    return Database(
        starts=np.concatenate([[0], data.supports().cumsum()]),
        items=rows[by_item],
        utilities=data.utilities[by_item].clip(0),
        labels=[str(row) for row in range(len(data))],
        places=0,
        gains=data.gains,
        losses=0,
        source=data.source,
    )
