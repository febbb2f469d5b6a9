"""Write a database in the SPMF utility format."""

import re
from collections.abc import Sequence
from typing import BinaryIO

import numpy as np

from hui_framework.data.database import Database
from hui_framework.io.spmf.lines import COLON, MINUS, NEWLINE, SPACE
from hui_framework.io.text import put_amount
from hui_framework.jit import Array, Bytes, Int32s, Int64s, kernel
from hui_framework.support.parallel import even_ranges
from hui_framework.support.shown_text import printable

_PART_CELLS = 1 << 18


def item_numbers(labels: Sequence[str]) -> Array:
    """SPMF reads only whole numbers as items: the labels if they are such, else 1, 2, 3..."""
    if re.fullmatch(r"((0|[1-9][0-9]{0,8})\n)*+", "\n".join([*labels, ""])):
        return np.array(labels, np.int64)
    return np.arange(1, len(labels) + 1)


def write_spmf(database: Database, file: BinaryIO) -> None:
    """Labels that SPMF could not read go in `@ITEM` lines, and decimals become whole numbers."""
    labels, numbers = database.labels, item_numbers(database.labels)
    if list(labels) != list(map(str, numbers.tolist())):
        names = (f"@ITEM={number}={printable(label)}\n" for number, label in enumerate(labels, 1))
        file.write(f"@CONVERTED_FROM_TEXT\n{''.join(names)}".encode())
    if database.places:
        file.write(f"@PLACES={database.places}\n".encode())
    periods = database.columns.get("period", np.empty(0, np.int64))
    if periods.dtype != np.int64 or periods.min(initial=0) < 0:
        periods = np.unique(periods, return_inverse=True)[1].astype(np.int64)
    for first, last in even_ranges(database.starts, len(database.items) // _PART_CELLS):
        starts = database.starts[first : last + 1]
        text = np.empty(34 * (starts[-1] - starts[0]) + 56 * len(starts), np.uint8)
        size = _format(
            starts, database.items, database.utilities, numbers, periods[first:last], text
        )
        file.write(text[:size].data)


def _put_signed(text: Bytes, at: int, amount: int, then: int) -> int:
    text[at] = MINUS
    at = put_amount(text, at + (amount < 0), abs(amount), 0)
    text[at] = then
    return at + 1


@kernel
def _format(
    starts: Int64s, items: Int32s, utilities: Int64s, numbers: Int64s, periods: Int64s, text: Bytes
) -> int:
    at = 0
    for row in range(len(starts) - 1):
        start, end, total = starts[row], starts[row + 1], 0
        if start == end:
            continue
        for cell in range(start, end):
            at = _put_signed(text, at, numbers[items[cell]], SPACE if cell + 1 < end else COLON)
            total += max(utilities[cell], 0)  # SPMF's miners take the total as their bound
        at = _put_signed(text, at, total, COLON)
        for cell in range(start, end):
            at = _put_signed(text, at, utilities[cell], SPACE if cell + 1 < end else NEWLINE)
        if len(periods):
            text[at - 1] = COLON
            at = _put_signed(text, at, periods[row], NEWLINE)
    return at
