"""Excel workbooks."""

import io
import re
import traceback
import zipfile
import zlib
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import python_calamine
import xlsxwriter
from xlsxwriter.utility import xl_cell_to_rowcol

from hui_framework.errors import InputError, LimitError, suggest
from hui_framework.files import scratch_folder
from hui_framework.io.decimals import short_decimals
from hui_framework.io.formats import TableOptions
from hui_framework.io.limits import require_sane_unpacking
from hui_framework.io.sources import Source
from hui_framework.sales.sheets import HEADER_ROWS, Sheet, header_row
from hui_plugins.formats.cells import with_items_joined

MOST_CELLS = 200_000_000  # read
_MOST_ROWS, _LONGEST_CELL = 2**20 - 1, 32_767


def open_sheet(source: Source, options: TableOptions) -> Sheet:
    try:
        with source.open() as file:
            content = io.BytesIO(file.read())
        _require_sane_size(content, source.name)
        book = python_calamine.CalamineWorkbook.from_filelike(content)
        name = _sheet_name(book, options, source.name)
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        # Row by row, so that Ctrl-C gets a turn; as tuples, which the collector soon ignores.
        rows = [tuple(row) for row in sheet.iter_rows()]
    except (python_calamine.CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"Cannot read {source.name} as a workbook: {error}.") from None
    if not rows:
        raise InputError(f"{source.name}: the sheet {name!r} is empty.")
    above = header_row(rows[:HEADER_ROWS], options)[0]

    def load(indexes: list[int], are_numbers: list[bool]) -> list[Any]:
        columns = ([row[index] for row in rows[above + 1 :]] for index in indexes)
        return [
            _numbers(cells) if is_number else pa.array(map(_text, cells), pa.string())
            for cells, is_number in zip(columns, are_numbers, strict=True)
        ]

    names = list(map(_text, rows[above]))
    return Sheet(f"{source.name} (sheet {name})", names, load, lambda row: f"row {above + row + 2}")


def _require_sane_size(content: io.BytesIO, source: str) -> None:
    """calamine holds a sheet as one rectangle, and ends the process if that does not fit."""
    if zipfile.is_zipfile(content):
        with zipfile.ZipFile(content) as archive:
            members = archive.infolist()
            unpacked = sum(member.file_size for member in members)
            require_sane_unpacking(len(content.getvalue()), unpacked, source)
            for member in (one for one in members if one.filename.startswith("xl/worksheets/")):
                corner = re.search(
                    rb'dimension ref="\w+:([A-Z]+\d+)', archive.open(member).read(4096)
                )
                rows, columns = xl_cell_to_rowcol(corner[1].decode()) if corner else (0, 0)
                if corner and (rows + 1) * (columns + 1) > MOST_CELLS:
                    raise InputError(
                        f"{source}: a sheet reaches to cell {corner[1].decode()}, over the limit "
                        f"of {MOST_CELLS:,} cells. Delete the stray ones, or save it as CSV."
                    )
    content.seek(0)


def _sheet_name(book: Any, options: TableOptions, source: str) -> str:
    names: list[str] = book.sheet_names
    if options.sheet is not None:
        wanted = str(options.sheet).casefold()
        numbered = [name for number, name in enumerate(names, 1) if str(number) == wanted]
        for name in [name for name in names if name.casefold() == wanted] + numbered:
            return name
        raise InputError(f"{source} has no sheet {options.sheet!r}. {suggest(wanted, names)}")
    filled = [
        name
        for name in names
        if names[1:] and book.get_sheet_by_name(name, load_merged_cells=False).height
    ] or names
    if len(filled) > 1:
        raise InputError(
            f"{source} has several sheets: {', '.join(filled)}. Choose one with --sheet."
        )
    return filled[0]


def _text(cell: Any) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _numbers(cells: list[Any]) -> Any:
    if all(type(cell) in (int, float) or cell == "" for cell in cells):
        return pa.array([None if cell == "" else float(cell) for cell in cells], pa.float64())

    def spelt(cell: Any) -> str:
        """A number among text is written so that neither decimal mark can misread it."""
        if type(cell) is not float:
            return str(cell)
        if short := short_decimals(np.array([cell])):
            return f"{short[0][0]}e-{short[1][0]}"
        mantissa, exponent = f"{cell:.16e}".replace(".", "").split("e")
        return f"{mantissa}e{int(exponent) - 16}"

    spellings = {cell: spelt(cell) for cell in {cell for cell in cells if type(cell) is float}}
    return pa.array(
        [spellings[cell] if type(cell) is float else str(cell) for cell in cells], pa.string()
    )


def write(table: Any, file: BinaryIO) -> None:
    if len(table) > _MOST_ROWS:
        raise LimitError(
            f"A sheet holds {_MOST_ROWS:,} rows, not {len(table):,}. Write .csv or .parquet."
        )
    try:
        file.write(_workbook(table))
    except xlsxwriter.exceptions.FileCreateError as error:  # in its temporary files
        traceback.clear_frames(error.args[0].__traceback__)  # or its open zip complains at exit
        raise error.args[0] from None


def _workbook(table: Any) -> bytes:
    content = io.BytesIO()
    with (
        scratch_folder() as folder,
        xlsxwriter.Workbook(content, {"constant_memory": True, "tmpdir": folder}) as book,
    ):
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, table.column_names, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, table.num_columns - 1, 14)
        if "items" in table.column_names:
            sheet.set_column(0, 0, 70)
        columns = (column.to_pylist() for column in with_items_joined(table).columns)
        for row, cells in enumerate(zip(*columns, strict=True), 1):
            for column, cell in enumerate(cells):
                _write_cell(sheet, row, column, cell)
    return content.getvalue()


def _write_cell(sheet: Any, row: int, column: int, cell: Any) -> None:
    text = str(cell)
    if len(text) > _LONGEST_CELL:
        raise LimitError(f"A cell holds {_LONGEST_CELL:,} letters at most. Write .csv instead.")
    if text.startswith("<r>"):  # write_string would pass it on as raw XML
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif isinstance(cell, str) or len(text.replace(".", "").strip("-0")) > 15:
        sheet.write_string(row, column, text)  # never a formula or a link; Excel keeps 15 digits
    else:
        sheet.write(row, column, cell)
