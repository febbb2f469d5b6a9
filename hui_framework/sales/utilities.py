"""What each order line earns."""

import numpy as np

from hui_framework.sales.amounts import Amounts
from hui_framework.sales.discounts import as_deductions
from hui_framework.sales.order_lines import OrderLines
from hui_framework.sales.profits import Profits


def utilities_of(lines: OrderLines, profits: Profits | None) -> Amounts:
    """quantity x (price x the share paid - cost) - discount, with the parts that are given."""
    numbers, source = lines.numbers, lines.source
    if not profits and not numbers.keys() & {"utility", "price"}:  # --count
        return numbers.get("quantity") or Amounts.whole(np.ones(len(lines.texts["item"].rows)))
    amounts = profits.of(lines.texts["item"], source) if profits else None
    amounts = takings = amounts or numbers.get("utility") or numbers["price"]
    if "discount_rate" in numbers:
        amounts = amounts.times(numbers["discount_rate"], source)
    if "cost" in numbers:
        amounts = amounts.minus(numbers["cost"], source)
    if "quantity" in numbers:
        amounts, takings = numbers["quantity"].times(amounts, source), numbers["quantity"]
    if "discount" in numbers:
        amounts = amounts.minus(as_deductions(numbers["discount"], takings, source), source)
    return amounts
