"""What a spreadsheet leaves in a table that would pass for a sale: totals, and rounded codes."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow.compute as pc

from hui_framework.jit import Array
from hui_framework.sales.columns import matching

_TOTAL = r"(?i)^(?:(?:sub|grand|order|invoice)[- ]?)?totals?:?$"
_BARE_TOTAL = r"(?i)^total$"
_ROUNDED = r"^\d(?:[.,]\d{1,5})?E\+[1-9]\d$"  # how Excel saves a number of 12 digits or more
_ANY = f"(?:{_TOTAL})|(?:{_ROUNDED})"


def has_suspects(cells: Any) -> bool:
    """One quick pass, as most tables have none."""
    return bool(pc.any(pc.match_substring_regex(cells, _ANY)).as_py())


def rounded_codes(cells: Any) -> Array:
    return matching(cells, _ROUNDED)


def total_rows(orders: Any, items: Any, amounts: Callable[[], list[Array]]) -> Array:
    """Of two text columns. "Total" is also a brand, so an item of that name must add up."""
    is_named: Array = matching(orders.cells, _TOTAL)[orders.rows]
    is_bare: Array = matching(items.cells, _BARE_TOTAL)[items.rows] & ~is_named
    is_named |= matching(items.cells, _TOTAL)[items.rows]
    for values in amounts() if is_bare.any() else ():
        sums = np.bincount(orders.rows, values * ~is_named)
        own, of_order = values[is_bare], sums[orders.rows[is_bare]]
        if (np.isclose(own, of_order) | np.isclose(own, sums.sum())).mean() > 0.5:
            return is_named
    return is_named & ~is_bare
