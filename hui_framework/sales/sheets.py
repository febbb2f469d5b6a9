"""What a reader hands over, and the choice of its columns."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from hui_framework.errors import InputError, suggest
from hui_framework.io.formats import TableOptions

_IDS = ("", "id", "no", "nr", "num", "number", "code", "key")
PLAIN_NAMES = {
    "transaction": {
        "tid",
        *(
            name + end
            for name in ("transaction", "invoice", "order", "basket", "receipt", "bill")
            for end in _IDS
        ),
    },
    "item": {
        "sku",
        "stockcode",
        *(name + end for name in ("item", "product", "article") for end in (*_IDS, "name")),
    },
    "utility": {"utility", "profit", "margin", "amount", "sales", "revenue", "total", "linetotal"},
    "quantity": {"quantity", "qty", "units"},
    "price": {"price", "unitprice"},
    "cost": {"unitcost"},
}
PROFIT_NAMES = {"unitprofit", "externalutility", *PLAIN_NAMES["utility"], *PLAIN_NAMES["price"]}
HEADER_ROWS = 50  # how far down a header is looked for


@dataclass(frozen=True)
class Sheet:
    """A table of any format."""

    source: str
    names: list[str]
    # Arrow arrays for some columns, by index. The second list says which ones hold numbers.
    load: Callable[[list[int], list[bool]], list[Any]]
    locate: Callable[[int], str]  # a row, counted from 0 below the header, as "line 12"
    skipped: Callable[[], int] = int  # rows that `load` dropped for --skip-bad-rows
    # For a format that can seek: how many rows it has, and the sheet of some of them.
    row_count: int | None = None
    part: Callable[[range], Sheet] | None = None


def plain(name: object) -> str:
    return re.sub(r"[\W_]+", "", str(name).casefold())


def header_row(rows: Sequence[Sequence[Any]], options: TableOptions) -> tuple[int, tuple[int, int]]:
    """The first of the rows that names the most known columns, and how convincing it is.

    A title above the header names none. With no known name at all, the fullest row is taken.
    """
    given = (getattr(options, role) for role in (*PLAIN_NAMES, "label"))
    known = {plain(name) for name in given if name}.union(PROFIT_NAMES, *PLAIN_NAMES.values()) - {
        ""
    }
    scores = []
    for row in rows:
        named, filled = (
            sum(plain(cell) in known for cell in row),
            sum(bool(str(cell).strip()) for cell in row),
        )
        scores.append((named * (filled > 1), filled * (named < 2)))
    best = max(scores, default=(0, 0))
    return scores.index(best) if scores else 0, best


def choose_columns(sheet: Sheet, options: TableOptions) -> dict[str, int]:
    """Each role's column."""
    roles = [
        "transaction",
        "item",
        *_utility_roles(sheet, options),
        *["label"] * bool(options.label),
    ]
    chosen = {role: find_column(sheet, role, getattr(options, role)) for role in roles}
    if chosen["transaction"] == chosen["item"]:
        raise InputError(f"{sheet.source}: --transaction and --item name the same column.")
    return chosen


def _utility_roles(sheet: Sheet, options: TableOptions) -> list[str]:
    if options.utility:
        return ["utility"]
    if options.profits is not None:
        return ["quantity"]
    if options.price and not options.cost:
        return ["quantity", "price"]
    if options.quantity or options.cost:
        return ["quantity", "price", *["cost"] * bool(options.cost or _recognised(sheet, "cost"))]
    by_column, by_price = (
        _recognised(sheet, "utility"),
        _recognised(sheet, "price") and _recognised(sheet, "quantity"),
    )
    # A bare "cost" may be of one unit or of the whole line.
    has_vague_cost = any(
        "cost" in plain(name) and plain(name) != "unitcost" for name in sheet.names
    )
    if bool(by_column) == bool(by_price) or (by_price and has_vague_cost):
        raise InputError(
            f"{sheet.source}: it is not plain where the utility is. Give --utility COL, or "
            f"--quantity COL --price COL and perhaps --cost COL. {_listed(sheet.names)}"
        )
    return (
        ["utility"]
        if by_column
        else ["quantity", "price", *["cost"] * bool(_recognised(sheet, "cost"))]
    )


def _recognised(sheet: Sheet, role: str) -> list[int]:
    return [index for index, name in enumerate(sheet.names) if plain(name) in PLAIN_NAMES[role]]


def find_column(sheet: Sheet, role: str, given: str | None) -> int:
    if given is None:
        matches = _recognised(sheet, role)
    else:
        exact = [
            index for index, name in enumerate(sheet.names) if name.strip() == str(given).strip()
        ]
        matches = exact or [
            i for i, name in enumerate(sheet.names) if plain(name) == plain(given) != ""
        ]
    if len(matches) == 1:
        return matches[0]
    if matches:
        rivals = " or ".join(repr(sheet.names[index]) for index in matches)
        problem = f"the {role} could be {rivals}. Choose one with --{role}, or rename one."
    elif given is None:
        problem = f"no column is plainly the {role}. Name it with --{role}."
    else:
        guess = suggest(given, [name.lower() for name in sheet.names]).partition("Choose from")[0]
        problem = f"there is no column {given!r} for --{role}. {guess}".strip()
    raise InputError(f"{sheet.source}: {problem} {_listed(sheet.names)}")


def _listed(names: Iterable[str]) -> str:
    return f"The columns are: {', '.join(name.strip() for name in names if name.strip())}."
