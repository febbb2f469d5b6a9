"""CSV and TSV."""

import codecs
import csv
import io
from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from hui_framework.errors import InputError
from hui_framework.io.formats import FORMULA_GUARD, TableOptions
from hui_framework.io.sources import Source
from hui_framework.notices import notice
from hui_framework.sales.sheets import HEADER_ROWS, Sheet, header_row

_DELIMITERS = ",;\t|"
LONGEST_ROW = 2**23  # bytes
_HEAD = 2**16  # bytes in which the header must lie


def open_sheet(source: Source, options: TableOptions) -> Sheet:
    with source.open() as file:
        text = _as_utf8(file.read(), options.encoding, source.name)
    if b"\0" in text[:_HEAD]:
        raise InputError(f"{source.name} is not text, or is UTF-16 with no mark: give --encoding.")
    head = text[:_HEAD].splitlines(keepends=True)[:HEADER_ROWS]
    tried = {mark: [_cells(line, mark) for line in head] for mark in _DELIMITERS}
    delimiter = max(tried, key=lambda mark: header_row(tried[mark], options)[1])
    above, score = header_row(tried[delimiter], options)
    if score == (0, 0):
        raise InputError(f"{source.name} is empty.")
    names, body = tried[delimiter][above], memoryview(text)[sum(map(len, head[: above + 1])) :]
    ragged: list[str] = []

    def rows() -> Iterator[tuple[int, list[str]]]:
        """Slow, and only for finding the line of a fault."""
        reader, line = (
            csv.reader(
                io.TextIOWrapper(io.BytesIO(body), "utf-8", newline=""), delimiter=delimiter
            ),
            0,
        )
        try:
            for row in reader:
                yield above + 2 + line, row
                line = reader.line_num
        except csv.Error:
            raise InputError(
                f"{source.name}, line {above + 2 + line}: a quote is never closed."
            ) from None

    def on_ragged(row: Any) -> str:
        if row.text.strip(f'{delimiter} \t"\x1a'):
            ragged.append("")
        return "error" if ragged and not options.skip_bad_rows else "skip"

    def load(indexes: list[int], are_numbers: list[bool]) -> list[Any]:
        quotes = np.count_nonzero(np.frombuffer(text, np.uint8) == ord('"')) if b'"' in text else 0
        if quotes % 2 and (line := _unclosed_quote(body, delimiter)):
            raise InputError(f"{source.name}, line {above + 1 + line}: a quote is never closed.")
        keys = list(map(str, indexes))
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(pa.py_buffer(body if len(body) else b"\n")),
                pyarrow.csv.ReadOptions(
                    column_names=list(map(str, range(len(names)))), block_size=LONGEST_ROW
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=delimiter,
                    newlines_in_values=bool(quotes),
                    invalid_row_handler=on_ragged,
                ),
                pyarrow.csv.ConvertOptions(
                    include_columns=list(set(keys)), column_types=dict.fromkeys(keys, pa.string())
                ),
            )
        except pa.ArrowInvalid as error:
            if "straddling" in str(error):
                raise InputError(
                    f"{source.name} has a row longer than the limit of {LONGEST_ROW:,} bytes."
                ) from None
            for line, row in rows():
                if len(row) != len(names) and "".join(row).strip():
                    raise InputError(
                        f"{source.name}, line {line}: {len(row)} cells, but the header has "
                        f"{len(names)}. Correct it, or leave such rows out with --skip-bad-rows."
                    ) from None
            raise InputError(f"Cannot read {source.name}: {error}.") from None
        is_guarded = (
            any(b"'" + sign in text for sign in (b"=", b"+", b"-", b"@")) if b"'" in text else False
        )
        # An apostrophe before a sign is how spreadsheets, and `write`, keep a cell text.
        return [
            pc.replace_substring_regex(table[key], "^'([-=+@])", r"\1")
            if is_guarded
            else table[key]
            for key in keys
        ]

    def locate(row: int) -> str:
        lines = (line for line, cells in rows() if len(cells) == len(names))
        return f"line {next(islice(lines, row, None), '?')}"

    return Sheet(source.name, names, load, locate, lambda: len(ragged))


def _cells(line: bytes, delimiter: str) -> list[str]:
    return next(
        csv.reader(
            [line.decode(errors="replace").rstrip("\r\n")],
            delimiter=delimiter,
            skipinitialspace=True,
        ),
        [],
    )


def _unclosed_quote(body: memoryview, delimiter: str) -> int:
    """The line where one opens, or 0. Arrow would take the rest of the file for that one cell."""
    text = io.TextIOWrapper(io.BytesIO(body), "utf-8", newline="")
    reader, line = csv.reader(text, delimiter=delimiter, strict=True), 0
    try:
        for _ in reader:
            line = reader.line_num
    except csv.Error as error:
        return 0 if "expected after" in str(error) else line + 1
    return 0


def _as_utf8(raw: bytes, encoding: str | None, name: str) -> bytes:
    """Spreadsheets save UTF-8, UTF-16 with its mark, or else the system's code page."""
    if encoding is None:
        if _is_utf8(raw):
            return raw.removeprefix(codecs.BOM_UTF8)
        if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            encoding = "utf-16"
        else:
            encoding = "cp1252"
            notice(f"{name}: reading it as Windows-1252. If names look wrong, give --encoding.")
    try:
        return raw.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"Cannot read {name} as text ({error}). Name its encoding with --encoding."
        ) from None


def _is_utf8(raw: bytes) -> bool:
    offsets = pa.array([0, len(raw)], pa.int64()).buffers()[1]
    try:
        pa.Array.from_buffers(pa.large_string(), 1, [None, offsets, pa.py_buffer(raw)]).validate(
            full=True
        )
    except pa.ArrowInvalid:
        return False
    return True


def write(table: Any, file: BinaryIO) -> None:
    def as_text(column: Any) -> Any:
        is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
        return pc.replace_substring_regex(column, *FORMULA_GUARD) if is_text else column

    pyarrow.csv.write_csv(pa.table(list(map(as_text, table.columns)), table.column_names), file)
