"""The checked order lines of one sheet."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from hui_framework.errors import InputError
from hui_framework.io.formats import NUMBER_ROLES, Sheet, TableOptions, option_name
from hui_framework.jit import Array
from hui_framework.sales.amounts import Amounts, NumberColumn, currency_code
from hui_framework.sales.columns import comparable, matching
from hui_framework.sales.dates import NO_DAY, days_of, without_times
from hui_framework.sales.discounts import share_paid
from hui_framework.sales.guess_checks import is_the_orders
from hui_framework.sales.identifiers import TextColumn
from hui_framework.sales.roles import Roles
from hui_framework.sales.row_checks import RowChecks
from hui_framework.sales.vocabulary import plain
from hui_framework.support.parallel import for_each

_NO_DISCOUNT = r"(?i)^(?:[^1-9a-z]*|no|none|false|null|nan|n/?a|[^1-9]*0[^1-9]*)$"


@dataclass(eq=False)
class OrderLines:
    source: str
    texts: dict[str, TextColumn]  # by role
    numbers: dict[str, Amounts]  # by role, and then by row. A discount rate is the share paid
    occasions: dict[str, Any]  # the Arrow columns of days and shops, by name
    currencies: dict[str, str]  # each with a place that names it
    skipped: int
    days: Array | None = None  # by row
    levels: list[TextColumn] = field(default_factory=list)  # its categories, the finest first


def read_lines(
    sheet: Sheet, roles: Roles, options: TableOptions, threads: int
) -> OrderLines | None:
    """None if the filters leave no row."""
    wanted = [(role, index) for role, indexes in roles.columns.items() for index in indexes]
    wanted += [("discounts", index) for index in roles.discounts]
    wanted += [("currencies", index) for index in roles.currencies]
    wanted += [("likely date", index) for index in [roles.likely_date] if index is not None]
    indexes = [*(index for _, index in wanted), *roles.occasions]
    are_numbers = [role in NUMBER_ROLES for role, _ in wanted] + [False] * len(roles.occasions)
    loaded = sheet.load(indexes, are_numbers)
    if not len(loaded[0]):
        if options.where is not None or sheet.skipped():
            return None
        raise InputError(f"{sheet.source} has no rows below its header.")

    def convert(at: int) -> Any:
        role, index = wanted[at]
        try:
            if role in NUMBER_ROLES:
                return NumberColumn(loaded[at], takes_percent=role == "discount_rate")
            return without_times(loaded[at]) if "date" in role else TextColumn.of(loaded[at])
        except MemoryError:
            raise
        except pa.ArrowException:
            raise InputError(
                f"{sheet.source}: the column {sheet.names[index]} holds {loaded[at].type}, not "
                "text or numbers."
            ) from None

    columns: dict[str, list[Any]] = {}
    for (role, _), column in zip(
        wanted, for_each(convert, range(len(wanted)), threads), strict=True
    ):
        columns.setdefault(role, []).append(column)
    discounts, currencies = columns.pop("discounts", []), columns.pop("currencies", [])
    numbers = {role: columns.pop(role)[0] for role in NUMBER_ROLES if role in columns}
    likely, days = columns.pop("likely date", None), None
    if dates := columns.get("date", likely):
        with suppress(InputError) if likely else nullcontext():
            place = (
                f"{sheet.source}, column {sheet.names[roles.columns.get('date', [0])[0]].strip()}"
            )
            days = days_of(dates[0].cells.to_pylist(), options.date_order, place)
    is_no_day = None if days is None else days == NO_DAY
    checks = RowChecks(sheet, roles, columns, numbers, options.decimal, is_no_day)
    kept, skipped = checks.good_rows(options.skip_bad_rows)
    for index, column in zip(roles.discounts, discounts, strict=True):
        _require_no_discount(checks, sheet, roles, index, column)
    amounts = {role: checks.amounts(role) for role in numbers}
    if "discount_rate" in amounts:
        amounts["discount_rate"] = _share_paid(checks, sheet, roles, amounts, numbers, kept)
    occasions = zip(roles.occasions, loaded[len(wanted) :], strict=True)
    lines = OrderLines(
        sheet.source,
        {role: key.take(kept) for role, key in checks.keys.items()},
        {role: values.take(kept) for role, values in amounts.items()},
        {
            sheet.names[index].strip(): comparable(column)
            if isinstance(kept, slice)
            else comparable(column).take(kept)
            for index, column in occasions
            if not pa.types.is_nested(column.type)
        },
        checks.currencies(),
        skipped + sheet.skipped(),
        levels=[column.take(kept) for column in columns.get("levels", [])],
    )
    if dates and days is not None and NO_DAY not in (own := days[dates[0].rows[kept]]):
        lines.days = own
    for index, column in zip(roles.currencies, currencies, strict=True):
        for cell in filter(None, column.cells.to_pylist()):
            place = f"{cell} in {sheet.source}, column {sheet.names[index].strip()}"
            lines.currencies.setdefault(currency_code(cell), place)
    for role in roles.guessed & {"utility", "price"}:
        _require_line_amounts(lines, role, sheet.names[roles.columns[role][0]].strip())
    return lines


def _require_no_discount(
    checks: RowChecks, sheet: Sheet, roles: Roles, index: int, column: TextColumn
) -> None:
    """Only the user knows whether it is an amount or a rate, or is taken off already."""
    if (has_one := ~matching(column.cells, _NO_DISCOUNT)[column.rows]).any():
        name = sheet.names[index].strip()
        as_guessed = " ".join(
            f"{option_name(role)} {sheet.names[roles.columns[role][0]].strip()!r}"
            for role in NUMBER_ROLES
            if role in roles.columns
        )
        raise checks.error(
            index,
            int(has_one.argmax()),
            f"there is a discount. Take it off with --discount {name!r} if it is an amount for "
            f"the line, or with --discount-rate {name!r} if it is a share of the price. To leave "
            f"it out, give {as_guessed}.",
        )


def _share_paid(
    checks: RowChecks,
    sheet: Sheet,
    roles: Roles,
    amounts: dict[str, Amounts],
    numbers: dict[str, NumberColumn],
    kept: Array | slice,
) -> Amounts:
    index, column = roles.columns["discount_rate"][0], numbers["discount_rate"]
    paid, is_bad = share_paid(amounts["discount_rate"], column, sheet.names[index], sheet.source)
    for row in np.arange(len(is_bad))[kept][is_bad[kept]][:1].tolist():
        raise checks.error(
            index,
            row,
            f"{column.cells[column.rows[row]].as_py()!r} is no rate from 0 to 1. For percentages, "
            "write 15% or put % in the column's name. For amounts, give --discount.",
        )
    return paid


def _require_line_amounts(lines: OrderLines, role: str, name: str) -> None:
    amounts, advice = lines.numbers[role], f"If it is right, give {option_name(role)} {name!r}."
    values = amounts.comparable()
    if plain(name) in ("utility", "linetotal") or not len(values):
        return
    if is_the_orders(lines.texts["transaction"].rows, lines.texts["item"].rows, values, name):
        raise InputError(
            f"{lines.source}: the column {name} has one value for each order, so it seems to be "
            "the order's and not the line's. Name the line's with --utility, or with --quantity "
            f"and --price. {advice}"
        )
    if plain(name) == "margin" and 0 < np.abs(amounts.as_floats()).max() < 1:
        raise InputError(
            f"{lines.source}: the column {name} never reaches 1, so it may be a share and not an "
            f"amount. Name the line's amount with --utility. {advice}"
        )
