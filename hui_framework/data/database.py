"""Transactions in memory, in exact scaled integers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Any

import numpy as np

from hui_framework.errors import InputError
from hui_framework.jit import Array

EPOCH = date(1970, 1, 1)  # the column "date" counts days from here


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Catalog(ABC):
    """What a query needs to know of the data, wherever its transactions lie.

    Items are numbered in the order of their labels. A utility of 12.5 with `places=2` is held as
    1250.
    """

    labels: Sequence[str]
    places: int
    gains: int  # the sum of the positive utilities
    losses: int  # the size of the sum of the negative ones
    source: str
    aliases: Mapping[str, int] = field(default_factory=dict)  # the codes that labels replace
    codes: Sequence[str] | None = None  # by item, if --label gave them names
    about: Mapping[str, str] = field(default_factory=dict)  # how it was read, for a report
    parents: Array | None = None  # with a taxonomy, by item: its category, or -1

    @abstractmethod
    def __len__(self) -> int:
        """The number of transactions."""

    @abstractmethod
    def first_loss(self) -> str:
        """Where a negative utility lies, in words."""

    def __repr__(self) -> str:
        return f"<Database {self.source}: {len(self):,} transactions, {self.item_count:,} items>"

    @property
    def item_count(self) -> int:
        return len(self.labels)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Database(Catalog):
    """Transaction `t` holds `items[starts[t]:starts[t + 1]]`, each item once. All is read-only."""

    starts: Array  # int64
    items: Array  # int32
    utilities: Array  # int64
    transaction_ids: Any = None  # from a table: an Arrow array
    columns: Mapping[str, Array] = field(default_factory=dict)  # a number for each transaction
    period_names: Mapping[int, str] = field(default_factory=dict)  # by their numbers there

    def __post_init__(self) -> None:
        for array in (self.starts, self.items, self.utilities):
            array.flags.writeable = False

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def longest(self) -> int:
        return int(np.diff(self.starts).max(initial=0))

    def transactions(self) -> Iterator[tuple[Array, Array]]:
        """Each transaction's items and their utilities."""
        for start, end in pairwise(self.starts.tolist()):
            yield self.items[start:end], self.utilities[start:end]

    def first_loss(self) -> str:
        cell = int(np.argmax(self.utilities < 0))
        name = self.transaction_name(int(np.searchsorted(self.starts, cell, side="right")) - 1)
        amount = in_own_units(int(self.utilities[cell]), self.places)
        return f"item {self.labels[self.items[cell]]!r} has {amount} in transaction {name}"

    def transaction_name(self, row: int) -> str:
        """Its identifier in a table, or else its number, counted from 1."""
        return str(row + 1 if self.transaction_ids is None else self.transaction_ids[row])

    def with_column(self, name: str, values: Any) -> Database:
        """The same data with a number for each transaction, such as its "period", under `name`."""
        column = np.ascontiguousarray(values)
        if column.shape != (len(self),) or column.dtype.kind not in "biuf":
            raise InputError(f"The column {name!r} needs one number for each transaction.")
        return replace(self, columns={**self.columns, name: column})

    def supports(self) -> Array:
        """By item: how many transactions hold it."""
        return np.bincount(self.items, minlength=self.item_count)

    def transaction_gains(self) -> Array:
        """By transaction: the sum of its positive utilities."""
        gains = np.maximum(self.utilities, 0) if self.losses else self.utilities
        return self.row_sums(gains if self.parents is None else gains * self._is_line())

    def sizes(self) -> Array:
        """By transaction: how many items it has, categories aside."""
        return np.diff(self.starts) if self.parents is None else self.row_sums(self._is_line())

    def earnings(self) -> Array:
        """By transaction: the sum of its utilities."""
        return self.row_sums(self.utilities)

    def _is_line(self) -> Array:
        is_sold = np.ones(self.item_count + 1, bool)
        is_sold[self.parents] = False
        found: Array = is_sold[self.items]
        return found

    def require_no_taxonomy(self, what: str) -> None:
        if self.parents is not None:
            raise InputError(
                f"{what} cannot use --taxonomy or --levels. Name one level's column as --item."
            )

    def row_sums(self, values: Array) -> Array:
        """A value for each cell, summed by transaction."""
        sums, is_filled = np.zeros(len(self), np.int64), np.diff(self.starts) > 0
        firsts = self.starts[:-1][is_filled]
        sums[is_filled] = np.add.reduceat(values[: self.starts[-1]], firsts, dtype=np.int64)
        return sums


def in_own_units(scaled: int, places: int) -> int | Decimal:
    return Decimal(f"{scaled}e-{places}") if places else scaled
