"""Readers and writers: what a plugin registers to add a file format."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, BinaryIO

from hui_framework.errors import InputError
from hui_framework.io.sources import PathLike, Source
from hui_framework.io.text import LineFormat

if TYPE_CHECKING:
    from hui_framework.sales.sheets import Sheet


@dataclass(frozen=True)
class TableOptions:
    """How to read a sales table. A column that is not named is recognised, if its name is plain."""

    transaction: str | None = None
    item: str | None = None
    utility: str | None = None
    quantity: str | None = None
    price: str | None = None
    cost: str | None = None
    label: str | None = None
    profits: PathLike | Mapping[Any, Any] | None = None
    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal takes '.' or ',', not {self.decimal!r}.")
        has_profits, has_prices = self.profits is not None, bool(self.price or self.cost)
        if (self.utility and (self.quantity or has_prices or has_profits)) or (
            has_profits and has_prices
        ):
            raise InputError(
                "Give the utility one way: --utility, or --quantity with --price and perhaps "
                "--cost, or --quantity with --profits."
            )

    @property
    def is_default(self) -> bool:
        return all(value is None or value is False for value in vars(self).values())


@dataclass(frozen=True)
class TableReader:
    name: str
    extensions: tuple[str, ...]
    open: Callable[[Source, TableOptions], Sheet]


@dataclass(frozen=True)
class Format:
    """One of `lines` and `write` is enough. Only lines can be streamed."""

    name: str
    extensions: tuple[str, ...]
    lines: Callable[[Sequence[str]], LineFormat] | None = None  # given the labels
    write: Callable[[Any, BinaryIO], None] | None = None  # given an Arrow table


# A spreadsheet would run what starts like a formula. The apostrophe keeps it text.
FORMULA_GUARD = r"^(\s*[-=+@])", r"'\1"


def as_spreadsheet_text(text: str) -> str:
    return re.sub(*FORMULA_GUARD, text)
