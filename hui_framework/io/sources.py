"""Open the places that data comes from."""

import importlib
import io
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from hui_framework.arguments import as_list
from hui_framework.errors import InputError, is_out_of_memory
from hui_framework.io.limits import require_sane_unpacking

PathLike: TypeAlias = str | os.PathLike[str]

_DECOMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_UNKNOWN_SIZE = 2**40
_BLOCK = 2**20
_PARQUET = (".parquet", ".pq")


class Source:
    """A file, perhaps compressed, or standard input as "-"."""

    def __init__(self, path: PathLike, keys: Mapping[str, str] | None = None) -> None:
        self.path = None if path == "-" else Path(path)
        self.name = str(self.path or "standard input")
        self.keys = keys  # for a part of a folder: the columns that its path gives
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
                yield io.BufferedReader(_Unpacking(file, self.path)) if self._decompressor else file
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


def sources_of(paths: Iterable[PathLike]) -> list[Source]:
    return [
        source
        for path in paths
        for source in (
            _parts(Path(path)) if path != "-" and Path(path).is_dir() else [Source(path)]
        )
    ]


def input_files(*arguments: Any) -> list[Path]:
    """The existing files that some arguments name, or whose folders they name."""
    given = (item for argument in arguments for item in as_list(argument))
    named = [Path(item) for item in given if isinstance(item, str | os.PathLike)]
    parts = (part for path in named if path.is_dir() for part in path.rglob("*"))
    return [path for path in (*named, *parts) if path.is_file()]


def name_of(paths: Sequence[PathLike]) -> str:
    """For messages."""
    names = [Source(path).name for path in paths[:3]]
    return ", ".join(names) + f" and {len(paths) - 3:,} more" * (len(paths) > 3)


def is_partitioned(paths: list[Any]) -> bool:
    """Whether these are folders of Parquet files, or several such files."""
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        return False
    files = [Path(path) for path in paths if not Path(path).is_dir()]
    are_parquet = all(file.suffix.lower() in _PARQUET for file in files)
    return are_parquet and (len(paths) > 1 or len(files) < len(paths))


def _parts(folder: Path) -> list[Source]:
    """As Hive lays them out: a subfolder `name=value` gives a column, and `_` or `.` hides."""
    from urllib.parse import unquote

    parts = []
    for parent, subfolders, names in os.walk(folder, onerror=_refuse, followlinks=True):
        subfolders[:] = [name for name in subfolders if "=" in name or name[0] not in "_."]
        pairs = (name.split("=", 1) for name in Path(parent).relative_to(folder).parts)
        keys = {
            unquote(pair[0]): unquote(pair[1]).replace("__HIVE_DEFAULT_PARTITION__", "")
            for pair in pairs
            if len(pair) == 2
        }
        shown = (name for name in names if name[0] not in "_." and name.lower().endswith(_PARQUET))
        parts += [Source(Path(parent, name), keys) for name in shown]
    if not parts:
        raise InputError(f"{folder} is a folder, and holds no .parquet file. Name the files.")
    return sorted(parts, key=lambda part: part.name)


def _refuse(error: OSError) -> None:
    raise InputError(f"Cannot read {error.filename}: {error.strerror}.")


def _read_errors() -> tuple[type[Exception], ...]:
    import lzma
    import zlib

    return OSError, EOFError, zlib.error, lzma.LZMAError
