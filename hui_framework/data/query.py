"""What the user asks of the data, and what that means for one database."""

import math
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from hui_framework.data.database import Catalog
from hui_framework.errors import InputError
from hui_framework.support.arguments import UNLIMITED

type Amount = int | float | Decimal | str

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
class AskedMeasure:
    """A measure that a query shows, and perhaps limits. Money is in the smallest unit."""

    name: str
    is_money: bool = False
    least: Fraction | None = None
    most: Fraction | None = None

    @property
    def is_limited(self) -> bool:
        return self.least is not None or self.most is not None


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
        include_any: Groups of items, of each of which it must hold at least one.
        is_cross_level: Whether the data has categories, which must not meet their own items.
        exclude: The items that it must not hold.
        closed: Whether only closed itemsets are wanted.
        maximal: Whether only maximal itemsets are wanted.
        minimal: Whether only minimal itemsets are wanted.
        generators: Whether only generators are wanted.
        skyline: Whether only the skyline of utility and support is wanted.
        measures: The measures to give for each itemset, with their limits.
        rank: The measure to order the itemsets by, or None for their utility.
        is_filtered: Whether a rule chooses among the itemsets once all are found.
        is_lenient: Whether an average transaction reaches the threshold by itself.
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
    minimal: bool = False
    generators: bool = False
    skyline: bool = False
    measures: tuple[AskedMeasure, ...] = ()
    rank: str | None = None
    is_filtered: bool = False
    include_any: tuple[tuple[int, ...], ...] = ()
    is_cross_level: bool = False
    is_lenient: bool = field(default=False, compare=False)

    @property
    def limits_measures(self) -> bool:
        return any(measure.is_limited for measure in self.measures)

    @property
    def is_condensed(self) -> bool:
        """Whether the search may pass over what is not closed, as every maximal itemset is.

        It may not under a limit on a measure or with categories, where a superset can be barred.
        """
        return (self.closed or self.maximal) and not (self.limits_measures or self.is_cross_level)

    @property
    def can_rise(self) -> bool:
        """Whether the K-th best so far may raise the threshold. A final filter needs them all."""
        return self.top is not None and not self.is_filtered

    @property
    def rank_column(self) -> int | None:
        """The place of `rank` among `measures`."""
        return None if self.rank is None else [one.name for one in self.measures].index(self.rank)
