"""A column of orders, items or labels, as text."""

import unicodedata
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from hui_framework.jit import Array
from hui_framework.sales import artefacts
from hui_framework.sales.columns import as_flags, encoded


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
