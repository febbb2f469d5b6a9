"""`hui.convert`: write a database as an SPMF file or as a table of order lines."""

from pathlib import Path
from typing import Any

from hui_framework.errors import InputError
from hui_framework.io.formats import files_among
from hui_framework.io.paths import input_files
from hui_framework.io.sources import PathLike
from hui_framework.io.spmf.writer import write_spmf
from hui_framework.runs.output import Output, require_writable, writing
from hui_framework.runs.reading import Data, read
from hui_framework.support.notices import notice
lazy from hui_framework.io.arrow import lines_table


def convert(data: Data, output: PathLike, *, format: str | None = None, **table: Any) -> None:
    """Write data as an SPMF file, or as a table of order lines.

    Args:
        data: Paths, a data frame, a `Database`, or a list of `{item: utility}` dicts.
        output: The file to write: .txt, .csv, .parquet or .xlsx.
        format: Its format, in place of the one that its extension names.
        **table: The options of `hui.read`, for a sales table.
    """
    target = Output(Path(output), format).format
    require_writable(Path(output), input_files(data, files_among(table)))
    if not target.write or target.name in ("html", "jsonl"):
        raise InputError(
            f"Data cannot be written as {target.name}. Use .txt, .csv, .parquet or .xlsx."
        )
    database = read(data, **table)
    database.require_no_taxonomy("Converting")
    with writing(Path(output)) as file:
        if target.name != "spmf":
            target.write(lines_table(database), file)
            return
        write_spmf(database, file)
    if database.places:
        notice(
            f"SPMF takes whole numbers, so it will see the utilities times {10**database.places:,}."
        )
    if max(database.gains, database.losses) >= 2**31:
        notice("The utilities add up to more than 32 bits, where SPMF's sums may overflow.")
