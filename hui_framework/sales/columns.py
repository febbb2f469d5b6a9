"""Arrow columns as their distinct cells, so that each is looked at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hui_framework.jit import Array

_SAMPLE = 10_000  # rows


def encoded(column: Any) -> tuple[Array, Any]:
    """Each row's index among the distinct cells, and those cells. A null is a cell too."""
    if isinstance(column, pa.DictionaryArray):  # as a join gives: only its numbers need hashing
        rows, used = encoded(column.indices)
        merged, distinct = _hashed(comparable(column.dictionary).take(used))
        return rows if len(distinct) == len(used) else merged[rows], distinct
    column = comparable(column)
    # An order's lines mostly lie together, and comparing neighbours costs less than hashing.
    if len(column) > _SAMPLE and changes(column[:_SAMPLE]).mean() < 0.5:
        is_first = changes(column)
        firsts = column.filter(is_first)
        if _ascends(firsts):  # then no order comes back
            firsts = firsts.combine_chunks() if isinstance(firsts, pa.ChunkedArray) else firsts
            rows, distinct = np.arange(len(firsts), dtype=np.int32), firsts
        else:
            rows, distinct = _hashed(firsts)
        return np.repeat(rows, np.diff(np.flatnonzero(is_first), append=len(column))), distinct
    return _hashed(column)


def comparable(column: Any) -> Any:
    """In a type that Arrow's functions take."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_null(column.type) or pa.types.is_string_view(column.type):
        column = column.cast(pa.string())
    return column


def changes(column: Any) -> Array:
    """Which cells may differ from the one above."""
    differs = pc.not_equal(column[1:], column[:-1]).fill_null(True)
    return np.concatenate([[True], as_flags(differs)])


def _ascends(cells: Any) -> bool:
    """Text goes by its length first, as numbers do."""
    rises = pc.greater(cells[1:], cells[:-1])
    if pa.types.is_string(cells.type):
        growth = np.diff(pc.binary_length(cells).fill_null(0).to_numpy())
        rises = pc.if_else(growth == 0, rises, growth > 0)
    return not cells.null_count and bool(pc.all(rises).as_py())


def _hashed(column: Any) -> tuple[Array, Any]:
    coded = pc.dictionary_encode(column, null_encoding="encode")
    chunks = coded.chunks if isinstance(coded, pa.ChunkedArray) else [coded]
    if not chunks:  # Arrow leaves out the empty ones
        return np.empty(0, np.int32), pa.array([], column.type)
    return end_to_end([chunk.indices.to_numpy() for chunk in chunks]), chunks[-1].dictionary


def end_to_end(arrays: Sequence[Array]) -> Array:
    """Concatenated, but a lone array is not copied."""
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def as_flags(booleans: Any) -> Array:
    flags: Array = booleans.to_numpy(zero_copy_only=False)
    return flags


def matching(cells: Any, pattern: str) -> Array:
    return as_flags(pc.match_substring_regex(cells, pattern))
