"""--where: keep the rows whose cells meet some conditions."""

import operator
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from hui_framework.errors import InputError, count_of, some_of
from hui_framework.io.formats import Sheet, TableOptions
from hui_framework.jit import Array
from hui_framework.sales.amounts import NumberColumn, floats_of
from hui_framework.sales.columns import matching
from hui_framework.sales.dates import NO_DAY, days_of, without_times
from hui_framework.sales.identifiers import TextColumn
from hui_framework.sales.roles import columns_named, find_column
from hui_framework.sales.views.subsets import Subset
from hui_framework.support.arguments import as_list, wildcard_pattern
from hui_framework.support.notices import notice

_SIGNS = {"=": operator.eq, "!=": operator.eq, "<": operator.lt, "<=": operator.le}
_SIGNS |= {">": operator.gt, ">=": operator.ge}
_CONDITION = re.compile(r"\s*(.+?)\s*(!=|<>|<=|>=|==?|<|>)\s*(.*?)\s*", re.DOTALL)
_NUMBER = r"[-+]?(0|[1-9]\d*)(\.\d+)?"
_DAY = r"\d{4}-\d\d?-\d\d?"


@dataclass(frozen=True)
class Condition:
    column: str
    sign: str
    value: str

    def __str__(self) -> str:
        return f"{self.column}{self.sign}{self.value}"

    def applies_to(self, sheet: Sheet) -> bool:
        return bool(columns_named(sheet.names, self.column))


def conditions_of(where: Any) -> list[Condition]:
    conditions = []
    for text in map(str, as_list(where)):
        if not (parts := _CONDITION.fullmatch(text)):
            raise InputError(
                f"--where takes a column, one of = != < <= > >=, and a value, not {text!r}."
            )
        sign = {"==": "=", "<>": "!="}.get(parts[2], parts[2])
        value = re.sub(r"""^(['"])(.*)\1$""", r"\2", parts[3])
        if sign not in ("=", "!=") and not re.fullmatch(f"{_NUMBER}|{_DAY}", value):
            raise InputError(
                f"--where {text!r}: {sign} takes a number, or a day such as 2024-01-31."
            )
        conditions.append(Condition(parts[1], sign, value))
    return conditions


def filtered(sheet: Sheet, conditions: list[Condition], options: TableOptions) -> Sheet:
    """A row must meet all the conditions, but only one of several = on one column."""
    if not conditions:
        return sheet
    tested = [find_column(sheet, "where", condition.column) for condition in conditions]
    subset = Subset(sheet, options.skip_bad_rows)

    def load(indexes: list[int], are_numbers: list[bool]) -> list[Any]:
        columns = sheet.load([*indexes, *tested], are_numbers + [False] * len(tested))
        if not len(columns[-1]):
            return columns[: len(indexes)]
        tests: dict[object, Array] = {}
        flaws: list[tuple[Array, int, str]] = []
        unmet = []
        for condition, index, column in zip(
            conditions, tested, columns[len(indexes) :], strict=True
        ):
            meets, is_bad = _test(condition, column, options, sheet.source)
            if condition.sign == "=" and not meets.any():
                values = some_of(filter(None, TextColumn.of(column).cells.to_pylist()))
                unmet.append(f" The column {condition.column} has {values}.")
            key = index if condition.sign == "=" else condition
            tests[key] = meets | tests.get(key, False)
            if is_bad is not None:
                tests[key] |= is_bad  # it is bad only if no other condition leaves the row out
                flaws.append((is_bad, index, f"the cell cannot be compared with {condition.value}"))
        is_kept = np.logical_and.reduce(list(tests.values()))
        for is_bad, index, cause in flaws:
            if (is_bad := is_bad & is_kept).any():
                subset.refuse_or_skip(is_bad, index, cause)
                is_kept = is_kept & ~is_bad
        told = " and ".join(f"--where {str(condition)!r}" for condition in conditions)
        if not is_kept.any():
            notice(f"{sheet.source}: no row meets {told}.{''.join(unmet)}")
        else:
            notice(
                f"{sheet.source}: {is_kept.sum():,} of {count_of(len(is_kept), 'row')} meet {told}."
            )
        return subset.kept(columns[: len(indexes)], is_kept)

    return subset.sheet(load=load)


def _test(
    condition: Condition, column: Any, options: TableOptions, source: str
) -> tuple[Array, Array | None]:
    """By row: whether it meets the condition; and whether it cannot be told, if so for any."""
    value, compare = condition.value, _SIGNS[condition.sign]
    place, is_equality = f"{source}, column {condition.column}", compare is operator.eq
    texts: TextColumn | NumberColumn
    if re.fullmatch(_DAY, value):
        texts, day = without_times(column), days_of([value], None, place)[0]
        if day == NO_DAY:
            raise InputError(f"--where {str(condition)!r}: there is no such day.")
        days = days_of(texts.cells.to_pylist(), options.date_order, place)
        is_known, meets = days != NO_DAY, compare(days, day)
    elif re.fullmatch(_NUMBER, value) and (not is_equality or len(value) < 15):
        texts = NumberColumn(column)
        numbers = floats_of(texts, options.decimal, source, condition.column)
        is_known, meets = ~np.isnan(numbers), compare(numbers, float(value))
        meets &= ~(matching(texts.cells, r"^0\d") & is_equality)  # the code 007 is not 7
    else:
        texts = TextColumn.of(column)
        is_known = meets = matching(texts.cells, f"(?is)^{wildcard_pattern(value)}$")
    meets = (meets & is_known) ^ (condition.sign == "!=")
    is_bad = ~is_known & ~texts.is_empty & (not is_equality)
    return meets[texts.rows], is_bad[texts.rows] if is_bad.any() else None
