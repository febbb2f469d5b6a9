"""Open one place that data comes from."""

import importlib
import io
import mmap
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO
lazy import lzma
lazy import zlib

from hui_framework.data.limits import require_sane_unpacking
from hui_framework.errors import InputError, is_out_of_memory

type PathLike = str | os.PathLike[str]

_DECOMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_UNKNOWN_SIZE = 2**40
_BLOCK = 2**20
PARQUET_EXTENSIONS = (".parquet", ".pq")
_PARQUET_START = rb"PAR1[\0-\x08\x0e-\x1f&]"  # and then no text, as in a code such as PAR100


class Source:
    """A file, perhaps compressed, or standard input as "-"."""

    def __init__(self, path: PathLike, keys: Mapping[str, str] | None = None) -> None:
        self.path = None if path == "-" else Path(path)
        self.name = str(self.path or "standard input")
        self.keys = keys  # for a part of a folder: the columns that its path gives
        self._decompressor = _DECOMPRESSORS.get(self.path.suffix.lower()) if self.path else None
        self._held: bytes | None = None

    @cached_property
    def extension(self) -> str:
        """Of what it holds once unpacked. Parquet goes by many names, so its first bytes decide."""
        path = self.path or Path()
        extension = Path(path.stem if self._decompressor else path.name).suffix.lower()
        if extension not in PARQUET_EXTENSIONS and os.path.isfile(path):  # noqa: PTH113
            with suppress(OSError), path.open("rb") as file:
                extension = ".parquet" if re.match(_PARQUET_START, file.read(5)) else extension
        return extension

    def head(self) -> bytes:
        with self.open() as file:
            if self.path and self.path.is_file():
                return file.read(2**16)
            self._held = file.read()  # a pipe can be read only once
        return self._held[: 2**16]

    def read(self, padding: bytes) -> mmap.mmap:
        """All of it, followed by `padding`, in memory that may be changed."""
        with self.open() as file:
            if self.size == _UNKNOWN_SIZE:
                return padded(file.read(), padding)
            content = _memory(self.size + len(padding))
            count = file.readinto(memoryview(content)[: -len(padding)])  # type: ignore[attr-defined]
            if (rest := file.read()) or count + len(padding) < len(content):  # its size has changed
                return padded(content[:count] + rest, padding)
        content[count:] = padding
        return content

    @property
    def size(self) -> int:
        known = self.path and self.path.is_file() and not self._decompressor
        return self.path.stat().st_size if self.path and known else _UNKNOWN_SIZE

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        if self._held is not None or self.path is None:
            yield sys.stdin.buffer if self._held is None else io.BytesIO(self._held)
            return
        try:
            with self.path.open("rb") as file:
                # In part.parquet.gz, the ending mostly names the codec inside the file.
                if not self._decompressor or file.peek(4).startswith(b"PAR1"):
                    yield file
                else:
                    with importlib.import_module(self._decompressor).open(file) as unpacked:
                        yield io.BufferedReader(_Unpacking(unpacked, self.path))
        except _read_errors() as error:
            if is_out_of_memory(error):
                raise MemoryError from None
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot read {self.name}: {cause}.") from None


class _Unpacking(io.RawIOBase):
    """Refuses a file that was made to fill the memory."""

    def __init__(self, file: BinaryIO, path: Path) -> None:
        self._file, self._path, self._packed = file, path, path.stat().st_size
        self.readable, self.seekable, self.seek = file.readable, file.seekable, file.seek  # type: ignore[method-assign]

    def readinto(self, buffer: Any) -> int:
        block = self._file.read(min(len(buffer), _BLOCK))
        require_sane_unpacking(self._packed, self._file.tell(), self._path)
        buffer[: len(block)] = block
        return len(block)

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self.read(_BLOCK), b""))


def padded(content: Any, padding: bytes) -> mmap.mmap:
    """A copy of some bytes, as `Source.read` gives them."""
    memory = _memory(len(content) + len(padding))
    memory[: len(content)], memory[len(content) :] = content, padding
    return memory


def _memory(size: int) -> mmap.mmap:
    """In large pages where the system has them. Touching small ones takes longer than reading."""
    memory = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    with suppress(AttributeError, OSError):
        memory.madvise(mmap.MADV_HUGEPAGE)
    return memory


def _read_errors() -> tuple[type[Exception], ...]:
    return OSError, EOFError, zlib.error, lzma.LZMAError
