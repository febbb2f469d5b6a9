"""Find the rows of a sheet that are no sales, and say what is wrong with the first."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from hui_framework.errors import InputError, count_of
from hui_framework.io.formats import KEY_ROLES, Sheet, option_name
from hui_framework.jit import Array
from hui_framework.sales import artefacts
from hui_framework.sales.amounts import Amounts, NumberColumn, currencies_in, currency_code
from hui_framework.sales.columns import matching
from hui_framework.sales.guess_checks import names_first_lines_only, sits_on_one_line
from hui_framework.sales.identifiers import WHOLE_FLOAT, TextColumn, one_key
from hui_framework.sales.roles import Roles

_MAY_BE_EMPTY = ("discount", "discount_rate", "label", "customer", "levels")
_MANY_ROWS = 20


@dataclass(frozen=True)
class _Flaw:
    """The bad cells of one column."""

    role: str
    index: int  # of the column, in the sheet
    column: TextColumn | NumberColumn
    rows: Array  # true where the cell is bad


class RowChecks:
    """`texts` holds each role's columns, and `numbers` each role's one."""

    def __init__(
        self,
        sheet: Sheet,
        roles: Roles,
        texts: Mapping[str, list[TextColumn]],
        numbers: Mapping[str, NumberColumn],
        mark: str | None,
        is_no_day: Array | None = None,
    ) -> None:
        """`is_no_day` tells which of the cells of the date are no dates."""
        self._is_no_day = is_no_day
        self._sheet, self._roles, self._texts, self._numbers = sheet, roles, dict(texts), numbers
        self._suspect = {
            role
            for role, parts in texts.items()
            if not sheet.is_converted and any(artefacts.has_suspects(one.cells) for one in parts)
        }
        if "transaction" in self._suspect:
            self._texts["transaction"] = [
                part.respelt(WHOLE_FLOAT, r"\1") for part in texts["transaction"]
            ]
        self.keys = {role: one_key(parts) for role, parts in self._texts.items()}
        mark = "." if sheet.is_converted else mark
        self.marks = {role: mark or self._decimal_mark(role) for role in numbers}

    def amounts(self, role: str) -> Amounts:
        """By row."""
        column, sheet = self._numbers[role], self._sheet
        return column.amounts(self.marks[role], sheet.source, sheet.is_converted).take(column.rows)

    def good_rows(self, skip_bad_rows: bool) -> tuple[Array | slice, int]:
        """The rows to keep, and how many bad ones were skipped. A blank row is neither."""
        self._require_whole_codes()
        flaws, is_total = self._flaws(), self._total_rows()
        if not flaws and not is_total.any():
            return slice(None), 0
        columns: list[Any] = [*self._numbers.values(), *chain(*self._texts.values())]
        is_filled = ~np.all([column.is_empty[column.rows] for column in columns], axis=0)
        is_bad = np.any([is_total, *(flaw.rows for flaw in flaws)], axis=0)
        for flaw in flaws:
            # Skipping would leave a table that looks sound, and holds the wrong sales.
            if not skip_bad_rows or flaw.role in self._roles.guessed:
                self._require_sound_column(flaw, is_filled)
        bad_rows = np.flatnonzero(is_bad & is_filled)
        if skip_bad_rows or not len(bad_rows):
            return np.flatnonzero(~is_bad), len(bad_rows)
        row = int(bad_rows[0])
        skip = f"leave out the {count_of(len(bad_rows), 'row')} like it with --skip-bad-rows."
        if is_total[row]:
            raise self.error(None, row, f"this is a total, not a sale. Delete it, or {skip}")
        flaw = next(flaw for flaw in flaws if flaw.rows[row])
        remedy = "Correct it"
        if flaw.role == "transaction" and flaw.column.is_empty[flaw.column.rows[row]]:
            remedy = (
                "If only an order's first line names it, fill the column down. Otherwise correct it"
            )
        raise self.error(flaw.index, row, f"{self._cause(flaw, row)}. {remedy}, or {skip}")

    def _flaws(self) -> list[_Flaw]:
        found: list[tuple[str, int, Any, Array]] = []
        for role, parts in self._texts.items():
            for index, part in zip(self._roles.columns[role], parts, strict=True):
                # A product may lack a size, so a key of items needs only one of its columns.
                may_be_empty = role in _MAY_BE_EMPTY or (role == "item" and len(parts) > 1)
                is_bad = part.is_empty & (not may_be_empty)
                if role == "date" and self._is_no_day is not None:
                    is_bad |= self._is_no_day
                if role in self._suspect:
                    is_bad |= matching(part.cells, artefacts.ERROR)
                    is_bad |= matching(part.cells, artefacts.NO_ORDER) & (
                        role in ("transaction", "period")
                    )
                found.append((role, index, part, is_bad))
        if len(self._texts["item"]) > 1:
            key = self.keys["item"].respelt('^""$', "")
            found.append(("item", self._roles.columns["item"][0], key, key.is_empty))
        for role, column in self._numbers.items():
            is_bad = ~column.fits[self.marks[role]] & ~(column.is_empty & (role in _MAY_BE_EMPTY))
            found.append((role, self._roles.columns[role][0], column, is_bad))
        return [
            _Flaw(role, index, column, is_bad[column.rows])
            for role, index, column, is_bad in found
            if is_bad.any()
        ]

    def _require_sound_column(self, flaw: _Flaw, is_filled: Array) -> None:
        is_bad, is_empty = flaw.rows & is_filled, flaw.column.is_empty[flaw.column.rows]
        count, rows = int(is_bad.sum()), int(is_filled.sum())
        remedy = f"Name the right column with {option_name(flaw.role)}"
        if flaw.role == "utility":
            remedy += ", or give --quantity and --price"
        orders = self.keys.get("transaction")
        if not count:
            return
        if count == rows > 1 or (count > rows / 2 and count >= _MANY_ROWS):
            extent = f"All {rows:,} rows" if count == rows else f"{count:,} of the {rows:,} rows"
            cause = f"{extent} are bad in this column. {remedy}."
        elif flaw.role == "transaction" and names_first_lines_only(
            flaw.column.rows[is_filled], is_empty[is_filled]
        ):
            cause = "Only each order's first line names it, so fill the column down."
        elif (
            orders
            and flaw.role in self._numbers
            and sits_on_one_line(
                orders.rows[is_filled], ~is_empty[is_filled], self._sheet.names[flaw.index]
            )
        ):
            cause = f"The column has one value for each order, not one for each line. {remedy}."
        else:
            return
        row = int(is_bad.argmax())
        raise self.error(flaw.index, row, f"{self._cause(flaw, row)}. {cause}")

    def _require_whole_codes(self) -> None:
        for role in self._suspect.intersection(KEY_ROLES):
            for index, part in zip(self._roles.columns[role], self._texts[role], strict=True):
                if (is_rounded := matching(part.cells, artefacts.ROUNDED)[part.rows]).any():
                    row = int(is_rounded.argmax())
                    raise self.error(
                        index,
                        row,
                        f"{part.cells[part.rows[row]].as_py()!r} is a long code that was rounded "
                        "as a number, so different ones may look alike. Export the column as text.",
                    )

    def _total_rows(self) -> Array:
        orders, items = self.keys.get("transaction"), self.keys["item"]
        if orders is None or not self._suspect:
            return np.zeros(len(items.rows), bool)
        money = [role for role in ("utility", "price", "cost") if role in self._numbers]
        is_total = np.zeros(len(items.rows), bool)
        for part in self._texts["item"]:
            is_total |= artefacts.total_rows(
                orders, part, lambda: [self.amounts(role).as_floats() for role in money]
            )
        return is_total

    def _cause(self, flaw: _Flaw, row: int) -> str:
        column, index = flaw.column, flaw.column.rows[row]
        cell = column.cells[index].as_py()[:60]
        if column.is_empty[index]:
            return "the cell is empty"
        if matching(pa.array([cell]), artefacts.ERROR)[0]:
            return f"{cell!r} is a spreadsheet's error"
        if flaw.role == "date":
            return f"{cell!r} is not a whole date, such as 2024-01-31"
        if isinstance(column, TextColumn):
            return f"{cell!r} stands for no {'period' if flaw.role == 'period' else 'order'}"
        cause = f"{cell!r} is not a number"
        if any(fits[index] for fits in column.fits.values()):
            cause += f" with the decimal mark {self.marks[flaw.role]!r} of the other cells"
        return cause

    def currencies(self) -> dict[str, str]:
        """Each currency that the amounts or their headings name, with a place that names it."""
        found: dict[str, str] = {}
        for role, column in self._numbers.items():
            index, signs = self._roles.columns[role][0], column.currencies()
            if len(codes := {currency_code(sign): sign for sign in signs}) > 1:
                signs = list(codes.values())
                cell = matching(column.cells, re.escape(signs[1])).argmax()
                row = int((column.rows == cell).argmax())
                raise self.error(index, row, f"it mixes the currencies {' and '.join(signs)}.")
            name = self._sheet.names[index].strip()
            for sign in signs or currencies_in(pa.array([name])):
                found.setdefault(
                    currency_code(sign), f"{sign} in {self._sheet.source}, column {name}"
                )
        return found

    def _decimal_mark(self, role: str) -> str:
        """The column's own cells decide; failing that, those of the other columns."""
        column = self._numbers[role]
        votes = column.votes() or sum(other.votes() for other in self._numbers.values())
        if not votes and (cell := column.two_way_cell()) is not None:
            raise self.error(
                self._roles.columns[role][0],
                int((column.rows == cell).argmax()),
                f"{column.cells[cell].as_py()!r} could hold a decimal mark or a thousands mark. "
                "Say which is the decimal mark: --decimal . or --decimal ,",
            )
        return "," if votes < 0 else "."

    def error(self, index: int | None, row: int, cause: str) -> InputError:
        sheet = self._sheet
        column = "" if index is None else f", column {' '.join(sheet.names[index].split())}"
        elsewhere = index is not None and sheet.locate_cell(index, row)
        place = elsewhere or f"{sheet.source}, {sheet.locate(row)}"
        return InputError(f"{place}{column}: {cause}")
