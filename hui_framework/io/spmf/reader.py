"""Read the SPMF utility format."""

import codecs
import mmap
import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from typing import BinaryIO

import numpy as np

from hui_framework.data.assemble import Part, assemble
from hui_framework.data.database import Database
from hui_framework.data.labels import distinct_names, number_items
from hui_framework.data.limits import (
    MOST_PLACES,
    require_few_cells,
    require_few_items,
    totals_too_large,
)
from hui_framework.errors import InputError, count_of
from hui_framework.io.sources import Source
from hui_framework.io.spmf import lines
from hui_framework.io.spmf.doubts import Line, Units, is_cut_off, is_marked, marked_data
from hui_framework.io.spmf.lexicon import Lexicon
from hui_framework.io.spmf.lines import SMALL, Block, parse_block
from hui_framework.jit import Array
from hui_framework.support.parallel import in_order

LONGEST_LINE = 64 * 2**20  # bytes
_LARGEST_BLOCK = 2**20  # bytes
_FORM = "Each line must be items:total:utilities, such as '1 2 3:10:5 3 2'."
_TAIL = 2**12  # bytes
_LINE = re.compile(rb"[^\r\n]*")
_MARKED_LINE = re.compile(rb"(?<![^\r\n])[ \t]*([#%@][^\r\n]*)")
_NAME = re.compile(rb"(?i)@ITEM\s*=\s*(.+?)\s*=\s*(.+?)\s*")
_PLACES = re.compile(rb"(?i)@PLACES\s*=\s*(.*?)\s*")
_CONVERTED = b"@CONVERTED_FROM_TEXT"


@dataclass
class _Parsed:
    part: Part
    line_count: int
    small_end: int
    has_tabs: bool
    names: list[tuple[bytes, bytes]]  # from @ITEM lines
    remarks: list[tuple[int, int, bytes]]  # other marked lines that matter: line, rows before, text
    fault: tuple[int, str] | None  # a line of the block, and what is wrong there
    spaced: tuple[int, str] | None  # a fault, unless the file separates items by tabs
    tail: bytes  # its last lines
    periods: Array | None  # if every transaction has one


class _Reader:
    def __init__(self, threads: int, counts: bool, data_lines: Set[bytes] = frozenset()) -> None:
        """`data_lines` are transactions, though they start as comments do."""
        self.threads, self._counts, self._data_lines = threads, counts, data_lines
        self.small_used = np.zeros(SMALL + 1, np.uint8)  # the last: some line was read twice
        self.small_end = self.cells = 0
        self.lexicon = Lexicon()
        self.parts: list[Part] = []
        self._periods: list[Array | None] = []
        self.names: dict[bytes, bytes] = {}
        self._doubtful: dict[bytes, str] = {}  # comments that read as transactions, and where
        self._renumbered: set[str] = set()  # the files whose item numbers stand only for names
        self._unnamed: set[str] = set()  # those with transactions and no names

    def add(self, source: Source) -> None:
        line, rows, has_tabs, spaced, first_part = 1, 0, False, None, len(self.parts)
        units, tails, has_names = Units(), (b"", b""), False
        with source.open() as file:
            size = min(_LARGEST_BLOCK, max(2**16, 1 + source.size // self.threads))
            threads = self.threads if source.size > size else 1
            for parsed in in_order(self._parse, _blocks(file, size, source.name), threads):
                if parsed.fault:
                    raise _at_line(source, line, *parsed.fault)
                if parsed.spaced and not spaced:
                    spaced = _at_line(source, line, *parsed.spaced)
                for code, name in parsed.names:
                    self._name(source, code, name)
                for offset, rows_before, text in parsed.remarks:
                    self._remark(source, line + offset, rows + rows_before, text, units)
                line, rows = line + parsed.line_count, rows + len(parsed.part.ends)
                has_tabs, has_names = has_tabs or parsed.has_tabs, has_names or bool(parsed.names)
                tails = tails[1], parsed.tail
                self.parts.append(parsed.part)
                self._periods.append(parsed.periods)
                self.cells += len(parsed.part.codes)
                require_few_cells(self.cells, source.name)
                require_few_items(len(self.lexicon), source.name)
                self.small_end = max(self.small_end, parsed.small_end)
        if spaced and not has_tabs:
            raise spaced
        if is_cut_off(b"".join(tails)[:-1]):
            cause = "it has no end and does not add up to its total, so the file seems cut off."
            raise _at_line(source, line, -1, f"{cause} If it is whole, end the line.")
        if rows and not has_names:
            self._unnamed.add(source.name)
        self._scale(self.parts[first_part:], 0 if self._counts else units.places(rows), source)

    def _remark(self, source: Source, line: int, rows: int, text: bytes, units: Units) -> None:
        place = f"{source.name}, line {line}"
        if text.startswith(_CONVERTED):
            self._renumbered.add(source.name)
            units.declare(None, rows, place)
        elif declared := _PLACES.fullmatch(text):
            if not re.fullmatch(rb"\d\d?", declared[1]):
                raise InputError(f"{place}: @PLACES takes a number of decimal places, such as 2.")
            units.declare(int(declared[1]), rows, place)
        else:
            self._doubtful.setdefault(text, place)

    @staticmethod
    def _scale(parts: list[Part], places: int, source: Source) -> None:
        for part in parts if places else ():
            part.places = np.uint8(places) + (
                part.places if len(part.places) else np.zeros(len(part.codes), np.uint8)
            )
            if part.places.max(initial=0) > MOST_PLACES:
                raise InputError(
                    f"{source.name}: @PLACES makes more than {MOST_PLACES} decimal places."
                )

    def overlooked_lines(self) -> set[bytes]:
        """The lines that were skipped as comments, and that the rest shows to be transactions."""
        if not self._doubtful:
            return set()
        words, small = self.lexicon.words(), np.flatnonzero(self.small_used[:SMALL]).tolist()
        known = {*words, *(b"%d" % number for number in small)}
        return marked_data(self._doubtful, known, is_marked(words))

    def _name(self, source: Source, code: bytes, name: bytes) -> None:
        if self.names.setdefault(code, name) != name:
            first, second = _shown(self.names[code]), _shown(name)
            raise InputError(
                f"{source.name}: @ITEM lines name item {_shown(code)} both {first} and {second}."
            )

    def _parse(self, padded: bytearray) -> _Parsed:
        text = np.frombuffer(padded, np.uint8)[:-8]
        most = len(text) // 2 + 1  # tokens
        # Mapped, so that unused pages cost nothing and used ones go back to the system.
        room = np.frombuffer(mmap.mmap(-1, 45 * most, access=mmap.ACCESS_COPY), np.uint8)
        ends, digits, periods = room[: 24 * most].view(np.int64).reshape(3, most)
        numbers = room[24 * most : 44 * most].view(np.int32)
        codes, marked = numbers[:most], numbers[most : 3 * most]
        found = _MARKED_LINE.finditer(padded) if self._data_lines else ()
        data_lines = [line.start(1) for line in found if bytes(line[1]) in self._data_lines]
        block = Block(
            text=text,
            small_used=self.small_used,
            ends=ends,
            codes=codes,
            digits=digits,
            places=(places := room[44 * most :]),
            word_bounds=numbers[3 * most :],
            periods=periods,
            marked=marked,
            counts=self._counts,
            data_lines=np.array([*data_lines, -1], np.int32),
        )
        parse_block(block)
        rows = block.row_count
        cells = int(ends[rows - 1]) if rows and not block.fault else 0
        part = Part(
            ends[:rows], codes[:cells], digits[:cells], places[: cells * block.has_decimals]
        )
        if self._counts:
            part.digits[:], part.places = 1, places[:0]
        if block.word_count:
            numbers = self.lexicon.number(text, block.word_bounds[: 2 * block.word_count])
            words = part.codes < 0
            part.codes[words] = SMALL + numbers[-1 - part.codes[words]]
        names, remarks = _marked_lines(padded, marked[: 2 * block.marked_count].reshape(-1, 2))
        spaced = None
        if block.spaced_line and not block.has_tabs:
            spaced = block.spaced_line - 1, _uneven(padded.splitlines()[block.spaced_line - 1])
        return _Parsed(
            part,
            block.line_count,
            min(SMALL, 1 + int(part.codes.max(initial=0))),
            block.has_tabs or any(b"\t" in text for *_, text in remarks),
            names,
            remarks,
            (block.line_count, _describe_fault(block, padded)) if block.fault else None,
            spaced,
            bytes(padded[padded.rfind(b"\n", 0, -_TAIL) + 1 : -8]),
            periods[:rows].copy() if block.period_count == rows else None,
        )

    def database(self, source: str) -> Database:
        if not any(len(part.codes) for part in self.parts):
            raise InputError(f"{source} holds no transactions. {_FORM}")
        if self._renumbered and self._unnamed - self._renumbered:
            raise InputError(
                f"The item numbers in {min(self._renumbered)} stand for names, and those in "
                f"{min(self._unnamed - self._renumbered)} do not. Convert each file to .csv, and "
                "read those together."
            )
        if self.small_used[SMALL]:  # a number inside a name was first taken for an item
            self.small_used[:] = 0
            for part in self.parts:
                self.small_used[part.codes[part.codes < SMALL]] = 1
        small, words = (
            np.flatnonzero(self.small_used[: self.small_end].view(bool)),
            self.lexicon.words(),
        )
        codes = np.concatenate([small, SMALL + np.arange(len(words))])
        labels = list(map(str, small.tolist()))
        numbers = np.arange(len(labels), dtype=np.int32)
        aliases = {}
        if words or self.names:
            tokens = [*labels, *(word.decode(errors="replace") for word in words)]
            labels, numbers = number_items(self._labels(labels, words, source))
            if self.names:
                aliases = dict(zip(tokens, numbers.tolist(), strict=True))
        item_of = np.empty(codes[-1] + 1, np.int32)
        item_of[codes] = numbers
        database = assemble(self.parts, labels, item_of, source, self.threads)
        database = replace(database, aliases=aliases)
        periods = [own for own in self._periods if own is not None]
        has_periods = len(periods) == len(self._periods)
        return database.with_column("period", np.concatenate(periods)) if has_periods else database

    def _labels(self, small: list[str], words: list[bytes], source: str) -> list[str]:
        try:
            if not self.names:
                return [*small, *map(bytes.decode, words)]
            tokens = [*map(str.encode, small), *words]
            names = list(map(bytes.decode, map(self.names.get, tokens, tokens, strict=True)))
        except UnicodeDecodeError as error:
            raise InputError(
                f"{source}: the item {_shown(error.object)} is not UTF-8 text. "
                "Save the file as UTF-8."
            ) from None
        return distinct_names([token.decode(errors="replace") for token in tokens], names)


def read_spmf(sources: Sequence[Source], threads: int, counts: bool = False) -> Database:
    reader = _Reader(threads, counts)
    for source in sources:
        reader.add(source)
    if data_lines := reader.overlooked_lines():
        reader = _Reader(threads, counts, data_lines)
        for source in sources:
            reader.add(source)
    return reader.database(", ".join(source.name for source in sources))


def _marked_lines(
    text: bytearray, marked: Array
) -> tuple[list[tuple[bytes, bytes]], list[tuple[int, int, bytes]]]:
    """`_Parsed.names` and `_Parsed.remarks`."""
    names, remarks, counted, offset = [], [], 0, 0
    for at, rows_before in marked.tolist():
        line = _line_at(text, at)
        if name := _NAME.fullmatch(line):
            names.append((name[1], name[2]))
        elif line.startswith(_CONVERTED) or _PLACES.fullmatch(line) or Line.parse(line):
            counted, offset = at, offset + len((text[counted:at] + b".").splitlines()) - 1
            remarks.append((offset, rows_before, line))
    return names, remarks


def _blocks(file: BinaryIO, size: int, name: str) -> Iterator[bytearray]:
    """Whole lines, followed by eight spare bytes."""
    text = bytearray(file.read(size))
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in text[:64]:
        raise InputError(f"{name} is UTF-16 or not text. Save it as UTF-8.")
    text = text.removeprefix(codecs.BOM_UTF8)
    while more := file.read(size):
        # A return at the very end may be half of a line ending.
        cut = 1 + (text.rfind(b"\n") if b"\n" in text else text.rfind(b"\r", 0, -1))
        if cut:
            rest = text[cut:]
            text[cut:] = bytes(8)
            yield text
            text = rest
        elif len(text) > LONGEST_LINE:
            raise InputError(f"{name} has a line longer than the limit of {LONGEST_LINE:,} bytes.")
        text += more
    yield text + b"\n" + bytes(8)


def _at_line(source: Source, first_line: int, offset: int, cause: str) -> InputError:
    return InputError(f"{source.name}, line {first_line + offset}: {cause}")


def _line_at(text: bytearray, start: int) -> bytes:
    match = _LINE.match(text, start)
    return bytes(match[0]) if match else b""


def _shown(text: bytes | bytearray) -> str:
    return repr(text[:60].decode(errors="replace") + ("..." if len(text) > 60 else ""))


def _uneven(line: bytes | bytearray) -> str:
    items, _, utilities = line.split(b":")[:3]
    tabbed = b"\t" in items.strip() and not re.fullmatch(rb"[\d\s]*", items)
    names = items.strip().split(b"\t") if tabbed else items.split()
    return (
        f"{count_of(len(names), 'item')} but "
        f"{count_of(len(utilities.split()), 'utility', 'utilities')}. Give each item one utility."
    )


def _describe_fault(block: Block, text: bytearray) -> str:
    line = _line_at(text, block.line_start)
    number = _shown(re.split(rb"[\s:]", _line_at(text, block.number_start))[0])
    return {
        lines.TOO_FEW_FIELDS: lambda: (
            f"{_shown(line)} has no utilities. {_FORM} For a plain list of baskets, give --count."
        ),
        lines.BAD_TOTAL: lambda: f"the total {_shown(line.split(b':')[1])} is no number. {_FORM}",
        lines.BAD_NUMBER: lambda: (
            f"the utility {number} is not a number. Separate utilities by spaces, and write them "
            "like 1200 or -3.5, with no thousands marks."
        ),
        lines.TOO_LARGE: lambda: f"with {number}, {totals_too_large()}",
        lines.TOO_PRECISE: lambda: (
            f"the utility {number} has more than the limit of {MOST_PLACES} decimal places."
        ),
        lines.UNEVEN: lambda: _uneven(line),
    }[block.fault]()
