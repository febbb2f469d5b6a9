"""Take discounts off the lines."""

import numpy as np

from hui_framework.jit import Array
from hui_framework.sales.amounts import Amounts, NumberColumn
from hui_framework.sales.columns import matching
from hui_framework.sales.vocabulary import plain
from hui_framework.support.notices import notice


def share_paid(
    rates: Amounts, column: NumberColumn, name: str, source: str
) -> tuple[Amounts, Array]:
    """By row: 1 less the rate, and whether the cell is no rate from 0 to 100%."""
    is_percent = matching(column.cells, "%$")[column.rows]
    says_percent = any(word in plain(name) for word in ("percent", "pct"))
    # Under such a heading, a spreadsheet's 15% is 0.15 and an export's is 15.
    if says_percent and rates.as_floats()[~is_percent].max(initial=0) > 1:
        is_percent = np.ones_like(is_percent)
    if is_percent.any():
        rates = rates.times(Amounts(np.where(is_percent, 1, 100), 2), source)
    is_bad = (rates.as_floats() < 0) | (rates.as_floats() > 1)
    return Amounts.whole(np.ones(len(is_bad))).minus(rates, source), is_bad


def as_deductions(discounts: Amounts, takings: Amounts, source: str) -> Amounts:
    """Tills such as Square's write a discount as an amount below zero."""
    on_sales = discounts.as_floats()[takings.as_floats() > 0]
    if on_sales.min(initial=0) < 0 and on_sales.max(initial=0) == 0:
        notice(f"{source}: every discount is written below zero, so its size is taken off.")
        return Amounts.whole(np.zeros(1)).minus(discounts, source)
    return discounts
