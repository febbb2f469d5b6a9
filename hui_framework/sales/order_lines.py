"""The checked order lines of one sheet."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from hui_framework.errors import InputError
from hui_framework.io.formats import TableOptions
from hui_framework.parallel import for_each
from hui_framework.sales.amounts import Amounts, NumberColumn
from hui_framework.sales.identifiers import TextColumn
from hui_framework.sales.row_checks import RowChecks
from hui_framework.sales.sheets import Sheet

_NUMBER_ROLES = ("utility", "quantity", "price", "cost")


@dataclass
class OrderLines:
    texts: dict[str, TextColumn]  # by role
    numbers: dict[str, Amounts]  # by role, and then by row
    skipped: int


def read_lines(
    sheet: Sheet, chosen: Mapping[str, int], options: TableOptions, threads: int
) -> OrderLines:
    is_number = [role in _NUMBER_ROLES for role in chosen]
    loaded = dict(zip(chosen, sheet.load(list(chosen.values()), is_number), strict=True))
    if not len(loaded["item"]):
        raise InputError(f"{sheet.source} has no rows below its header.")

    def convert(role: str) -> Any:
        try:
            return (NumberColumn if role in _NUMBER_ROLES else TextColumn)(loaded[role])
        except MemoryError:
            raise
        except pa.ArrowException:
            name = sheet.names[chosen[role]]
            raise InputError(
                f"{sheet.source}: the column {name} holds {loaded[role].type}, not text or numbers."
            ) from None

    columns = dict(zip(chosen, for_each(convert, list(chosen), threads), strict=True))
    checks = RowChecks(sheet, chosen, columns, options.decimal)
    kept, skipped = checks.good_rows(options.skip_bad_rows)
    for text in checks.texts.values():
        text.rows, text.is_whole = text.rows[kept], isinstance(kept, slice)
    amounts = {
        role: column.amounts(checks.marks[role], sheet.source).take(column.rows[kept])
        for role, column in checks.numbers.items()
    }
    return OrderLines(checks.texts, amounts, skipped + sheet.skipped())
