"""Readers and writers: what a plugin registers to add a file format."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

from hui_framework.errors import InputError
from hui_framework.io.sources import PathLike, Source
from hui_framework.io.text import LineFormat
from hui_framework.support.arguments import as_flag, as_list, is_given

KEY_ROLES = ("transaction", "item")  # several columns can make one of these
NUMBER_ROLES = ("utility", "quantity", "price", "cost", "discount", "discount_rate")
ROLES = (*KEY_ROLES, *NUMBER_ROLES, "label", "period")  # what a column can stand for


def option_name(role: str) -> str:
    return "--" + role.replace("_", "-")


@dataclass(frozen=True)
class TableOptions:
    """How to read a sales table. A column that is not named is recognised, if its name is plain."""

    transaction: str | tuple[str, ...] | None = None
    item: str | tuple[str, ...] | None = None
    utility: str | None = None
    quantity: str | None = None
    price: str | None = None
    cost: str | None = None
    discount: str | None = None
    discount_rate: str | None = None
    label: str | None = None
    profits: PathLike | Mapping[Any, Any] | None = None
    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False
    period: str | None = None

    def __post_init__(self) -> None:
        for key, given in vars(self).items():
            values = [] if given is False and key not in ROLES else as_list(given)
            if key in ROLES:
                values = list(dict.fromkeys(map(str, values)))
            if len(values) > 1 and key not in KEY_ROLES:
                raise InputError(f"{option_name(key)} is given twice, and takes only one value.")
            vars(self)[key] = tuple(values) if len(values) > 1 else next(iter(values), None)
        vars(self)["skip_bad_rows"] = as_flag(self.skip_bad_rows, "--skip-bad-rows")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal takes '.' or ',', not {self.decimal!r}.")
        named = {key for key, value in vars(self).items() if value is not None}
        if ("utility" in named and named & {"quantity", "price", "cost", "profits"}) or (
            "profits" in named and named & {"price", "cost", "discount_rate"}
        ):
            raise InputError(
                "Give the utility one way: --utility, or --quantity with --price and perhaps "
                "--cost, or --quantity with --profits. The last has no price for --discount-rate."
            )

    def columns(self, role: str) -> list[str]:
        """The columns that are named for a role."""
        return as_list(getattr(self, role))

    @property
    def is_default(self) -> bool:
        return not any(map(is_given, vars(self).values()))


@dataclass(frozen=True)
class Sheet:
    """A table of any format, as a reader hands it over.

    Attributes:
        source: What to call the table in messages.
        names: The names of its columns.
        load: Takes the indexes of some columns, and for each whether it should hold numbers.
            Returns an Arrow array for each.
        locate: Takes a row's number, counted from 0 below the header, and returns its place in
            words, such as "line 12".
        skipped: Returns how many rows `load` has left out under `skip_bad_rows`.
        row_count: The number of rows, if it is known before they are loaded.
        part: Takes a range of rows and returns their sheet, if the format can seek.
        is_converted: Whether `hui convert` wrote it, so that each cell means just what it says.
    """

    source: str
    names: list[str]
    load: Callable[[list[int], list[bool]], list[Any]]
    locate: Callable[[int], str]
    skipped: Callable[[], int] = int
    row_count: int | None = None
    part: Callable[[range], Sheet] | None = None
    is_converted: bool = False


@dataclass(frozen=True)
class TableReader:
    """A file format that sales tables can be read from.

    Attributes:
        name: The format's name.
        extensions: The endings of its files, in lower case and with their dots.
        open: Takes the file and the user's options, and returns the table in it.
    """

    name: str
    extensions: tuple[str, ...]
    open: Callable[[Source, TableOptions], Sheet]


@dataclass(frozen=True)
class Format:
    """A file format that results can be written in. It needs `lines` or `write`.

    Attributes:
        name: What `--format` calls it.
        extensions: The endings of its files, in lower case and with their dots.
        lines: Takes the items' labels, and returns the layout of one line. Lines are written by
            compiled code, and can be streamed.
        write: Takes a whole Arrow table, and writes it to an open file.
    """

    name: str
    extensions: tuple[str, ...]
    lines: Callable[[Sequence[str]], LineFormat] | None = None
    write: Callable[[Any, BinaryIO], None] | None = None


# A spreadsheet would run what starts like a formula. The apostrophe keeps it text.
FORMULA_GUARD = r"^(\s*[-=+@])", r"'\1"


def as_spreadsheet_text(text: str) -> str:
    """The text, with an apostrophe before it if a spreadsheet would take it for a formula."""
    return re.sub(*FORMULA_GUARD, text)
