"""Utility against the takings of the periods in which an itemset was on sale."""

from typing import NamedTuple

import numpy as np

from hui_framework import Database, InputError, Node, measure
from hui_framework.jit import Array


class Periods(NamedTuple):
    of_transaction: Array  # numbered from 0
    gains: Array  # by period


def periods(data: Database) -> Periods:
    if "period" not in data.columns:
        raise InputError(
            f"on-shelf-share needs a period for each transaction, and {data.source} has none. Give "
            "it as a fourth field on every line of an SPMF file, or name a table's column with "
            "--period."
        )
    numbers = np.unique(data.columns["period"], return_inverse=True)[1].astype(np.int32)
    gains = np.zeros(numbers.max() + 1, np.int64)
    np.add.at(gains, numbers, data.transaction_gains())
    return Periods(numbers, gains)


def _in_the_poorest_period(share: float, lengths: Array, periods: Periods) -> float:
    """An itemset that earns anything has sold in a period with gains."""
    return float(share * periods.gains[periods.gains > 0].min(initial=periods.gains.max()))


@measure(utility_needed=_in_the_poorest_period, values=(0, 1), prepare=periods, checked=False)
def on_shelf_share(node: Node, periods: Periods) -> tuple[int, int]:
    """The utility, as a share of the gains of all the periods in which the itemset sold."""
    seen, gains, count = node.scratch, 0, 0
    seen[: len(periods.gains) // 64 + 1] = 0
    for transaction in node.transactions:
        period = periods.of_transaction[transaction]
        if not seen[period >> 6] >> (period & 63) & 1:
            seen[period >> 6] |= 1 << (period & 63)
            gains, count = gains + periods.gains[period], count + 1
            if count == len(periods.gains):
                break
    return node.utility, max(gains, 1)


ALL = (on_shelf_share,)
