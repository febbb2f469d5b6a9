"""Open the places that data comes from."""

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from hui_framework.errors import InputError

_DECOMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_UNKNOWN_SIZE = 2**40


class Source:
    """A file, perhaps compressed, or standard input as "-"."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = None if path == "-" else Path(path)
        self.name = str(self.path or "standard input")
        self._decompressor = _DECOMPRESSORS.get(self.path.suffix.lower()) if self.path else None

    @property
    def size(self) -> int:
        known = self.path and self.path.is_file() and not self._decompressor
        return self.path.stat().st_size if self.path and known else _UNKNOWN_SIZE

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        if self.path is None:
            yield sys.stdin.buffer
            return
        try:
            with importlib.import_module(self._decompressor or "io").open(self.path, "rb") as file:
                yield file
        except _read_errors() as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot read {self.name}: {cause}.") from None


def _read_errors() -> tuple[type[Exception], ...]:
    import lzma
    import zlib

    return OSError, EOFError, zlib.error, lzma.LZMAError
