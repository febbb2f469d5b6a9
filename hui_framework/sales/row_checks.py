"""Find the rows of a sheet that are no sales, and say what is wrong with the first."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow.compute as pc

from hui_framework.errors import InputError, count_of
from hui_framework.jit import Array
from hui_framework.sales import artefacts
from hui_framework.sales.amounts import NumberColumn
from hui_framework.sales.identifiers import TextColumn
from hui_framework.sales.sheets import Sheet


class RowChecks:
    """Each mapping is by role. `chosen` holds the columns' places in the sheet."""

    def __init__(
        self, sheet: Sheet, chosen: Mapping[str, int], columns: Mapping[str, Any], mark: str | None
    ) -> None:
        self._sheet, self._chosen, self._columns = sheet, chosen, columns
        self.numbers = {role: one for role, one in columns.items() if isinstance(one, NumberColumn)}
        self.texts = {role: one for role, one in columns.items() if isinstance(one, TextColumn)}
        self.marks = {role: mark or self._decimal_mark(role) for role in self.numbers}

    def good_rows(self, skip_bad_rows: bool) -> tuple[Array | slice, int]:
        """The rows to keep, and how many bad ones were skipped. A blank row is neither."""
        columns = self._columns
        faulty = {
            role: ~column.fits[self.marks[role]] if role in self.numbers else column.is_empty
            for role, column in columns.items()
            if role != "label"
        }
        self._require_whole_codes()
        is_total = self._total_rows()
        if not is_total.any() and not any(cells.any() for cells in faulty.values()):
            return slice(None), 0
        by_row = {role: cells[columns[role].rows] for role, cells in faulty.items()}
        is_bad = np.any([is_total, *by_row.values()], axis=0)
        is_blank = np.all([column.is_empty[column.rows] for column in columns.values()], axis=0)
        bad_rows = np.flatnonzero(is_bad & ~is_blank)
        if skip_bad_rows or not len(bad_rows):
            return np.flatnonzero(~is_bad), len(bad_rows)
        row = int(bad_rows[0])
        skip = f"leave out the {count_of(len(bad_rows), 'row')} like it with --skip-bad-rows."
        if is_total[row]:
            raise self._error(None, row, f"this is a total, not a sale. Delete it, or {skip}")
        role = next(role for role, is_faulty in by_row.items() if is_faulty[row])
        raise self._error(role, row, f"{self._fault(role, row)}, or {skip}")

    def _suspects(self) -> dict[str, TextColumn]:
        return {role: one for role, one in self.texts.items() if role != "label" and one.is_suspect}

    def _require_whole_codes(self) -> None:
        for role, column in self._suspects().items():
            if (is_rounded := artefacts.rounded_codes(column.cells)[column.rows]).any():
                row = int(is_rounded.argmax())
                raise self._error(
                    role,
                    row,
                    f"{column.cells[column.rows[row]].as_py()!r} is a long code that a spreadsheet "
                    "has rounded, so different ones may look alike. Export the column as text.",
                )

    def _total_rows(self) -> Array:
        if "transaction" in self.texts and self._suspects():
            return artefacts.total_rows(self.texts["transaction"], self.texts["item"], self._money)
        return np.zeros(len(self.texts["item"].rows), bool)

    def _money(self) -> list[Array]:
        """A part of a file may lack some of an order's lines, so its sums would show nothing."""
        return [
            column.amounts(self.marks[role], self._sheet.source).as_floats()[column.rows]
            for role, column in self.numbers.items()
            if role != "quantity" and not self._sheet.part
        ]

    def _fault(self, role: str, row: int) -> str:
        """What is wrong with a cell, and the remedy."""
        column = self._columns[role]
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
            cause += f" with the decimal mark {self.marks[role]!r} of the other cells"
        return f"{cause}. Correct it"

    def _decimal_mark(self, role: str) -> str:
        """The column's own cells decide; failing that, those of the other columns."""
        column = self.numbers[role]
        if len(signs := column.currencies()) > 1:
            cell = pc.index(pc.match_substring(column.cells, signs[1]), True).as_py()
            row = int((column.rows == cell).argmax())
            raise self._error(role, row, f"it mixes the currencies {' and '.join(signs)}.")
        votes = column.votes() or sum(other.votes() for other in self.numbers.values())
        if not votes and (cell := column.two_way_cell()) is not None:
            raise self._error(
                role,
                int((column.rows == cell).argmax()),
                f"{column.cells[cell].as_py()!r} could hold a decimal mark or a thousands mark. "
                "Say which is the decimal mark: --decimal . or --decimal ,",
            )
        return "," if votes < 0 else "."

    def _error(self, role: str | None, row: int, cause: str) -> InputError:
        sheet = self._sheet
        column = f", column {sheet.names[self._chosen[role]].strip()}" if role else ""
        return InputError(f"{sheet.source}, {sheet.locate(row)}{column}: {cause}")
