"""Open the places that data comes from."""

import importlib
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from hui_framework.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]

_DECOMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_UNKNOWN_SIZE = 2**40


class Source:
    """A file, perhaps compressed, or standard input as "-"."""

    def __init__(self, path: PathLike) -> None:
        self.path = None if path == "-" else Path(path)
        self.name = str(self.path or "standard input")
        self._decompressor = _DECOMPRESSORS.get(self.path.suffix.lower()) if self.path else None

        self._held: bytes | None = None

    @property
    def extension(self) -> str:
        """Of what it holds once unpacked."""
        path = self.path or Path()
        return Path(path.stem if self._decompressor else path.name).suffix.lower()

    def head(self) -> bytes:
        with self.open() as file:
            if self.path and self.path.is_file():
                return file.read(2**16)
            self._held = file.read()  # a pipe can be read only once
        return self._held[: 2**16]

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
            with importlib.import_module(self._decompressor or "io").open(self.path, "rb") as file:
                yield file
        except _read_errors() as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot read {self.name}: {cause}.") from None


def _read_errors() -> tuple[type[Exception], ...]:
    import lzma
    import zlib

    return OSError, EOFError, zlib.error, lzma.LZMAError
