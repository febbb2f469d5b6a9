"""Readers and writers: what a plugin registers to add a file format."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO

from hui_framework.errors import InputError
from hui_framework.io.sources import PathLike, Source
from hui_framework.io.text import LineFormat
from hui_framework.support.arguments import as_flag, as_list, is_given

KEY_ROLES = ("transaction", "item")  # several columns can make one of these
NUMBER_ROLES = ("utility", "quantity", "price", "cost", "discount", "discount_rate")
ORDER_ROLES = ("period", "date", "customer")  # an order has one of each
ROLES = (*KEY_ROLES, *NUMBER_ROLES, "label", *ORDER_ROLES, "levels")  # what a column can stand for
FILE_OPTIONS = ("profits", "products", "taxonomy")
ANY_DATE = "\0"  # for `date`: the column that plainly holds it, if there is one
_FLAGS = ("skip_bad_rows", "count", "wide", "no_header")
_LISTS = (*KEY_ROLES, "levels", "where")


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
    products: Any = None  # a path or a data frame
    where: str | tuple[str, ...] | None = None
    date: str | None = None
    date_order: str | None = None
    customer: str | None = None
    count: bool = False
    wide: bool = False
    no_header: bool = False
    taxonomy: PathLike | Mapping[Any, Any] | None = None
    levels: str | tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        for key, given in vars(self).items():
            values = [] if given is False and key not in ROLES else as_list(given)
            if key == "levels" and len(values) == 1:
                values = [name.strip() for name in str(values[0]).split(",")]
            if key in ROLES:
                values = list(dict.fromkeys(map(str, values)))
            if len(values) > 1 and key not in _LISTS:
                raise InputError(f"{option_name(key)} is given twice, and takes only one value.")
            vars(self)[key] = tuple(values) if len(values) > 1 else next(iter(values), None)
        for key in _FLAGS:
            vars(self)[key] = as_flag(vars(self)[key], option_name(key))
        if self.date_order not in (None, "dmy", "mdy", "ymd"):
            raise InputError(f"--date-order takes dmy, mdy or ymd, not {self.date_order!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal takes '.' or ',', not {self.decimal!r}.")
        named = {key for key, value in vars(self).items() if value is not None}
        if self.count and (amounts := named & {*NUMBER_ROLES, "profits"} - {"quantity"}):
            raise InputError(
                f"--count makes each unit worth 1, so leave out {option_name(min(amounts))}."
            )
        if {"taxonomy", "levels"} <= named:
            raise InputError("Give --taxonomy or --levels, not both.")
        if self.wide and (clash := named & {"item", "utility", "quantity"}):
            raise InputError(
                f"With --wide the headings are the items, so leave out {option_name(min(clash))}."
            )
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
        """Whether nothing is set that only a table can use."""
        own = (value for key, value in vars(self).items() if key not in ("count", "taxonomy"))
        return not any(is_given(value) and value is not ANY_DATE for value in own)


def with_any_date(options: Mapping[str, Any]) -> dict[str, Any]:
    return {**options, "date": options.get("date") or ANY_DATE}


def files_among(options: Mapping[str, Any]) -> list[Any]:
    """What some options give as further files to read."""
    return [one for key in FILE_OPTIONS for one in as_list(options.get(key))]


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
        own_count: How many of the columns are its own, if others were joined to it.
        suggested: The columns that play some roles unless an option names others.
        locate_cell: Takes a column's index and a row's number. Returns the cell's place, if
            that is in another file, or else "".
    """

    source: str
    names: list[str]
    load: Callable[[list[int], list[bool]], list[Any]]
    locate: Callable[[int], str]
    skipped: Callable[[], int] = int
    row_count: int | None = None
    part: Callable[[range], Sheet] | None = None
    is_converted: bool = False
    own_count: int | None = None
    suggested: Mapping[str, int] = field(default_factory=dict)
    locate_cell: Callable[[int, int], str] = lambda column, row: ""


@dataclass(frozen=True)
class Layout:
    """The columns of one program's export, so that it needs no options.

    Attributes:
        name: What messages call it.
        columns: The name of the column for each of "transaction", "item" and the amounts.
        marks: Further columns that tell this export from other tables.
        of_order: The columns that only an order's first line fills in.
        order_discount: The columns with an order's whole discount, its subtotal and its shipping.
            What its lines do not account for is shared among them, by their amounts.
    """

    name: str
    columns: Mapping[str, str]
    marks: tuple[str, ...] = ()
    of_order: tuple[str, ...] = ()
    order_discount: tuple[str, str, str] | None = None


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
