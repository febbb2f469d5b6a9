"""A sheet with only some of another's rows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from hui_framework.errors import InputError, count_of
from hui_framework.io.formats import Sheet
from hui_framework.jit import Array
from hui_framework.sales.columns import comparable


class Subset:
    """Which rows are kept is known only once some columns are loaded."""

    def __init__(self, whole: Sheet, skips_bad_rows: bool) -> None:
        self._whole, self._skips = whole, skips_bad_rows
        self._is_kept: Array | None = None
        self._skipped = 0

    def sheet(self, **changes: Any) -> Sheet:
        whole = self._whole
        own: dict[str, Any] = {
            "locate": lambda row: whole.locate(self.origin(row)),
            "locate_cell": lambda column, row: whole.locate_cell(column, self.origin(row)),
            "skipped": lambda: whole.skipped() + self._skipped,
        }
        return replace(whole, part=None, **own | changes)

    def origin(self, row: int) -> int:
        return row if self._is_kept is None else int(np.flatnonzero(self._is_kept)[row])

    def refuse_or_skip(self, is_bad: Array, index: int, cause: str) -> None:
        """`cause` is that of the first bad row."""
        count, row, sheet = int(is_bad.sum()), int(is_bad.argmax()), self._whole
        if not self._skips:
            place = sheet.locate_cell(index, row) or f"{sheet.source}, {sheet.locate(row)}"
            raise InputError(
                f"{place}, column {sheet.names[index].strip()}: {cause}. Correct it, or leave out "
                f"the {count_of(count, 'row')} like it with --skip-bad-rows."
            )
        self._skipped += count

    def kept(self, columns: list[Any], is_kept: Array) -> list[Any]:
        if is_kept.all():
            return columns
        self._is_kept, mask = is_kept, pa.array(is_kept)
        return [
            (one if isinstance(one, pa.DictionaryArray) else comparable(one)).filter(mask)
            for one in columns
        ]
