"""Where results go, and in what format."""

import errno
import os
import stat
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from hui_framework.compose.registry import Registry
from hui_framework.data.itemsets import Itemsets
from hui_framework.errors import DISK_FULL, InputError, LimitError, is_out_of_memory, suggest
from hui_framework.io.formats import Format
from hui_framework.io.result_layout import ResultLayout
from hui_framework.io.text import LineWriter
from hui_framework.support.files import descriptor_behind, whole_file
from hui_framework.support.parallel import Spare, even_ranges, in_order
lazy from hui_framework.io.arrow import result_table

_PART_VOLUME = 1 << 17  # items


class Writer:
    def __init__(self, file: BinaryIO, format: Format, layout: ResultLayout) -> None:
        self._file, self._format, self._layout = file, format, layout
        self._lock, self._spare, self._lines = threading.Lock(), Spare(np.uint8), None
        if format.lines:
            line = format.lines(
                [*layout.labels, *layout.codes] if layout.codes else layout.labels
            ).adapted(layout)
            if line.further(layout) and not line.before_measure:
                raise InputError(f"The format {format.name} cannot hold measures. Write another.")
            self._lines, self._header = LineWriter(line, layout), line.header.encode()

    def write(self, itemsets: Itemsets) -> None:
        """Stream lines. Any thread may call this."""
        assert self._lines
        self._put(self._lines.encode(itemsets, self._spare))

    def finish(self, itemsets: Itemsets, threads: int) -> None:
        """Write all that was not streamed, in its order."""
        if self._lines is None:
            assert self._format.write
            self._format.write(result_table(itemsets, self._layout), self._file)
            return
        ranges = even_ranges(itemsets.starts, len(itemsets.items) // _PART_VOLUME)
        parts = [itemsets.part(first, last) for first, last in ranges if first < last]
        self._put(b"")
        for text in in_order(self._lines.encode, parts, min(threads, len(parts) or 1)):
            self._put(text)

    def _put(self, text: bytes | memoryview) -> None:
        with self._lock:
            self._file.write(self._header)
            self._file.write(text)
            self._header = b""


class Output:
    """A file, or standard output for None. It is checked at once and opened later."""

    def __init__(self, path: Path | None, format: str | None = None) -> None:
        self.path, formats = path, Registry.installed().formats
        by_extension = {
            extension: known.name for known in formats.values() for extension in known.extensions
        }
        extension = path.suffix.lower() if path else ""
        if format is None and extension and extension not in by_extension:
            raise InputError(
                f"No format goes by the extension {extension!r}. "
                f"{suggest(extension, by_extension)} Or give --format."
            )
        name = (format or by_extension.get(extension, "spmf")).lower()
        if name not in formats:
            raise InputError(f"No format is named {format!r}. {suggest(format, formats)}")
        self.format = formats[name]
        if path:
            require_writable(path)

    @property
    def is_report(self) -> bool:
        """Whether it is written whole, and so has room to say what it holds."""
        return self.format.lines is None

    def write_table(self, table: Any) -> None:
        """An Arrow table, with any columns."""
        if self.format.write is None:
            raise InputError(f"The format {self.format.name} holds only itemsets. Write another.")
        with writing(self.path) as file:
            self.format.write(table, file)

    @contextmanager
    def open(self, layout: ResultLayout) -> Iterator[Writer]:
        with writing(self.path) as file:
            yield Writer(file, self.format, layout)


@contextmanager
def writing(path: Path | None) -> Iterator[BinaryIO]:
    opened = whole_file(path) if path else nullcontext(sys.stdout.buffer)
    with write_errors_named(path), opened as file:
        yield file
        file.flush()


@contextmanager
def write_errors_named(path: Path | None) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        if os.name == "nt" and path is None and error.errno == errno.EINVAL:  # its closed pipe
            raise BrokenPipeError from None
        if is_out_of_memory(error):
            raise MemoryError from None
        kind = LimitError if error.errno in DISK_FULL else InputError
        raise kind(f"Cannot write {path or 'standard output'}: {error.strerror}.") from None


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path}: {error.strerror}.") from None


def require_writable(path: Path | None, others: Iterable[Path | None] = ()) -> None:
    """Refuse now what would otherwise fail, or destroy one of `others`, after a long search.

    None stands for standard output, and "-" among the others for standard input.
    """
    with write_errors_named(path):
        status, is_stream = _status(path), path is None or descriptor_behind(path) is not None
    if path and status is None and not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    if status and stat.S_ISDIR(status.st_mode):
        raise InputError(f"Cannot write {path}: it is a folder, and those are never replaced.")
    is_locked = path and status and not (status.st_mode & 0o222 and os.access(path, os.W_OK))
    if is_locked and not is_stream:
        raise InputError(f"Cannot write {path}: it is read-only.")
    if status and not stat.S_ISREG(status.st_mode):
        return
    for other in others:
        with suppress(OSError):  # whoever uses the other file will report that
            theirs = _status(other)
            if status and theirs:
                follows_on = is_stream and (other is None or descriptor_behind(other) in (1, 2))
                clashes = os.path.samestat(status, theirs) and not follows_on
            else:
                clashes = bool(path and other and os.path.realpath(path) == os.path.realpath(other))
            if clashes:
                name = "its own input" if str(other) == "-" else other or "standard output"
                raise InputError(
                    f"Writing {path or 'standard output'} would overwrite {name}. Choose another "
                    "name."
                )


def _status(path: Path | None) -> os.stat_result | None:
    try:
        return os.stat(1 if path is None else 0 if str(path) == "-" else path)  # noqa: PTH116
    except FileNotFoundError, NotADirectoryError:
        return None
