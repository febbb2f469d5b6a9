"""`hui.explain`: what each item adds to a bundle, and whether a loss leader pays for itself."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from hui_framework.data.by_item import ByItem
from hui_framework.data.chance import LONGEST_JUDGED, classes_of, expected_in, poisson_tail
from hui_framework.data.database import Database, in_own_units
from hui_framework.data.lookup import as_labels, items_named
from hui_framework.data.selection import select
from hui_framework.data.uplift import DOES_NOT_PAY, PAYS, Peers
from hui_framework.errors import InputError, count_of
from hui_framework.io.captions import Caption, settings_of
from hui_framework.io.text_tables import format_table
from hui_framework.jit import Array
from hui_framework.runs.reading import Data
from hui_framework.support.shown_text import printable_lines
from hui_framework.verbs.judged import read_to_judge
lazy from hui_framework.io.arrow import amounts
lazy from hui_framework.runs.table import Table

Money = int | Decimal
_ORDERS_SHOWN = 10


class Contribution(NamedTuple):
    item: str
    in_bundle: Money  # its own utility over the bundle's orders
    overall: Money  # and over all its orders
    orders: int
    bundle_without: Money  # the utility of the other items, over all the orders that hold them
    # What the rest of all its orders earns beyond orders of like size that lack it.
    brings_in: Money
    low: Money | None  # the 95% interval of that, or None with too few orders
    high: Money | None
    verdict: str | None  # if it loses money: "pays", "does not pay" or "cannot tell"


class Order(NamedTuple):
    transaction: str
    utility: Money  # of the bundle
    whole: Money  # of the order


@dataclass(frozen=True, repr=False)
class Explanation:
    items: list[Contribution]
    utility: Money
    support: int
    transactions: int
    expected_support: float  # by chance, among baskets of like size; NaN past 16 items
    _database: Database
    _rows: Array
    _amounts: tuple[Array, Array]
    _numbers: list[int]

    @property
    def lift(self) -> float:
        """How many times as often as by chance the items sell together."""
        return self.support / self.expected_support if self.support else 0.0

    def orders(self, most: int | None = None) -> list[Order]:
        """The orders that hold the bundle, those where it earns or loses the most first."""
        own, whole = self._amounts
        return [
            Order(
                self._database.transaction_name(self._rows[at]),
                *(
                    in_own_units(int(amounts[at]), self._database.places)
                    for amounts in (own, whole)
                ),
            )
            for at in np.argsort(-np.abs(own), kind="stable")[:most]
        ]

    @property
    def _name(self) -> str:
        codes = self._database.codes
        known = f" [{', '.join(codes[number] for number in self._numbers)}]" if codes else ""
        return " + ".join(part.item for part in self.items) + known

    def table(self) -> Table:
        """All the orders that hold the bundle, in the order of `orders`, ready to be written."""
        data, order = self._database, np.argsort(-np.abs(self._amounts[0]), kind="stable")
        rows, ids = self._rows[order], data.transaction_ids
        columns = {"order": rows + 1 if ids is None else ids.take(rows)}
        if "date" in data.columns:
            columns["date"] = data.columns["date"][rows].astype("datetime64[D]").astype(str)
        for name, values in zip(("utility", "whole_order"), self._amounts, strict=True):
            columns[name] = amounts(values[order], data.places)
        reading = "Utility is what the bundle's items earn in the order, beside all that it earns."
        title = f"{count_of(self.support, 'order')} with {self._name}"
        return Table(columns, Caption(title, reading, [], settings_of(data, {}), ["utility"]))

    def __repr__(self) -> str:
        name, is_bundle = self._name, len(self.items) > 1
        lines = [
            f"{name}: utility {self.utility:,} in {self.support:,} of "
            f"{count_of(self.transactions, 'order')}."
        ]
        if is_bundle and self.support and not math.isnan(self.lift):
            is_noise = self.lift > 1 and poisson_tail(self.support, self.expected_support) > 0.05
            lines.append(
                f"They sell together {self.lift:,.1f} times as often as chance would have it, "
                f"among baskets of like size.{' That could be luck.' * is_noise}"
            )
        headers = [
            "item",
            "in these orders",
            "in all its orders",
            "its orders",
            "bundle without it",
        ]
        rows = [[part.item, *(f"{value:,}" for value in part[1:5])] for part in self.items]
        blocks = ["\n".join(lines), format_table(headers, rows, range(1, 5)) * is_bundle]
        if verdicts := [_verdict(part) for part in self.items if part.verdict]:
            blocks += [*verdicts, "Sales show what goes together, not why."]
        if self.support:
            shown = [
                [order.transaction, f"{order.utility:,}", f"{order.whole:,}"]
                for order in self.orders(_ORDERS_SHOWN)
            ]
            more = f"\n... and {self.support - len(shown):,} more" * (self.support > len(shown))
            blocks.append(
                format_table(["order", "utility", "whole order"], shown, range(1, 3)) + more
            )
        return printable_lines("\n\n".join(filter(None, blocks)))


def _verdict(part: Contribution) -> str:
    loses = f"{part.item} loses {-part.overall:,} in {count_of(part.orders, 'order')}."
    if part.low is None:
        return f"{loses}\nVerdict: {part.verdict}. There are too few orders to compare."
    reason = {
        PAYS: "The whole interval is above the loss.",
        DOES_NOT_PAY: "The whole interval is below the loss.",
    }.get(str(part.verdict), "The loss lies inside the interval.")
    return (
        f"{loses} The rest of those orders earns {abs(part.brings_in):,} "
        f"{'more' if part.brings_in >= 0 else 'less'} than orders of like size without it "
        f"(95% interval: {part.low:,} to {part.high:,}).\nVerdict: {part.verdict}. {reason}"
    )


def explain(data: Data, items: Any, **table: Any) -> Explanation:
    """Show what each item adds to a bundle, and whether those that lose money pay for themselves.

    Args:
        data: Paths, a data frame, a `Database`, or a list of `{item: utility}` dicts.
        items: The item, or the items, of the bundle.
        **table: The options of `hui.read`, for a sales table.
    """
    database = read_to_judge(data, table, "Explaining")
    numbers = list(dict.fromkeys(items_named(database, as_labels(items), "explain")))
    if not numbers:
        raise InputError("Name one or more items to explain.")
    # Only these items are indexed, but each order keeps the class of its whole size.
    own = select(database, np.arange(len(database)), np.isin(range(database.item_count), numbers))
    own = replace(own, columns={"class": classes_of(database)})
    by_item, peers = ByItem(own), Peers(database)
    held, earned = np.zeros((2, len(database)), np.int64)
    for number in numbers:
        held[by_item.rows(number)] += 1
        earned[by_item.rows(number)] += by_item.utilities(number)
    together = held == len(numbers)

    def money(amount: float) -> Money:
        return in_own_units(round(amount), database.places)

    def contribution(number: int) -> Contribution:
        rows, has_item = by_item.rows(number), np.zeros(len(database), bool)
        utility = np.zeros(len(database), np.int64)
        has_item[rows], utility[rows] = True, by_item.utilities(number)
        gain, overall = peers.uplift(rows, utility[rows]), int(utility.sum())
        has_interval = math.isfinite(gain.margin)
        return Contribution(
            item=database.labels[number],
            in_bundle=money(int(utility[together].sum())),
            overall=money(overall),
            orders=len(rows),
            bundle_without=money(
                int((earned - utility)[held - has_item == len(numbers) - 1].sum())
            ),
            brings_in=money(gain.value),
            low=money(gain.value - gain.margin) if has_interval else None,
            high=money(gain.value + gain.margin) if has_interval else None,
            verdict=gain.verdict(-overall) if overall < 0 else None,
        )

    expected = math.nan if len(numbers) > 1 else float(together.sum())
    if 1 < len(numbers) <= LONGEST_JUDGED:
        expected = expected_in(own, np.array(numbers))
    return Explanation(
        list(map(contribution, numbers)),
        money(int(earned[together].sum())),
        int(together.sum()),
        len(database),
        expected,
        database,
        np.flatnonzero(together),
        (earned[together], peers.earnings[together]),
        numbers,
    )
