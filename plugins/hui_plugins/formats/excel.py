"""Read workbooks."""

import io
import re
import zipfile
import zlib
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import python_calamine
from xlsxwriter.utility import xl_cell_to_rowcol

from hui_framework import InputError
from hui_framework.kit import (
    CONVERTED_NAMES,
    HEADER_ROWS,
    Sheet,
    Source,
    TableOptions,
    header_row,
    mixed_column,
    require_names,
    require_sane_unpacking,
    suggest,
)
from hui_plugins.formats.formulas import uncalculated

MOST_CELLS = 200_000_000  # read
DIGITS = 15  # that Excel keeps of a number
_LARGEST_EXACT = 10**DIGITS


def open_sheet(source: Source, options: TableOptions) -> Sheet:
    try:
        with source.open() as file:
            content = io.BytesIO(file.read())
        _require_sane_size(content, source.name)
        book = python_calamine.CalamineWorkbook.from_filelike(content)
        name = _sheet_name(book, options, source.name)
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        # Row by row, so that Ctrl-C gets a turn; as tuples, which the collector soon ignores.
        rows = [tuple(row) for row in sheet.iter_rows(preserve_errors=True)]
    except (python_calamine.CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"Cannot read {source.name} as a workbook: {error}.") from None
    if not rows:
        raise InputError(f"{source.name}: the sheet {name!r} is empty.")
    above = header_row(rows[:HEADER_ROWS], options)[0]

    names, title = list(map(_text, rows[above])), f"{source.name} (sheet {name})"
    require_names(names, options, title)
    above -= options.no_header
    body = rows[above + 1 :]

    def load(indexes: list[int], are_numbers: list[bool]) -> list[Any]:
        columns = [[row[index] for row in body] for index in indexes]
        if any(0 in cells or "" in cells for cells in columns):
            first = (sheet.start or (0, 0))[1]
            for cell in uncalculated(content, name, {first + index for index in indexes})[:1]:
                raise InputError(
                    f"{title}, cell {cell}: its formula has never been calculated, so the file "
                    "holds no value. Open it in a spreadsheet, recalculate it, and save it."
                )
        return list(map(_column, columns, are_numbers, strict=True))

    is_converted = names == CONVERTED_NAMES and _has_our_layout(content)
    return Sheet(
        title, names, load, lambda row: f"row {above + row + 2}", is_converted=is_converted
    )


def _has_our_layout(content: io.BytesIO) -> bool:
    """Whether the first sheet has the frozen header and the column widths that hui gives it."""
    if not zipfile.is_zipfile(content):
        return False
    with zipfile.ZipFile(content) as archive, suppress(KeyError):
        start = archive.open("xl/worksheets/sheet1.xml").read(4096)
        return b'state="frozen"' in start and b'<col min="1" max="3" width="14.71' in start
    return False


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
    if isinstance(cell, python_calamine.CellError):
        return cell.value
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _column(cells: list[Any], is_number: bool) -> Any:
    kinds = set(map(type, cells))
    if python_calamine.CellError in kinds:
        cells = [_text(cell) if type(cell) is python_calamine.CellError else cell for cell in cells]
    elif kinds <= {int, float, str} and not any(type(cell) is str and cell for cell in cells):
        numbers = pa.array([None if cell == "" else float(cell) for cell in cells], pa.float64())
        if is_number or (pc.max(pc.abs(numbers)).as_py() or 0) < _LARGEST_EXACT:
            return numbers
    return mixed_column(cells, is_number, _LARGEST_EXACT)
