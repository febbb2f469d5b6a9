"""Open the places that data comes from."""

import importlib
import io
import mmap
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from hui_framework.arguments import as_list
from hui_framework.errors import InputError, is_out_of_memory
from hui_framework.io.limits import require_sane_unpacking
from hui_framework.lazy import cached_property
from hui_framework.notices import notice

PathLike: TypeAlias = str | os.PathLike[str]

_DECOMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_UNKNOWN_SIZE = 2**40
_BLOCK = 2**20
_PARQUET = (".parquet", ".pq")
_PARQUET_START = rb"PAR1[\0-\x08\x0e-\x1f&]"  # and then no text, as in a code such as PAR100
_OTHER_DATA = (".csv", ".tsv", ".tab", ".xlsx", ".xls", ".orc", ".avro", ".arrow", ".feather")
_VERSIONED = {
    "_delta_log": "a Delta",
    ".hoodie": "a Hudi",
    "metadata/*.metadata.json": "an Iceberg",
    "delete_delta_[0-9]*": "a transactional Hive",
    "_spark_metadata": "a Spark streaming",
}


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
        if extension not in _PARQUET and os.path.isfile(path):  # noqa: PTH113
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


def sources_of(paths: Iterable[PathLike]) -> list[Source]:
    """Each file once, however many names, links or folders lead to it."""
    sources: dict[object, Source] = {}
    for path in paths:
        for source in _parts(Path(path)) if _is_folder(path) else [Source(path)]:
            first = sources.setdefault(_identity(source.path), source)
            if first is source:
                continue
            if first.keys and source.keys and first.keys != source.keys:
                raise InputError(f"{first.name} and {source.name} are one file. Remove one.")
            first.keys = first.keys or source.keys
            notice(f"{source.name} is the same file as {first.name}, and is read only once.")
    return list(sources.values())


def _is_folder(path: PathLike) -> bool:
    return path != "-" and os.path.isdir(path)  # noqa: PTH112 (Path raises on too long a name)


def _identity(path: Path | None) -> object:
    try:
        status = path.stat() if path else os.fstat(0)
    except (OSError, ValueError):  # reading it will say why
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path or "-")


def input_files(*arguments: Any) -> list[Path]:
    """The files that some arguments may name, or whose folders they name. "-" stays as it is."""
    given = (item for argument in arguments for item in as_list(argument))
    named = [Path(item) for item in given if isinstance(item, str | os.PathLike)]
    parts = (part for path in named if _is_folder(path) for part in path.rglob("*"))
    return [path for path in (*named, *parts) if str(path) == "-" or os.path.isfile(path)]  # noqa: PTH113


def name_of(paths: Sequence[PathLike]) -> str:
    """For messages."""
    names = [Source(path).name for path in paths[:3]]
    return ", ".join(names) + f" and {len(paths) - 3:,} more" * (len(paths) > 3)


def is_partitioned(paths: list[Any]) -> bool:
    """Whether these are folders of Parquet files, or several such files."""
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        return False
    files = [Source(path) for path in paths if not _is_folder(path)]
    are_parquet = all(file.extension in _PARQUET for file in files)
    return are_parquet and (len(paths) > 1 or len(files) < len(paths))


def _parts(folder: Path) -> list[Source]:
    """As Hive lays them out: a subfolder `name=value` gives a column, and `_` or `.` hides."""
    from urllib.parse import unquote

    table = folder.absolute()
    while "=" in table.name:
        _require_unversioned(table := table.parent)
    parts, walked = [], set()
    for parent, subfolders, names in os.walk(folder, onerror=_refuse, followlinks=True):
        _require_unversioned(Path(parent))
        pairs = (name.split("=", 1) for name in Path(parent).relative_to(folder).parts)
        keys = {
            unquote(pair[0]): unquote(pair[1]).replace("__HIVE_DEFAULT_PARTITION__", "")
            for pair in pairs
            if len(pair) == 2
        }
        place = (_identity(Path(parent)), *keys.items())
        subfolders[:] = sorted(name for name in subfolders if "=" in name or name[0] not in "_.")
        if place in walked:  # through a link, perhaps in a circle
            subfolders.clear()
            continue
        walked.add(place)
        for file in (Source(Path(parent, name), keys) for name in names if name[0] not in "_."):
            if file.extension in _PARQUET:
                parts.append(file)
            elif file.extension in _OTHER_DATA:
                raise InputError(
                    f"{folder} is a folder, which is read as Parquet, but it holds {file.name}. "
                    "Name the files to read."
                )
    if not parts:
        raise InputError(f"{folder} is a folder, and holds no .parquet file. Name the files.")
    return sorted(parts, key=lambda part: part.name)


def _require_unversioned(folder: Path) -> None:
    """Such a table keeps deleted and replaced rows in its files. Only its log tells them apart."""
    for pattern, kind in _VERSIONED.items():
        if any(folder.glob(pattern)):
            raise InputError(
                f"{folder} is {kind} table, whose files hold its old versions too. Read it with "
                "its own library and give hui the data frame, or export it as plain Parquet."
            )


def _refuse(error: OSError) -> None:
    raise InputError(f"Cannot read {error.filename}: {error.strerror}.")


def _read_errors() -> tuple[type[Exception], ...]:
    import lzma
    import zlib

    return OSError, EOFError, zlib.error, lzma.LZMAError
