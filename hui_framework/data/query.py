"""What the user asks of the data, and what that means for one database."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any, TypeAlias

from hui_framework.data.database import Catalog
from hui_framework.errors import InputError, count_of
from hui_framework.support.arguments import UNLIMITED, as_flag, whole_number

Amount: TypeAlias = int | float | Decimal | str

DEFAULT_TOP = 20


@dataclass(frozen=True)
class Level:
    """A number above zero, or a percentage."""

    value: Fraction
    is_percent: bool

    @staticmethod
    def parse(given: Amount, option: str) -> Level:
        text = str(given).strip()
        try:
            number = Decimal(text.removesuffix("%"))
        except InvalidOperation:
            number = Decimal("nan")
        if not number.is_finite() or abs(number.adjusted()) > 100:
            raise InputError(f"{option} takes a number such as 2500 or 2%, not {text!r}.")
        if number <= 0:
            raise InputError(f"{option} must be above zero, not {text}.")
        return Level(Fraction(number), text.endswith("%"))

    def least(self, whole: int, unit: int = 1) -> int:
        """The least integer that reaches the level. Past `whole`, all levels are alike."""
        exact = self.value * (Fraction(whole, 100) if self.is_percent else unit)
        return max(1, min(math.ceil(exact), whole + 1))

    def threshold(self, database: Catalog) -> int:
        return self.least(database.gains, 10**database.places)


@dataclass(frozen=True)
class Query:
    """What is asked of one database. Utilities are in its smallest unit, and items are numbers.

    Attributes:
        threshold: The least utility that is wanted.
        top: How many of the best itemsets are wanted, or None for all.
        min_support: The fewest transactions that an itemset must occur in.
        min_length: The fewest items that it must have.
        max_length: The most items that it may have, or `UNLIMITED`.
        include: The items that it must hold.
        exclude: The items that it must not hold.
        closed: Whether only closed itemsets are wanted.
        maximal: Whether only maximal itemsets are wanted.
    """

    threshold: int = 1
    top: int | None = None
    min_support: int = 1
    min_length: int = 1
    max_length: int = UNLIMITED
    include: tuple[int, ...] = ()
    exclude: tuple[int, ...] = ()
    closed: bool = False
    maximal: bool = False

    @property
    def is_condensed(self) -> bool:
        """Every maximal itemset is closed too."""
        return self.closed or self.maximal

    @property
    def can_rise(self) -> bool:
        """Maximal itemsets are those of the threshold given, so it must stay where it is."""
        return self.top is not None and not self.maximal


def parse_query(
    *,
    min_utility: Amount | None = None,
    top: int | None = None,
    min_support: Amount | None = None,
    min_length: int | None = None,
    max_length: int | None = None,
    include: Any = (),
    exclude: Any = (),
    closed: bool = False,
    maximal: bool = False,
) -> Callable[[Catalog], Query]:
    """Check the options as far as that needs no data. The function returned does the rest."""
    utility = None if min_utility is None else Level.parse(min_utility, "--min-utility")
    support = Level.parse(1 if min_support is None else min_support, "--min-support")
    if not support.is_percent and support.value.denominator > 1:
        raise InputError(
            "--min-support takes a number of transactions, or a share such as 2%, "
            f"not {min_support}."
        )
    top = DEFAULT_TOP if top is None and min_utility is None else top
    unbound = Query(
        top=None if top is None else whole_number(top, "--top"),
        min_length=1 if min_length is None else whole_number(min_length, "--min-length"),
        max_length=UNLIMITED if max_length is None else whole_number(max_length, "--max-length"),
        closed=as_flag(closed, "--closed"),
        maximal=as_flag(maximal, "--maximal"),
    )
    included, excluded = as_labels(include), as_labels(exclude)
    if unbound.min_length > unbound.max_length:
        raise InputError(f"--min-length {min_length} is above --max-length {max_length}.")
    if len(included) > unbound.max_length:
        count = count_of(len(included), "item")
        raise InputError(f"--include names {count}, but --max-length is {max_length}.")
    if unbound.closed and unbound.maximal:
        raise InputError("Give --closed or --maximal, not both. Maximal itemsets are closed too.")

    def for_data(database: Catalog) -> Query:
        required = tuple(dict.fromkeys(item_numbers(database, included, "--include")))
        banned = item_numbers(database, excluded, "--exclude")
        if both := set(required) & set(banned):
            name = database.labels[min(both)]
            raise InputError(f"The item {name!r} is given to both --include and --exclude.")
        return replace(
            unbound,
            threshold=utility.threshold(database) if utility else 1,
            min_support=support.least(len(database)),
            include=required,
            exclude=banned,
        )

    return for_data


def as_labels(given: Any) -> list[str]:
    several = hasattr(given, "__iter__") and not isinstance(given, str)
    return list(dict.fromkeys(map(str, given if several else [] if given is None else [given])))


def item_numbers(database: Catalog, labels: Sequence[str], option: str) -> tuple[int, ...]:
    number_of = {label: number for number, label in enumerate(database.labels)} if labels else {}
    number_of = {**database.aliases, **number_of}
    for label in labels:
        if label not in number_of:
            import difflib

            folded = {known.casefold(): known for known in number_of}
            near = difflib.get_close_matches(label.casefold(), folded, cutoff=0.5)
            near += [known for known in folded if label.casefold() in known][:3]
            names = [repr(folded[name]) for name in list(dict.fromkeys(near))[:3]]
            advice = f" Did you mean {' or '.join(names)}?" if names else ""
            raise InputError(f"{option}: {database.source} has no item {label!r}.{advice}")
    return tuple(number_of[label] for label in labels)
