"""`hui.explain`: what each item adds to a bundle, and whether a loss leader pays for itself."""

from __future__ import annotations

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from hui_framework.database import Database, in_own_units
from hui_framework.errors import InputError, count_of
from hui_framework.io.text import printable_lines
from hui_framework.jit import Array
from hui_framework.query import as_labels, item_numbers
from hui_framework.reading import Data, read
from hui_framework.text_tables import format_table

Money = int | Decimal
_ORDERS_SHOWN = 10


class Contribution(NamedTuple):
    item: str
    in_bundle: Money  # its own utility over the bundle's orders
    overall: Money  # and over all its orders
    orders: int
    bundle_without: Money  # the utility of the other items, over all the orders that hold them
    # What the rest earns beside it beyond chance. For a lone item, the rest is the whole order.
    brings_in: Money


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
    expected_support: float  # if the items sold independently
    _database: Database
    _rows: Array
    _amounts: tuple[Array, Array]

    @property
    def lift(self) -> float:
        """How many times as often as by chance the items sell together."""
        return self.support / max(self.expected_support, 1e-300)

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

    def __repr__(self) -> str:
        name, is_bundle = " + ".join(part.item for part in self.items), len(self.items) > 1
        lines = [
            f"{name}: utility {self.utility:,} in {self.support:,} of "
            f"{count_of(self.transactions, 'order')}."
        ]
        if is_bundle:
            lift = f"{self.lift:,.1f}" if self.lift < 10**6 else "over a million"
            lines.append(f"They sell together {lift} times as often as chance would have it.")
        headers = [
            "item",
            "in these orders",
            "in all its orders",
            "its orders",
            "bundle without it",
        ]
        rows = [[part.item, *(f"{value:,}" for value in part[1:5])] for part in self.items]
        blocks = ["\n".join(lines), format_table(headers, rows, range(1, 5)) * is_bundle]
        blocks += [
            self._verdict(part, is_bundle)
            for part in self.items
            if min(part.in_bundle, part.overall) < 0
        ]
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

    def _verdict(self, part: Contribution, is_bundle: bool) -> str:
        loss = -min(part.overall, part.in_bundle)
        rest = "the rest of the bundle earns" if is_bundle else "the rest of those orders earns"
        than = "chance would give" if is_bundle else "in as many other orders"
        verdict = (
            "pays for itself, if"
            if part.brings_in >= loss
            else "does not pay for itself here, even if"
        )
        return (
            f"{part.item} loses {loss:,}. Beside it, {rest} {abs(part.brings_in):,} "
            f"{'more' if part.brings_in >= 0 else 'less'} than {than}.\n"
            f"So it {verdict} it is what brings those sales."
        )


def explain(data: Data, items: Any, **table: Any) -> Explanation:
    """Take a bundle apart. `table` holds the options of `hui.read`."""
    database = read(data, **table)
    numbers = list(dict.fromkeys(item_numbers(database, as_labels(items), "explain")))
    if not numbers:
        raise InputError("Name one or more items to explain.")
    total = len(database)
    cells = [np.flatnonzero(database.items == number) for number in numbers]
    holders = [np.searchsorted(database.starts, own, "right") - 1 for own in cells]
    held, earned = np.zeros((2, total), np.int64)
    for own, rows in zip(cells, holders, strict=True):
        held[rows] += 1
        earned[rows] += database.utilities[own]
    whole = database.row_sums(database.utilities)
    together = held == len(numbers)
    parts = []
    for number, own, rows in zip(numbers, cells, holders, strict=True):
        has_item, utility = np.zeros(total, bool), np.zeros(total, np.int64)
        has_item[rows], utility[rows] = True, database.utilities[own]
        without = int((earned - utility)[held - has_item == len(numbers) - 1].sum())
        if len(numbers) > 1:
            beyond = int((earned - utility)[together].sum()) - without * len(rows) // total
        else:
            others = int(whole[~has_item].sum()) * len(rows) // max(total - len(rows), 1)
            beyond = int((whole - utility)[together].sum()) - others
        amounts = (int(utility[together].sum()), int(utility.sum()), without, beyond)
        in_bundle, overall, bundle_without, brings_in = (
            in_own_units(n, database.places) for n in amounts
        )
        parts.append(
            Contribution(
                database.labels[number], in_bundle, overall, len(rows), bundle_without, brings_in
            )
        )
    return Explanation(
        parts,
        in_own_units(int(earned[together].sum()), database.places),
        int(together.sum()),
        total,
        total * math.prod(len(rows) / total for rows in holders),
        database,
        np.flatnonzero(together),
        (earned[together], whole[together]),
    )
