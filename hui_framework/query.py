"""What the user asks of the data."""

import math
import reprlib
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from numbers import Integral
from typing import TypeAlias

from hui_framework.database import Database
from hui_framework.errors import InputError

Amount: TypeAlias = int | float | Decimal | str


@dataclass(frozen=True)
class Level:
    """A number above zero, or a percentage."""

    value: Fraction
    is_percent: bool

    @staticmethod
    def parse(given: Amount, option: str) -> "Level":
        text = str(given).strip()
        try:
            number = Decimal(text.removesuffix("%"))
        except InvalidOperation:
            number = Decimal("nan")
        if not number.is_finite() or abs(number.adjusted()) > 100:
            raise InputError(f"{option} takes a number such as 2500, 12.5 or 2%, not {text!r}.")
        if number <= 0:
            raise InputError(f"{option} must be above zero, not {text}.")
        return Level(Fraction(number), text.endswith("%"))

    def least(self, whole: int, unit: int = 1) -> int:
        """The least integer that reaches the level. Past `whole`, all levels are alike."""
        exact = self.value * (Fraction(whole, 100) if self.is_percent else unit)
        return max(1, min(math.ceil(exact), whole + 1))

    def threshold(self, database: Database) -> int:
        return self.least(database.gains, 10**database.places)


def whole_number(given: object, option: str) -> int:
    if isinstance(given, bool) or not isinstance(given, Integral) or not 1 <= int(given) < 2**62:
        raise InputError(f"{option} takes a whole number above zero, not {reprlib.repr(given)}.")
    return int(given)


@dataclass(frozen=True)
class Query:
    min_utility: Level

    def threshold(self, database: Database) -> int:
        return self.min_utility.threshold(database)
