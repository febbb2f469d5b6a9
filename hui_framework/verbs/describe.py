"""`hui.describe`: what a data set is like, and which thresholds suit it."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from hui_framework.data.database import in_own_units
from hui_framework.data.query import Query
from hui_framework.errors import count_of
from hui_framework.runs.advice import best_itemsets
from hui_framework.runs.budget import Budget
from hui_framework.runs.reading import Data, read
from hui_framework.support.parallel import thread_count
from hui_framework.support.shown_text import printable_lines

DEFAULT_SECONDS = 5.0
_SIZES = (10, 100, 1000)
_BASKETS_SHOWN = 3


@dataclass(frozen=True, repr=False)
class Description:
    source: str
    transactions: int
    items: int
    occurrences: int
    gains: int | Decimal
    losses: int | Decimal
    zeros: int  # occurrences
    items_with_only_losses: int
    items_with_both_signs: int
    longest: list[tuple[str, int, int | Decimal]]  # a transaction's name, length and gains
    thresholds: dict[int, int | Decimal]  # by about how many itemsets each yields
    out_of_time: bool

    def __repr__(self) -> str:
        mean = self.occurrences / self.transactions
        lines = [
            f"{self.source}: {count_of(self.transactions, 'transaction')}, "
            f"{count_of(self.items, 'item')}",
            f"Mean length {mean:.1f}, density {mean / self.items:.2%}",
            f"Gains {self.gains:,}, losses {self.losses:,}; {count_of(self.zeros, 'zero')}",
            f"Items that only lose: {self.items_with_only_losses:,}; "
            f"with both signs: {self.items_with_both_signs:,}",
            "",
            "Longest transactions:",
            *(
                f"  {name}: {count_of(length, 'item')}, gains {gains:,}"
                for name, length, gains in self.longest
            ),
            "",
            "Thresholds:" if self.gains else "No itemset has a utility above zero.",
            *(
                f"  --min-utility {threshold} gives about {count_of(count, 'itemset')}"
                for count, threshold in self.thresholds.items()
            ),
            *["  Out of time for larger results: raise --time-limit."] * self.out_of_time,
        ]
        return printable_lines("\n".join(lines))


def describe(
    data: Data, *, time_limit: float = DEFAULT_SECONDS, threads: int | None = None, **table: Any
) -> Description:
    """Give the data's statistics, and the thresholds for about 10, 100 and 1,000 itemsets.

    Args:
        data: Paths, a data frame, a `Database`, or a list of `{item: utility}` dicts.
        time_limit: The most seconds to spend on finding the thresholds.
        threads: How many threads to use. By default it is one for each core.
        **table: The options of `hui.read`, for a sales table.
    """
    Budget(time_limit)  # refuse a bad one before reading
    database, thresholds, out_of_time = read(data, threads=threads, **table), {}, False
    budget, places, utilities = Budget(time_limit), database.places, database.utilities
    for size in _SIZES:
        best = best_itemsets(database, Query(top=size), thread_count(threads), budget)
        out_of_time = best is None
        if best:
            thresholds[len(best)] = in_own_units(int(best.utilities[-1]), places)
        if best is None or len(best) < size:
            break
    gain, lose = np.zeros((2, database.item_count), bool)
    gain[database.items[utilities > 0]] = lose[database.items[utilities < 0]] = True
    lengths, starts = np.diff(database.starts), database.starts
    longest = [
        (
            database.transaction_name(row),
            int(lengths[row]),
            in_own_units(int(utilities[starts[row] : starts[row + 1]].clip(0).sum()), places),
        )
        for row in np.argsort(-lengths, kind="stable")[:_BASKETS_SHOWN].tolist()
    ]
    return Description(
        source=database.source,
        transactions=len(database),
        items=database.item_count,
        occurrences=len(utilities),
        gains=in_own_units(database.gains, places),
        losses=in_own_units(database.losses, places),
        zeros=int((utilities == 0).sum()),
        items_with_only_losses=int((lose & ~gain).sum()),
        items_with_both_signs=int((lose & gain).sum()),
        longest=longest,
        thresholds=thresholds,
        out_of_time=out_of_time,
    )
