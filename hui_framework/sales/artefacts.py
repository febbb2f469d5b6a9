"""What other programs leave in a table that would pass for a sale: totals, errors and gaps."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow.compute as pc

from hui_framework.jit import Array
from hui_framework.sales.columns import matching
from hui_framework.sales.identifiers import WHOLE_FLOAT, TextColumn

_TOTAL = r"(?i:^(?:(?:sub|grand|order|invoice)[- ]?)?totals?:?$)"
# These can also be products, so an item of such a name must add up.
_MAYBE_TOTAL = (
    r"(?i:^(?:total|sum|summe|gesamt(?:summe)?|zwischensumme|totaal|totale|total g.n.ral|"
    r"sous-total|somme|suma|summa|razem|итого|合計|合计|小計|小计):?$)"
)
ROUNDED = r"^-?\d(?:[.,]\d+)?[eE]\+(?:[1-9]\d+|0[7-9])$"  # a long code, saved as a float
ERROR = (
    r"^(?:#(?:N/A|N/V|NV|N/D|N/B|(?:REF|VALUE|NUM|NULL|DIV/0|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY|"
    r"UNKNOWN|PYTHON|ERROR|BEZUG|WERT|ZAHL|VALEUR|NOMBRE|VALOR|¡REF|¡VALOR|¡DIV/0)!|"
    r"(?:NAME|NOM|¿NOMBRE)\?|GETTING_DATA|#{3,})|Err:5\d\d)$"
)
NO_ORDER = r"(?i:^(?:n\.?/?a\.?|null|nan|nat|none|nil|<na>|\\N|unknown|\((?:blank|null)\)|[-?]+)$)"
_ANY = "|".join(
    f"(?:{one})" for one in (_TOTAL, _MAYBE_TOTAL, ROUNDED, ERROR, NO_ORDER, WHOLE_FLOAT)
)


def has_suspects(cells: Any) -> bool:
    """One quick pass, as most tables have none."""
    are_digits = pc.all(pc.ascii_is_decimal(cells)).as_py()
    return not are_digits and bool(pc.any(pc.match_substring_regex(cells, _ANY)).as_py())


def total_rows(orders: TextColumn, items: TextColumn, amounts: Callable[[], list[Array]]) -> Array:
    is_named: Array = matching(orders.cells, f"{_TOTAL}|{_MAYBE_TOTAL}")[orders.rows]
    is_doubtful: Array = matching(items.cells, _MAYBE_TOTAL)[items.rows] & ~is_named
    is_named |= matching(items.cells, _TOTAL)[items.rows] | is_doubtful
    for values in amounts() if is_doubtful.any() else ():
        sums = np.bincount(orders.rows, values * ~is_named)
        own, of_order = values[is_doubtful], sums[orders.rows[is_doubtful]]
        if (np.isclose(own, of_order) | np.isclose(own, sums.sum())).mean() > 0.5:
            return is_named
    return is_named & ~is_doubtful
