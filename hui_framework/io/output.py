"""Where results go, and in what format."""

import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from hui_framework.errors import InputError, LimitError, suggest
from hui_framework.files import whole_file
from hui_framework.io.text import LineWriter, json_lines, spmf_lines
from hui_framework.itemsets import Itemsets
from hui_framework.parallel import Spare, even_ranges, in_order

FORMATS = {"spmf": spmf_lines, "jsonl": json_lines}
EXTENSIONS = {".txt": "spmf", ".spmf": "spmf", ".jsonl": "jsonl", ".ndjson": "jsonl", "": "spmf"}
_PART_VOLUME = 1 << 17  # items


class Writer:
    def __init__(self, file: BinaryIO, lines: LineWriter) -> None:
        self._file, self._lines, self._lock = file, lines, threading.Lock()
        self._spare = Spare(np.uint8)

    def write(self, itemsets: Itemsets) -> None:
        """Any thread may call this."""
        text = self._lines.encode(itemsets, self._spare)
        with self._lock:
            self._file.write(text)

    def write_in_order(self, itemsets: Itemsets, threads: int) -> None:
        ranges = even_ranges(itemsets.starts, len(itemsets.items) // _PART_VOLUME)
        parts = [itemsets.part(first, last) for first, last in ranges if first < last]
        for text in in_order(self._lines.encode, parts, min(threads, len(parts) or 1)):
            self._file.write(text)


class Output:
    """A file, or standard output for None. It is checked at once and opened later."""

    def __init__(self, path: Path | None, format: str | None = None) -> None:
        self.path = path
        extension = path.suffix.lower() if path else ""
        if format is None and extension not in EXTENSIONS:
            raise InputError(
                f"No format goes by the extension {extension!r}. "
                f"{suggest(extension, filter(None, EXTENSIONS))} Or give --format."
            )
        self.format = (format or EXTENSIONS[extension]).lower()
        if self.format not in FORMATS:
            raise InputError(f"No format is named {format!r}. {suggest(format, FORMATS)}")
        if path:
            require_writable(path)

    def open(
        self, labels: Sequence[str], places: int, approximate: bool
    ) -> AbstractContextManager[Writer]:
        line = FORMATS[self.format](labels)
        if approximate:
            line = replace(line, tail=line.approximate + line.tail)
        return self._opened(LineWriter(line, labels, places))

    @contextmanager
    def _opened(self, lines: LineWriter) -> Iterator[Writer]:
        with writing(self.path) as file:
            yield Writer(file, lines)


@contextmanager
def writing(path: Path | None) -> Iterator[BinaryIO]:
    try:
        with whole_file(path) if path else nullcontext(sys.stdout.buffer) as file:
            yield file
            file.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        import errno

        kind = (
            LimitError if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else InputError
        )
        raise kind(f"Cannot write {path or 'standard output'}: {error.strerror}.") from None


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path}: {error.strerror}.") from None


def require_writable(path: Path, others: Iterable[Path] = ()) -> None:
    """Refuse now what would otherwise fail, or destroy one of `others`, after a long search."""
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    for other in others:
        both_files = path.is_file() and other.is_file()
        if (
            path.samefile(other)
            if both_files
            else not path.exists() and path.resolve() == other.resolve()
        ):
            raise InputError(f"Writing {path} would overwrite {other}. Choose another name.")
