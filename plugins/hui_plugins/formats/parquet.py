"""Parquet."""

from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet

from hui_framework.errors import InputError
from hui_framework.io.formats import TableOptions
from hui_framework.io.sources import Source
from hui_framework.sales.sheets import Sheet


def open_sheet(source: Source, options: TableOptions) -> Sheet:
    def guarded(read: Any) -> Any:
        try:
            with source.open() as file:
                return read(pyarrow.parquet.ParquetFile(file))
        except pa.ArrowException as error:
            raise InputError(f"Cannot read {source.name} as Parquet: {error}") from None

    def load(indexes: list[int], _: list[bool]) -> list[Any]:
        table = guarded(lambda file: file.read(list({names[index] for index in indexes})))
        return [table[names[index]] for index in indexes]

    names = guarded(lambda file: file.schema_arrow.names)
    return Sheet(source.name, names, load, lambda row: f"row {row + 1}")


def write(table: Any, file: BinaryIO) -> None:
    pyarrow.parquet.write_table(table, file)
