"""Write workbooks."""

import io
import traceback
from decimal import Decimal
from typing import Any, BinaryIO

import pyarrow as pa
import xlsxwriter

from hui_framework import LimitError
from hui_framework.kit import CONVERTED_NAMES, Caption, caption_of, scratch_folder
from hui_plugins.formats.excel import DIGITS
from hui_plugins.formats.joined_items import with_items_joined

_MOST_ROWS, _LONGEST_CELL = 2**20 - 1, 32_767
_WIDEST = 70  # letters; longer text wraps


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
    content, caption, is_data = (
        io.BytesIO(),
        caption_of(table),
        table.column_names == CONVERTED_NAMES,
    )
    with (
        scratch_folder() as folder,
        xlsxwriter.Workbook(content, {"constant_memory": True, "tmpdir": folder}) as book,
    ):
        sheet = book.add_worksheet(None if is_data else "Results")
        bold, table = book.add_format({"bold": True}), with_items_joined(table)
        columns = [column.to_pylist() for column in table.columns]
        sheet.freeze_panes(1, 0)
        if is_data:
            sheet.set_column(0, table.num_columns - 1, 14)
        else:
            sheet.autofilter(0, 0, len(table), table.num_columns - 1)
            for index, (field, cells) in enumerate(zip(table.schema, columns, strict=True)):
                widest = max(map(len, map(str, cells[:1000])), default=0) + 4
                width = min(max(widest, len(field.name) + 4), _WIDEST)
                sheet.set_column(index, index, width, book.add_format(_look(field, caption, cells)))
            _write_settings(book, caption, bold)
        for index, name in enumerate(table.column_names):
            _write_cell(sheet, 0, index, name, is_data, bold)
        for row, cells in enumerate(zip(*columns, strict=True), 1):
            for column, cell in enumerate(cells):
                if cell is not None:
                    _write_cell(sheet, row, column, cell, is_data)
    return content.getvalue()


def _look(field: Any, caption: Caption, cells: list[Any]) -> dict[str, Any]:
    if field.name in caption.shares:
        return {"num_format": "0%"}
    if pa.types.is_floating(field.type):
        is_small = any(0 < abs(cell or 0) < 0.1 for cell in cells[:1000])
        return {"num_format": "#,##0.0000" if is_small else "#,##0.00"}
    if pa.types.is_decimal(field.type):
        return {"num_format": "#,##0." + "0" * field.type.scale}
    return {"num_format": "#,##0"} if pa.types.is_integer(field.type) else {"text_wrap": True}


def _write_settings(book: Any, caption: Caption, bold: Any) -> None:
    sheet = book.add_worksheet("Settings")
    sheet.set_column(0, 0, 22)
    sheet.set_column(1, 1, 100, book.add_format({"text_wrap": True}))
    pairs = [
        ("Table", caption.title),
        ("How to read it", caption.reading),
        *caption.settings.items(),
    ]
    for row, (name, text) in enumerate([*pairs, *(("Note", note) for note in caption.notes)]):
        _write_cell(sheet, row, 0, name, False, bold)
        _write_cell(sheet, row, 1, text[:_LONGEST_CELL], False)


def _write_cell(
    sheet: Any, row: int, column: int, cell: Any, is_data: bool, look: Any = None
) -> None:
    """A number too long for Excel is text. But SUM skips text, so a result's fraction is cut."""
    text = f"{cell:f}" if isinstance(cell, Decimal) else str(cell)
    digits = text.replace(".", "").strip("-0") if is_data else text.partition(".")[0].strip("-0")
    if len(text) > _LONGEST_CELL:
        raise LimitError(f"A cell holds {_LONGEST_CELL:,} letters at most. Write .csv instead.")
    if text.startswith("<r>"):  # write_string would pass it on as raw XML
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif isinstance(cell, str) or (len(digits) > DIGITS and not isinstance(cell, float)):
        sheet.write_string(row, column, text, look)  # never a formula or a link
    else:
        sheet.write(row, column, cell)
