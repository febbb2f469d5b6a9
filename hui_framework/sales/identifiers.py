"""A column of orders, items or labels, as text."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hui_framework.jit import Array
from hui_framework.sales.columns import as_flags, encoded

WHOLE_FLOAT = r"^(\d+)\.0+$"  # how a whole number is printed once its column has become floats
_JOINT = " / "
_HOLDS_JOINT = r'(^|\s)/(\s|$)|^"|^$'


@dataclass(frozen=True)
class TextColumn:
    """Identifiers. `007` is not `7`, but a float that holds 7.0 is."""

    rows: Array  # each row's index in `cells`
    cells: Any  # Arrow text
    is_distinct: bool = False  # no two cells are alike, and some row has each
    is_typed: bool = False  # they were numbers, which keep no leading zeros

    @staticmethod
    def of(column: Any) -> TextColumn:
        rows, distinct = encoded(column)
        texts = given = distinct.cast(pa.string())
        kind = distinct.type
        if pa.types.is_floating(kind):
            texts = _float_identifiers(distinct, texts)
        elif pa.types.is_decimal(kind):
            texts = pc.replace_substring_regex(texts, WHOLE_FLOAT, r"\1")
        elif pa.types.is_temporal(kind):  # a day is spelt alike in every type
            texts = pc.replace_substring_regex(texts, r"( 00:00:00)?(\.0+)?$", "")
        if not pc.all(pc.string_is_ascii(texts)).as_py():  # what looks alike is one item
            spaced = pc.replace_substring(texts, "\xa0", " ").to_pylist()
            texts = pa.array(
                [text and unicodedata.normalize("NFC", text) for text in spaced], pa.string()
            )
        cells = pc.fill_null(pc.utf8_trim_whitespace(texts), "")
        is_typed = pa.types.is_integer(kind) or pa.types.is_floating(kind)
        return TextColumn(rows, cells, cells.equals(given), is_typed)

    @property
    def is_empty(self) -> Array:
        return as_flags(pc.equal(self.cells, ""))

    def take(self, rows: Array | slice) -> TextColumn:
        is_whole = isinstance(rows, slice)
        return self if is_whole else replace(self, rows=self.rows[rows], is_distinct=False)

    def respelt(self, pattern: str, replacement: str) -> TextColumn:
        cells = pc.replace_substring_regex(self.cells, pattern, replacement)
        return replace(self, cells=cells, is_distinct=False)


def _float_identifiers(floats: Any, texts: Any) -> Any:
    """One too large to be exact is spelt as a spreadsheet shows a code that it has rounded."""
    values = floats.to_numpy(zero_copy_only=False)
    is_rounded = np.abs(values) >= 2.0 ** (np.finfo(values.dtype).nmant + 1)
    is_whole = (values == np.floor(values)) & ~is_rounded
    whole = pa.array(np.where(is_whole, values, 0).astype(np.int64)).cast(pa.string())
    texts = pc.if_else(np.isnan(values), "", pc.if_else(is_whole, whole, texts))
    shown = pa.array([f"{value:.5E}" for value in values[is_rounded]], pa.string())
    return pc.replace_with_mask(texts, pa.array(is_rounded), shown)


def one_key(parts: Sequence[TextColumn]) -> TextColumn:
    """Several columns as one, such as `north / 17`. Different cells never give the same text."""
    if len(parts) == 1:
        return parts[0]

    def quoted(part: TextColumn) -> TextColumn:
        inner = pc.replace_substring(part.cells, '"', '""')
        in_quotes = pc.binary_join_element_wise('"', inner, '"', "")
        needs_them = pc.match_substring_regex(part.cells, _HOLDS_JOINT)
        return replace(part, cells=pc.if_else(needs_them, in_quotes, part.cells))

    def joined(first: TextColumn, second: TextColumn) -> TextColumn:
        rows, pairs = encoded(pa.array(first.rows.astype(np.int64) << 32 | second.rows))
        ours, theirs = pairs.to_numpy() >> 32, pairs.to_numpy() & 0xFFFFFFFF
        cells = pc.binary_join_element_wise(
            first.cells.take(ours), second.cells.take(theirs), _JOINT
        )
        return TextColumn(rows, cells)

    return reduce(joined, map(quoted, parts)).respelt(f'({_JOINT}"")+$', "")


def shared_codes(columns: Sequence[TextColumn]) -> tuple[Array, Any]:
    """Number the identifiers that are in use, across files and stray spaces."""
    if len(columns) == 1 and columns[0].is_distinct:
        return columns[0].rows, columns[0].cells
    used = [np.full(len(column.cells), column.is_distinct) for column in columns]
    for flags, column in zip(used, columns, strict=True):
        flags[column.rows[:0] if column.is_distinct else column.rows] = True
    cells = pa.concat_arrays(
        [column.cells.filter(flags) for flags, column in zip(used, columns, strict=True)]
    )
    if not len(cells):
        return np.empty(0, np.int32), cells
    numbers, distinct = encoded(cells)
    offsets = np.cumsum([0, *(flags.sum() for flags in used)])
    by_cell = (
        numbers[offset + flags.cumsum() - 1] for offset, flags in zip(offsets, used, strict=False)
    )
    return np.concatenate(
        [own.take(column.rows) for own, column in zip(by_cell, columns, strict=True)]
    ), distinct
