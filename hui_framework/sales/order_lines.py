"""The checked order lines of one sheet."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hui_framework.errors import InputError, count_of
from hui_framework.io.formats import TableOptions
from hui_framework.jit import Array
from hui_framework.parallel import for_each
from hui_framework.sales import artefacts
from hui_framework.sales.amounts import Amounts, NumberColumn
from hui_framework.sales.columns import as_flags, encoded
from hui_framework.sales.sheets import Sheet

_NUMBER_ROLES = ("utility", "quantity", "price", "cost")


class TextColumn:
    """Identifiers. `007` is not `7`, but a float that holds 7.0 is."""

    def __init__(self, column: Any) -> None:
        self.rows, distinct = encoded(column)
        texts = given = distinct.cast(pa.string())
        if pa.types.is_floating(distinct.type):
            is_whole = pc.and_(
                pc.equal(distinct, pc.floor(distinct)), pc.less(pc.abs(distinct), 2.0**63)
            )
            texts = pc.if_else(
                is_whole, distinct.cast(pa.int64(), safe=False).cast(pa.string()), texts
            )
            texts = pc.if_else(pc.is_nan(distinct), "", texts)
        if not pc.all(pc.string_is_ascii(texts)).as_py():  # what looks alike is one item
            spaced = pc.replace_substring(texts, "\xa0", " ").to_pylist()
            texts = pa.array(
                [text and unicodedata.normalize("NFC", text) for text in spaced], pa.string()
            )
        self.cells = pc.fill_null(pc.utf8_trim_whitespace(texts), "")
        self.is_distinct: bool = self.cells.equals(given)  # tidying made no two cells alike
        self.is_whole = True  # no row was left out
        self.is_empty: Array = as_flags(pc.equal(self.cells, ""))
        is_number = pa.types.is_integer(distinct.type)
        self.is_suspect = not is_number and artefacts.has_suspects(self.cells)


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
    numbers = {role: column for role, column in columns.items() if role in _NUMBER_ROLES}

    def fail(role: str, row: int, cause: str) -> InputError:
        name = sheet.names[chosen[role]].strip()
        return InputError(f"{sheet.source}, {sheet.locate(row)}, column {name}: {cause}")

    marks = {role: options.decimal or _decimal_mark(role, numbers, fail) for role in numbers}
    faulty = {
        role: ~column.fits[marks[role]] if role in numbers else column.is_empty
        for role, column in columns.items()
        if role != "label"
    }
    texts = {role: column for role, column in columns.items() if role not in numbers}

    def money() -> list[Array]:
        """A part of a file may lack some of an order's lines, so its sums would show nothing."""
        return [
            column.amounts(marks[role], sheet.source).as_floats()[column.rows]
            for role, column in numbers.items()
            if role != "quantity" and not sheet.part
        ]

    is_total = np.zeros(len(loaded["item"]), bool)
    if suspects := {role: own for role, own in texts.items() if role != "label" and own.is_suspect}:
        _require_whole_codes(suspects, fail)
        if "transaction" in texts:
            is_total = artefacts.total_rows(texts["transaction"], texts["item"], money)
    kept: Any = slice(None)
    bad_rows = np.empty(0, np.int64)
    if is_total.any() or any(cells.any() for cells in faulty.values()):
        is_bad = np.any(
            [is_total, *(cells[columns[role].rows] for role, cells in faulty.items())], axis=0
        )
        is_blank = np.all([column.is_empty[column.rows] for column in columns.values()], axis=0)
        bad_rows, kept = np.flatnonzero(is_bad & ~is_blank), np.flatnonzero(~is_bad)
    if len(bad_rows) and not options.skip_bad_rows:
        row = int(bad_rows[0])
        skip = f"leave out the {count_of(len(bad_rows), 'row')} like it with --skip-bad-rows."
        if is_total[row]:
            raise InputError(
                f"{sheet.source}, {sheet.locate(row)}: this is a total, not a sale. Delete it, "
                f"or {skip}"
            )
        role = next(role for role, cells in faulty.items() if cells[columns[role].rows[row]])
        raise fail(role, row, f"{_fault(role, columns[role], row, marks)}, or {skip}")
    for column in texts.values():
        column.rows, column.is_whole = column.rows[kept], isinstance(kept, slice)
    amounts = {
        role: column.amounts(marks[role], sheet.source).take(column.rows[kept])
        for role, column in numbers.items()
    }
    return OrderLines(texts, amounts, len(bad_rows) + sheet.skipped())


def _require_whole_codes(
    columns: dict[str, TextColumn], fail: Callable[[str, int, str], InputError]
) -> None:
    for role, column in columns.items():
        if (is_rounded := artefacts.rounded_codes(column.cells)[column.rows]).any():
            row = int(is_rounded.argmax())
            raise fail(
                role,
                row,
                f"{column.cells[column.rows[row]].as_py()!r} is a long code that a spreadsheet "
                "has rounded, so different ones may look alike. Export the column as text.",
            )


def _fault(role: str, column: Any, row: int, marks: Mapping[str, str]) -> str:
    """What is wrong with a cell, and the remedy."""
    index = column.rows[row]
    if not (cell := column.cells[index].as_py()):
        if role == "transaction":  # as merged cells and pivot tables are saved
            return (
                "the cell is empty. If only an order's first line names it, fill the column "
                "down. Otherwise correct it"
            )
        return "the cell is empty. Correct it"
    cause = f"{cell[:60]!r} is not a number"
    if any(fits[index] for fits in column.fits.values()):
        cause += f" with the decimal mark {marks[role]!r} of the other cells"
    return f"{cause}. Correct it"


def _decimal_mark(
    role: str, numbers: dict[str, NumberColumn], fail: Callable[[str, int, str], InputError]
) -> str:
    """The column's own cells decide; failing that, those of the other columns."""
    column = numbers[role]
    if len(signs := column.currencies()) > 1:
        cell = pc.index(pc.match_substring(column.cells, signs[1]), True).as_py()
        raise fail(
            role,
            int((column.rows == cell).argmax()),
            f"it mixes the currencies {' and '.join(signs)}.",
        )
    votes = column.votes() or sum(other.votes() for other in numbers.values())
    if not votes and (cell := column.two_way_cell()) is not None:
        raise fail(
            role,
            int((column.rows == cell).argmax()),
            f"{column.cells[cell].as_py()!r} could hold a decimal mark or a thousands mark. Say "
            "which is the decimal mark: --decimal . or --decimal ,",
        )
    return "," if votes < 0 else "."
