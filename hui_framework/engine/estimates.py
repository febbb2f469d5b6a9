"""Ask the algorithm's guesses at the threshold of a top-K query.

A guess that is too high only costs another run, so none has to be proved.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hui_framework.compose.algorithm import Algorithm
from hui_framework.data.database import Database
from hui_framework.data.query import Query
from hui_framework.engine.program import blame
from hui_framework.engine.root import RootBuilder
from hui_framework.jit import Array
from hui_framework.jit.primitives import as_number


@dataclass(frozen=True)
class Guessing:
    """What a `@hui.threshold` function gets. Its arrays are not to be changed."""

    database: Database
    query: Query
    top: int
    totals: Mapping[str, Array]  # by item: "utility", "support", "positive_utility" and "twu"
    gains: Array  # by transaction: the sum of its positive utilities

    def kth(self, utilities: Array) -> int:
        """The K-th highest of some utilities, or 0 if there are fewer."""
        return _kth(np.ravel(utilities), self.top)

    def single_items(self) -> Array:
        """The utilities of the single items that the query allows."""
        return _single_items(self.totals, self.query)


def guess_threshold(
    algorithm: Algorithm, database: Database, query: Query, single_items: RootBuilder
) -> tuple[int, int]:
    """The highest guess, and a utility that no itemset exceeds."""
    assert query.top
    guessing = Guessing(database, query, query.top, single_items.totals, single_items.root.gain)
    guesses = [0]
    for choice in algorithm.thresholds:
        try:
            guesses.append(
                math.floor(as_number(choice.component.function(guessing, **choice.values)))
            )
        except MemoryError:
            raise
        except Exception as error:
            raise blame(choice.component, error) from error
    ceiling = int(single_items.totals["twu"].max())
    return min(max(guesses), ceiling), ceiling


def kth_single_item(totals: Mapping[str, Array], query: Query) -> int:
    return _kth(_single_items(totals, query), query.top or 1)


def _single_items(totals: Mapping[str, Array], query: Query) -> Array:
    is_allowed = totals["support"] >= query.min_support
    is_allowed[list(query.exclude)] = False
    is_allowed &= not (query.min_length > 1 or query.include or query.include_any or query.maximal)
    utilities: Array = totals["utility"][is_allowed]
    return utilities


def _kth(utilities: Array, top: int) -> int:
    return int(np.partition(utilities, -top)[-top]) if len(utilities) >= top else 0
