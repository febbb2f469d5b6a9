"""What the user asks of the data, and what that means for one database."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any, TypeAlias

from hui_framework.arguments import UNLIMITED, as_flag, whole_number
from hui_framework.database import Catalog
from hui_framework.errors import InputError, count_of
from hui_framework.jit import Array

Amount: TypeAlias = int | float | Decimal | str

DEFAULT_TOP = 20
EARLIER, ANCHOR, LATER = range(3)  # in `Goal.group`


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
class Goal:
    """A query in one database's terms: scaled utilities, and items by number."""

    threshold: int = 1
    top: int | None = None
    min_support: int = 1
    min_length: int = 1
    max_length: int = UNLIMITED
    include: tuple[int, ...] = ()
    exclude: tuple[int, ...] = ()
    closed: bool = False
    maximal: bool = False
    # For data that is mined in groups of items: each item's place beside the current group. An
    # itemset is then wanted if it holds an anchor and no earlier item.
    group: Array | None = field(default=None, compare=False)

    @property
    def is_condensed(self) -> bool:
        """Every maximal itemset is closed too."""
        return self.closed or self.maximal

    @property
    def can_rise(self) -> bool:
        """Maximal itemsets are those of the threshold given, so it must stay where it is."""
        return self.top is not None and not self.maximal


class Query:
    """Checked as far as that is possible without the data."""

    def __init__(
        self,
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
    ) -> None:
        self._utility = None if min_utility is None else Level.parse(min_utility, "--min-utility")
        self._support = Level.parse(1 if min_support is None else min_support, "--min-support")
        if not self._support.is_percent and self._support.value.denominator > 1:
            raise InputError(
                "--min-support takes a number of transactions, or a share such as 2%, "
                f"not {min_support}."
            )
        top = DEFAULT_TOP if top is None and min_utility is None else top
        self._top = None if top is None else whole_number(top, "--top")
        self._shortest = 1 if min_length is None else whole_number(min_length, "--min-length")
        self._longest = (
            UNLIMITED if max_length is None else whole_number(max_length, "--max-length")
        )
        self._include, self._exclude = as_labels(include), as_labels(exclude)
        self._closed, self._maximal = as_flag(closed, "--closed"), as_flag(maximal, "--maximal")
        if self._shortest > self._longest:
            raise InputError(f"--min-length {min_length} is above --max-length {max_length}.")
        if len(self._include) > self._longest:
            included = count_of(len(self._include), "item")
            raise InputError(f"--include names {included}, but --max-length is {max_length}.")
        if self._closed and self._maximal:
            raise InputError(
                "Give --closed or --maximal, not both. Maximal itemsets are closed too."
            )

    def goal(self, database: Catalog) -> Goal:
        include = tuple(dict.fromkeys(item_numbers(database, self._include, "--include")))
        exclude = item_numbers(database, self._exclude, "--exclude")
        if both := set(include) & set(exclude):
            name = database.labels[min(both)]
            raise InputError(f"The item {name!r} is given to both --include and --exclude.")
        return Goal(
            threshold=self._utility.threshold(database) if self._utility else 1,
            top=self._top,
            min_support=self._support.least(len(database)),
            min_length=self._shortest,
            max_length=self._longest,
            include=include,
            exclude=exclude,
            closed=self._closed,
            maximal=self._maximal,
        )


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
