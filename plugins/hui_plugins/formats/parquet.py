"""Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, pairwise
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet

from hui_framework import InputError
from hui_framework.kit import CONVERTED_NAMES, Sheet, Source, TableOptions, is_out_of_memory


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    try:
        with source.open() as file:
            yield pyarrow.parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
    except pa.ArrowException as error:
        if is_out_of_memory(error):
            raise MemoryError from None
        raise InputError(f"Cannot read {source.name} as Parquet: {error}") from None


def open_sheet(source: Source, options: TableOptions) -> Sheet:
    with _opened(source) as file:
        schema, row_count = file.schema_arrow, file.metadata.num_rows
    stored = schema.names
    is_converted = stored == CONVERTED_NAMES and schema.types[1] == pa.large_string()
    is_converted &= (
        not schema.metadata
        and not pa.types.is_floating(schema.types[-1])
        and schema.types[0] != pa.large_string()
    )
    keys = {name: value for name, value in (source.keys or {}).items() if name not in stored}
    names = [*stored, *keys]

    def part(rows: range) -> Sheet:
        def load(indexes: list[int], _: list[bool]) -> list[Any]:
            wanted = [names[index] for index in indexes]
            with _opened(source) as file:
                table = _read_rows(file, list(set(wanted) - keys.keys()), rows)
            return [
                pa.repeat(keys[name], len(rows)) if name in keys else table[name] for name in wanted
            ]

        return Sheet(
            source.name,
            names,
            load,
            lambda row: f"row {rows[row] + 1}",
            int,
            len(rows),
            part,
            is_converted,
        )

    return part(range(row_count))


def _read_rows(file: Any, columns: list[str], rows: range) -> Any:
    """In batches, as one row group can be larger than a worker's memory."""
    if len(rows) == file.metadata.num_rows:
        return file.read(columns)
    sizes = (file.metadata.row_group(index).num_rows for index in range(file.num_row_groups))
    spans = list(pairwise(accumulate(sizes, initial=0)))
    groups = [n for n, (start, end) in enumerate(spans) if start < rows.stop and rows.start < end]
    at, batches = spans[groups[0]][0], []
    for batch in file.iter_batches(row_groups=groups, columns=columns):
        if at + len(batch) > rows.start:
            batches.append(batch[max(rows.start - at, 0) : rows.stop - at])
        if (at := at + len(batch)) >= rows.stop:
            break
    return pa.Table.from_batches(batches)


def write(table: Any, file: BinaryIO) -> None:
    pyarrow.parquet.write_table(table, file)
