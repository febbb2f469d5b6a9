"""Days from a column of dates, in the spellings that people and programs use."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy from dateutil import parser

from hui_framework.data.database import EPOCH
from hui_framework.errors import InputError
from hui_framework.jit import Array
from hui_framework.sales.columns import encoded
from hui_framework.sales.identifiers import TextColumn

NO_DAY = -(2**31)

_TIME_OF_DAY = (
    r"(?:^|[T ,]+|,? at )\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?"
    r"(?: ?[AaPp]\.?[Mm]\.?)?(?: ?(?:Z|[-+][\d:]+|[A-Z]{3,4}))?"
)
_THREE_NUMBERS = re.compile(r"(\d{1,4})([-./ ]) ?(\d\d?)\2 ?(\d{1,4})\.?")
_EXCEL_EPOCH = date(1899, 12, 30)


def without_times(column: Any) -> TextColumn:
    """Each cell's day, as it is written. A moment counts where it happened, in its own zone."""
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.date32())
    texts = TextColumn.of(column)
    rows, cells = encoded(pc.replace_substring_regex(texts.cells, _TIME_OF_DAY, ""))
    numbers = pa.array(map(_day_of_number, cells.to_pylist()), pa.string())
    merged, cells = encoded(numbers)
    return TextColumn(merged[rows][texts.rows], cells)


def _day_of_number(text: str) -> str:
    """For a moment that is written as one number."""
    if re.fullmatch(r"(19|20)\d{10}(\d\d)?", text):
        return text[:8]
    if re.fullmatch(r"\d{10}(\d{3}){0,3}(\.\d*)?", text):  # since 1970, in seconds or finer
        return str(EPOCH + timedelta(int(text[:10]) // 86_400))
    if re.fullmatch(r"[2-7]\d{4}(\.\d+)?", text):
        return str(_EXCEL_EPOCH + timedelta(int(text[:5])))
    return text


def days_of(cells: list[str], order: str | None, place: str) -> Array:
    """Days since 1970, or `NO_DAY`. All the cells together must settle which number is the day."""
    parts = [_THREE_NUMBERS.fullmatch(cell) for cell in cells]
    readings = [
        [_numeric(one, way) if one else None for one in parts]
        for way in ([order] if order else _possible_orders([one for one in parts if one]))
    ]
    open_cells = [at for at in range(len(cells)) if any(reading[at] for reading in readings)]
    fitting = [reading for reading in readings if all(reading[at] for at in open_cells)]
    for at in open_cells:
        days = sorted({day for reading in fitting or readings if (day := reading[at])})
        if len(days) > 1 and fitting:
            raise InputError(
                f"{place}: {cells[at]!r} could be {days[0]} or {days[1]}, and no other cell tells "
                "which. Give --date-order dmy, mdy or ymd."
            )
    if not fitting:
        one, other = (next(cells[at] for at in open_cells if not way[at]) for way in readings[:2])
        raise InputError(f"{place}: {one!r} and {other!r} put the day in different places.")
    found = (fitting[0][at] if parts[at] else _spelt_out(cell) for at, cell in enumerate(cells))
    return np.array([(day - EPOCH).days if day else NO_DAY for day in found], np.int64)


def _possible_orders(parts: list[re.Match[str]]) -> list[str]:
    """A year of two digits can come first too, where it has hyphens or that number varies least."""
    firsts, lasts = ({one[group] for one in parts if len(one[1] + one[4]) == 4} for group in (1, 4))
    has_hyphens = any(one[2] == "-" and len(one[1] + one[4]) == 4 for one in parts)
    return ["dmy", "mdy", *["ymd"] * (has_hyphens or len(firsts) < min(len(lasts), 3))]


def _numeric(parts: re.Match[str], order: str) -> date | None:
    order = "ymd" if len(parts[1]) > 2 else order
    year, month, day = (parts.group(1, 3, 4)[order.index(letter)] for letter in "ymd")
    if len(year) in (2, 4):
        century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
        with suppress(ValueError):
            return date(century + int(year), int(month), int(day))
    return None


def _spelt_out(text: str) -> date | None:
    """Such as "5 Jan 2024". What the text leaves out would differ between the two defaults."""
    if re.fullmatch(r"(19|20)\d{6}|(?=.*[A-Za-z]{3}).{6,40}", text):
        with suppress(ValueError, OverflowError):
            defaults = datetime(2000, 1, 1), datetime(2001, 3, 3)
            days = {parser.parse(text, default=one, ignoretz=True).date() for one in defaults}
            return days.pop() if len(days) == 1 else None
    return None
