"""Utility against the takings of the periods in which an itemset was on sale."""

import numpy as np

from hui_framework import Database, Frame, InputError, Node, Record, borrow, measure, pruning
from hui_framework.jit import Array, Int32s, Int64s
from hui_framework.jit.primitives import prefetch
from hui_framework.kit import clear_marks, mark, prefix_transactions

_MOST_PERIODS = 400  # with more, a sum for each candidate and period costs more than it saves
_ROWS_EACH = 100  # the most transactions that are worth reading for each candidate of one item


class Periods(Record):
    of_transaction: Int32s  # numbered from 0
    gains: Int64s  # by period
    starts: Int64s  # these three are the database's
    items: Int32s
    utilities: Int64s


def periods(data: Database) -> Periods:
    if "period" not in data.columns:
        raise InputError(
            f"on-shelf-share needs a period for each transaction, and {data.source} has none. Give "
            "it as a fourth field on every line of an SPMF file, or name a table's column with "
            "--period."
        )
    numbers = data.columns["period"]
    if numbers.dtype.kind == "i" and 0 <= numbers.min() <= numbers.max() <= len(numbers):
        numbers = (np.cumsum(np.bincount(numbers) > 0) - 1)[numbers]  # as below, with no sort
    else:
        numbers = np.unique(numbers, return_inverse=True)[1]
    gains = np.zeros(numbers.max() + 1, np.int64)
    np.add.at(gains, numbers, data.transaction_gains())
    return Periods(
        of_transaction=numbers.astype(np.int32),
        gains=gains,
        starts=data.starts,
        items=data.items,
        utilities=data.utilities,
    )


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


@pruning(
    of=on_shelf_share,
    scope="item",
    moment="frame",
    reads=["transactions"],
    signs="any",
    prepare=periods,
    checked=False,
)
def best_period(frame: Frame, periods: Periods) -> None:
    """A share over several periods is at most that in the best one, so bound each on its own."""
    live, count, starts = frame.live, len(periods.gains), periods.starts
    # Single items have the most rows to read, and their candidates are the least often ruled out.
    is_too_early = frame.depth == 0 or (frame.depth == 1 and frame.support > _ROWS_EACH * len(live))
    if is_too_early or frame.round or count > _MOST_PERIODS:
        return
    transactions, places = prefix_transactions(frame), clear_marks(frame)
    for index, slot in enumerate(live):
        mark(frame, frame.offered[slot], index + 1)
    for item in frame.prefix:
        mark(frame, item, len(live) + 1)
    sums = borrow(frame, (len(live) + 2) * count, np.int64)
    sums[:], last = 0, len(transactions) - 1
    for index, transaction in enumerate(transactions):
        # The rows lie far apart, so fetch where one starts, and then its cells, some turns early.
        prefetch(starts, transactions[min(index + 8, last)])
        prefetch(periods.of_transaction, transactions[min(index + 8, last)])
        ahead = starts[transactions[min(index + 4, last)]]
        prefetch(periods.items, ahead)
        prefetch(periods.utilities, ahead)
        period, reach = periods.of_transaction[transaction], 0
        for cell in range(starts[transaction], starts[transaction + 1]):
            reach += max(periods.utilities[cell], 0) * (places[periods.items[cell]] > 0)
        for item in periods.items[starts[transaction] : starts[transaction + 1]]:
            sums[places[item] * count + period] += reach
    kept, level = 0, frame.level
    for index in range(len(live)):
        is_open = False
        for period in range(count):
            is_open |= sums[(index + 1) * count + period] >= level * periods.gains[period]
        live[kept] = live[index]
        kept += is_open
    frame.live = live[:kept]


ALL = on_shelf_share, best_period
