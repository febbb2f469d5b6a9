"""What it takes to show itemsets, beyond the itemsets themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from hui_framework.data.itemsets import Itemsets
from hui_framework.data.query import AskedMeasure
from hui_framework.data.values import as_numbers


@dataclass(frozen=True)
class ResultLayout:
    labels: Sequence[str]
    places: int
    approximate: bool = False
    measures: Sequence[AskedMeasure] = ()
    rank: str | None = None
    codes: Sequence[str] | None = None  # by item, where the labels are names
    settings: Mapping[str, str] = field(default_factory=dict)  # for a report

    def places_of(self, column: int) -> int:
        return self.places if self.measures[column].is_money else 0

    def numbers(self, itemsets: Itemsets, column: int) -> list[int | Decimal | float]:
        """One measure's values, in the data's own units."""
        return as_numbers(itemsets.values[:, column], self.places_of(column))


def rounded(number: int | Decimal | float) -> str:
    """A measure's value, for a person to read."""
    if not isinstance(number, float):
        return f"{number:,}"
    return f"{number:,.2f}" if abs(number) >= 10 else f"{number:#.4g}"
