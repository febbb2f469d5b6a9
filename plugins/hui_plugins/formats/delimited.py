"""CSV and TSV."""

import codecs
import re
from collections.abc import Iterator
from itertools import compress, islice
from mmap import mmap
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
lazy import charset_normalizer

from hui_framework import InputError
from hui_framework.kit import (
    FORMULA_GUARD,
    HEADER_ROWS,
    Sheet,
    Source,
    TableOptions,
    as_spreadsheet_text,
    count_of,
    header_row,
    notice,
    padded,
    require_names,
)
from hui_plugins.formats.joined_items import with_items_joined
from hui_plugins.formats.quotes import PADDING, settle_quotes, unquoted

_DELIMITERS = b",", b";", b"\t", b"|"
LONGEST_ROW = 2**23  # bytes
_HEAD = 2**16  # bytes in which the header must lie
_CONVERTED_HEADER = b'"transaction","item","utility"\n'
_REST_OF_LINE = re.compile(rb"[^\r\n]*")
_AMOUNT = re.compile(rb"[^a-z\d]*\d[^a-z]*")


def open_sheet(source: Source, options: TableOptions) -> Sheet:
    content = _as_utf8(source.read(PADDING), options.encoding, source.name)
    if b"\0" in content[:_HEAD]:
        raise InputError(f"{source.name} is not text, or is UTF-16 with no mark: give --encoding.")
    table = _Table(content, options, source.name)
    return Sheet(
        source.name,
        table.names,
        table.load,
        table.locate,
        lambda: len(table.ragged),
        is_converted=content[:_HEAD].startswith(_CONVERTED_HEADER),
    )


class _Table:
    def __init__(self, content: mmap, options: TableOptions, source: str) -> None:
        self._source, self._skips = source, options.skip_bad_rows
        self.ragged: list[str] = []  # the rows that have too few or too many cells

        def header(delimiter: bytes) -> tuple[int, tuple[int, int]]:
            rows = islice(
                settle_quotes(padded(content[:_HEAD], PADDING), delimiter).rows(), HEADER_ROWS
            )
            return header_row([list(map(unquoted, cells)) for *_, cells in rows], options)

        headers = {delimiter: header(delimiter) for delimiter in _DELIMITERS}
        delimiter = max(headers, key=lambda delimiter: headers[delimiter][1])
        if options.no_header:  # a decimal comma splits a row too, so it is the last resort
            split = [one for one in _DELIMITERS[::-1] if headers[one][1] == headers[delimiter][1]]
            lines = content[:_HEAD].splitlines()[:HEADER_ROWS]
            delimiter = max(split, key=lambda one: sum(one in line for line in lines))
        above, score = headers[delimiter]
        if score == (0, 0):
            raise InputError(f"{source} is empty.")
        self._text = settle_quotes(content, delimiter)
        start, end, cells = next(islice(self._text.rows(), above, None))
        self._body = start if options.no_header else end
        self.names = [unquoted(cell).strip() for cell in cells]
        require_names(self.names, options, source)

    def load(self, indexes: list[int], are_numbers: list[bool]) -> list[Any]:
        self._require_true_breaks(list(compress(indexes, are_numbers)))
        text, keys = self._text, list(map(str, indexes))
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(pa.py_buffer(text.content)[self._body :]),
                pyarrow.csv.ReadOptions(
                    column_names=list(map(str, range(len(self.names)))), block_size=LONGEST_ROW
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=text.delimiter.decode(),
                    newlines_in_values=bool(len(text.long_cells)),
                    invalid_row_handler=self._on_ragged,
                ),
                pyarrow.csv.ConvertOptions(
                    include_columns=list(set(keys)),
                    column_types=dict.fromkeys(keys, pa.string()),
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid as error:
            raise self._explain(error) from None
        if text.content.find(b"'", 0) < 0 or not re.search(rb"'[-=+@]", text.content):
            return [table[key] for key in keys]
        # An apostrophe before a sign is how spreadsheets, and `write`, keep a cell text.
        return [pc.replace_substring_regex(table[key], "^'([-=+@])", r"\1") for key in keys]

    def locate(self, row: int) -> str:
        rows = self._text.rows(self._body)
        starts = (start for start, _, cells in rows if len(cells) == len(self.names))
        return f"line {self._text.line_at(next(islice(starts, row, None)))}"

    def _on_ragged(self, row: Any) -> str:
        if self._is_blank(row.text.encode()):
            return "skip"
        self.ragged.append("")
        # Skipping a row that runs over several lines could lose all the rows on them.
        return "skip" if self._skips and not re.search(r"[\r\n]", row.text) else "error"

    def _is_blank(self, row: bytes) -> bool:
        return not row.strip(self._text.delimiter + b' \t"\x1a\r\n')

    def _ragged_rows(self) -> Iterator[tuple[int, int, bool]]:
        """Each one's place, its count of cells, and whether it has several lines."""
        for start, end, cells in self._text.rows(self._body):
            if len(cells) != len(self.names) and not self._is_blank(self._text.content[start:end]):
                yield start, len(cells), len(self._text.content[start:end].splitlines()) > 1

    def _explain(self, error: Exception) -> InputError:
        for start, count, is_long in self._ragged_rows() if self.ragged else ():
            if is_long or not self._skips:
                remedy = "Correct it, or leave such rows out with --skip-bad-rows."
                if is_long:
                    remedy = "A quote makes it run on over the next lines. Close or remove that."
                elif all(
                    len(cells) != len(self.names) for *_, cells in self._text.rows(self._body)
                ):
                    remedy = "No row fits the header, so correct that."
                return InputError(
                    f"{self._source}, line {self._text.line_at(start)}: "
                    f"{count_of(count, 'cell')}, but the header has {len(self.names)}. {remedy}"
                )
        if any(end - start > LONGEST_ROW for start, end, _ in self._text.rows(self._body)):
            return InputError(
                f"{self._source} has a row longer than the limit of {LONGEST_ROW:,} bytes."
            )
        return InputError(f"Cannot read {self._source}: {error}.")

    def _require_true_breaks(self, numbers: list[int]) -> None:
        """A stray quote and a later inch mark look just like one cell with line breaks."""
        content, delimiter, width = self._text.content, self._text.delimiter, len(self.names)

        def is_row(line: bytes) -> bool:
            cells = re.sub(rb'(?<![^%s])"[^"]*"' % re.escape(delimiter), b"0", line).split(
                delimiter
            )
            return len(cells) == width and all(_AMOUNT.fullmatch(cells[at]) for at in numbers)

        for first, last in self._text.long_cells.tolist():
            if first >= self._body and content[first:last].count(delimiter) >= width - 1:
                before = content[max(first - _HEAD, 0) : first + 1].splitlines()[-1][:-1]
                after = _REST_OF_LINE.match(content, last + 1)
                assert after
                *lines, final = (before + content[first + 1 : last] + after[0]).splitlines()
                if is_row(final) and any(map(is_row, lines)):
                    raise InputError(
                        f"{self._source}, line {self._text.line_at(first)}: a quote opens a cell "
                        f"that runs on to line {self._text.line_at(last)}, but those lines read "
                        "as rows of their own. Close or remove the quote."
                    )


def _as_utf8(content: mmap, encoding: str | None, name: str) -> mmap:
    """Valid UTF-8 is never put to the guess, which takes some of it for Windows-1252."""
    if encoding or not _is_utf8(content):
        raw = content[: -len(PADDING)]
        try:
            text = raw.decode(encoding or _guess_encoding(raw, name))
        except (UnicodeError, LookupError) as error:
            raise InputError(
                f"Cannot read {name} as text ({error}). Name its encoding with --encoding."
            ) from None
        content = padded(text.encode(), PADDING)
    if content[:3] == codecs.BOM_UTF8:
        content[:3] = b"   "
    return content


def _guess_encoding(raw: bytes, name: str) -> str:
    """Among the two others that spreadsheets save."""
    best = charset_normalizer.from_bytes(
        raw, cp_isolation=["utf_16", "cp1252"], threshold=1.0
    ).best()
    if best and not best.bom:
        notice(f"{name}: reading it as Windows-1252. If names look wrong, give --encoding.")
    return best.encoding if best else "utf-8"


def _is_utf8(raw: mmap) -> bool:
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

    columns = list(map(as_text, with_items_joined(table).columns))
    pyarrow.csv.write_csv(
        pa.table(columns, list(map(as_spreadsheet_text, table.column_names))), file
    )
