"""Transactions in memory, in exact scaled integers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

import numpy as np

from hui_framework.jit import Array


@dataclass(frozen=True, eq=False, repr=False)
class Database:
    """Transaction `t` holds `items[starts[t]:starts[t + 1]]`, each item once.

    Items are numbered in the order of their labels. A utility of 12.5 with `places=2` is held as
    1250. The arrays are read-only.
    """

    starts: Array  # int64
    items: Array  # int32
    utilities: Array  # int64
    labels: Sequence[str]
    places: int
    gains: int  # the sum of the positive utilities
    losses: int  # the size of the sum of the negative ones
    source: str

    def __post_init__(self) -> None:
        for array in (self.starts, self.items, self.utilities):
            array.flags.writeable = False

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __repr__(self) -> str:
        return f"<Database {self.source}: {len(self):,} transactions, {self.item_count:,} items>"

    @property
    def item_count(self) -> int:
        return len(self.labels)

    @property
    def longest(self) -> int:
        return int(np.diff(self.starts).max(initial=0))

    def transactions(self) -> Iterator[tuple[Array, Array]]:
        """Each transaction's items and their utilities."""
        for start, end in pairwise(self.starts.tolist()):
            yield self.items[start:end], self.utilities[start:end]

    def first_loss(self) -> str:
        cell = int(np.argmax(self.utilities < 0))
        transaction = int(np.searchsorted(self.starts, cell, side="right"))
        amount = in_own_units(int(self.utilities[cell]), self.places)
        return f"item {self.labels[self.items[cell]]!r} has {amount} in transaction {transaction:,}"


def in_own_units(scaled: int, places: int) -> int | Decimal:
    return Decimal(f"{scaled}e-{places}") if places else scaled
