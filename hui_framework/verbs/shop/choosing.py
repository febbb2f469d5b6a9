"""Search for the bundles of the highest surplus, and pass over those that repeat others."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from hui_framework.data.by_item import ByItem
from hui_framework.data.chance import ChanceTest
from hui_framework.data.database import Database
from hui_framework.data.values import as_floats
from hui_framework.jit import Array
from hui_framework.runs.result import Result
from hui_framework.verbs.mine import mine

# Bundles are short and sell often, so the rules for long or rare itemsets would only cost time.
_SEARCH = {"extends": "fold", "pruning": ["irrelevant-items"]}
_STEP = 0.6  # from one threshold to the next
_MOST_WORK = 3_000_000  # splits judged in one step, past which the next could take minutes


@dataclass(frozen=True)
class Bundle:
    items: list[int]
    lift: float
    surplus: float
    rows: Array  # its orders
    utilities: Array  # in each of them

    def customers(self, data: Database) -> int:
        """Orders with no known customer count for none."""
        return int((np.unique(data.columns["customer"][self.rows]) >= 0).sum())


@dataclass(frozen=True)
class Wanted:
    top: int
    max_length: int
    max_repeats: int
    min_customers: int
    min_support: int
    min_lift: float
    significance: float
    min_surplus: int
    may_stop_early: bool
    exclude: list[str]
    threads: int | None


def choose(data: Database, wanted: Wanted) -> tuple[list[Bundle], int]:
    """The bundles, and the surplus down to which the search was complete.

    A surplus is at most its utility, so each step finds all the bundles above its threshold.
    """
    data, chosen, uses = replace(data, places=0), list[Bundle](), Counter[int]()
    by_item, test = ByItem(data), ChanceTest(data.item_count, wanted.significance)
    least = test.least_support(len(data), range(2, wanted.max_length + 1))
    totals = np.sort(by_item.totals())[::-1]
    threshold = max(int(totals[min(wanted.top, len(totals)) // 2]), wanted.min_surplus)
    while True:
        used_up = [data.labels[item] for item in uses if uses[item] >= wanted.max_repeats]
        found = mine(
            data,
            min_utility=threshold,
            at_least={"surplus": threshold, "lift": wanted.min_lift},
            min_support=max(least, wanted.min_support, wanted.min_customers),
            min_length=2,
            max_length=wanted.max_length,
            exclude=[*wanted.exclude, *used_up],
            algorithm=_SEARCH,
            advice=False,
            threads=wanted.threads,
        )
        for items, lift, surplus in _past_chance(found, test):
            is_new = all(items != one.items for one in chosen)
            if is_new and all(uses[item] < wanted.max_repeats for item in items):
                bundle = Bundle(items, lift, surplus, *by_item.together(items))
                if not wanted.min_customers or bundle.customers(data) >= wanted.min_customers:
                    chosen.append(bundle)
                    uses.update(items)
            if len(chosen) == wanted.top:
                return chosen, threshold
        work = found.stats["counters"].get("splits judged", 0)
        if threshold == wanted.min_surplus or (wanted.may_stop_early and work > _MOST_WORK):
            return chosen, threshold
        # While a step costs little more than setting up its search, take two at once.
        step = _STEP if work > min(len(data.items), _MOST_WORK / 20) else _STEP**2
        threshold = max(int(threshold * step), wanted.min_surplus)


def _past_chance(found: Result, test: ChanceTest) -> Iterator[tuple[list[int], float, float]]:
    """The highest surplus first."""
    columns = found.columns
    surplus, lift = (as_floats(columns.values[:, column]) for column in range(2))
    rows = np.flatnonzero(
        test.passes(columns.supports, columns.supports / lift, np.diff(columns.starts))
    )
    for row in rows[np.argsort(-surplus[rows], kind="stable")].tolist():
        items = columns.items[columns.starts[row] : columns.starts[row + 1]]
        yield items.tolist(), float(lift[row]), float(surplus[row])
