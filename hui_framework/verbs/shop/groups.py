"""--per: set bundles side by side for each month, quarter or other group of orders."""

import math
from dataclasses import dataclass

import numpy as np

from hui_framework.data.database import Database
from hui_framework.errors import InputError
from hui_framework.jit import Array
from hui_framework.verbs.shop.common import column_of

SEASONS = {"month": 1, "quarter": 3}  # months in each
_MOST_GROUPS = 200
_UNEVEN = 0.2  # of a bundle's orders, that would have to move for it to sell alike everywhere
_ONE_IN_A_THOUSAND = 3.09  # standard deviations


@dataclass(frozen=True)
class Groups:
    names: list[str]
    of_order: Array
    sizes: Array
    uneven: str  # what a bundle is called that sells mostly in a few of them

    def per_thousand(self, rows: Array, utilities: Array) -> Array:
        values: Array = (
            1000 * np.bincount(self.of_order[rows], utilities, len(self.sizes)) / self.sizes
        )
        return values

    def pattern(self, rows: Array) -> str:
        """By its orders, not its money, so that one large order makes no season."""
        counts = np.bincount(self.of_order[rows], minlength=len(self.sizes))
        expected, freedom = len(rows) * self.sizes / self.sizes.sum(), max(len(self.sizes) - 1, 1)
        if np.abs(counts - expected).sum() / 2 < _UNEVEN * len(rows):
            return "steady"
        deviance = 2 * float(counts @ np.log(np.maximum(counts, 1) / expected))
        spread = 2 / (9 * freedom)  # Wilson and Hilferty's form of the chi-square distribution
        limit = freedom * (1 - spread + _ONE_IN_A_THOUSAND * math.sqrt(spread)) ** 3
        return self.uneven if deviance > limit else "cannot tell"


def groups_of(data: Database, per: str) -> Groups:
    if months := SEASONS.get(per):
        days = column_of(data, "date", f"--per {per}").astype("datetime64[D]")
        numbers = days.astype("datetime64[M]").astype(np.int64) // months * months
    else:
        numbers = column_of(data, "period", "--per")
    distinct, of_order, sizes = np.unique(numbers, return_inverse=True, return_counts=True)
    if not 2 <= len(distinct) <= _MOST_GROUPS:
        raise InputError(
            f"--per compares 2 to {_MOST_GROUPS} groups, and {per!r} gives {len(distinct):,}."
        )

    def name(number: int) -> str:
        if not months:
            return data.period_names.get(number, str(number))
        year, month = 1970 + number // 12, number % 12
        return f"{year}-{month + 1:02}" if months == 1 else f"{year}-Q{month // 3 + 1}"

    return Groups(
        list(map(name, distinct.tolist())), of_order, sizes, "seasonal" if months else "local"
    )
