"""Whether an item brings in more than it loses, judged against orders of like size."""

import math
from dataclasses import dataclass

import numpy as np

from hui_framework.data.chance import size_classes
from hui_framework.data.database import Database
from hui_framework.jit import Array

PAYS, DOES_NOT_PAY, CANNOT_TELL = "pays", "does not pay", "cannot tell"
FEWEST_ORDERS = 10
_LEAST_MATCHED = 0.8  # of an item's orders


@dataclass(frozen=True)
class Uplift:
    """What the rest of an item's orders earns beyond like orders, with a 95% interval."""

    value: float
    margin: float  # infinite with too few orders to judge

    def verdict(self, loss: float) -> str:
        if self.value - self.margin > loss:
            return PAYS
        return DOES_NOT_PAY if self.value + self.margin < loss else CANNOT_TELL


class Peers:
    """All the orders, summed by class once. An item's peers are those less its own."""

    def __init__(self, data: Database) -> None:
        self.earnings, self._sizes = data.earnings(), data.sizes()
        self._classes = size_classes(self._sizes)
        self._count = int(self._classes.max()) + 1
        self._all = self._sums(np.arange(len(data)))

    def _sums(self, rows: Array) -> Array:
        lines, earned = self._sizes[rows].astype(float), self.earnings[rows].astype(float)
        terms = None, lines, earned, lines**2, lines * earned, earned**2
        return np.array([np.bincount(self._classes[rows], term, self._count) for term in terms])

    def uplift(self, rows: Array, utilities: Array) -> Uplift:
        """For the item that has these utilities in these orders."""
        peers, lines, earned, lines_squared, mixed, earned_squared = self._all - self._sums(rows)
        other_lines = self._sizes[rows] - 1
        classes, is_matched = size_classes(other_lines), peers > 1
        is_matched[0] = True  # with no other line, there is nothing to compare
        # By the line, as the orders of a class that hold any one item are among its larger ones.
        rate = earned / np.maximum(lines, 1)
        excess = (self.earnings[rows] - utilities - rate[classes] * other_lines)[
            is_matched[classes]
        ]
        value, matched = float(excess.sum()), len(excess)
        if matched < max(FEWEST_ORDERS, _LEAST_MATCHED * len(rows)):
            return Uplift(value, math.inf)
        own = np.bincount(classes, minlength=self._count) * is_matched
        squares = (earned_squared - 2 * rate * mixed + rate**2 * lines_squared).clip(0)
        spread = squares / np.maximum(peers - 1, 1)
        # Sales have long tails. A few orders may miss theirs, or rest on one, so take the wider.
        variance = max(matched * float(excess.var(ddof=1)), float(own @ spread))
        variance += float((own**2 / np.maximum(peers, 1)) @ spread)
        return Uplift(value, (1.96 + 2.7 / (matched - 1)) * math.sqrt(variance))  # near Student's t
