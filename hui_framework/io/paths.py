"""From the paths that a user gives to the files that they stand for."""

import glob
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
lazy from urllib.parse import unquote

from hui_framework.errors import InputError
from hui_framework.io.sources import PARQUET_EXTENSIONS, PathLike, Source
from hui_framework.support.arguments import as_list
from hui_framework.support.notices import notice

_OTHER_DATA = (".csv", ".tsv", ".tab", ".xlsx", ".xls", ".orc", ".avro", ".arrow", ".feather")
_VERSIONED = {
    "_delta_log": "a Delta",
    ".hoodie": "a Hudi",
    "metadata/*.metadata.json": "an Iceberg",
    "delete_delta_[0-9]*": "a transactional Hive",
    "_spark_metadata": "a Spark streaming",
}


def expanded(paths: Iterable[Any]) -> list[Any]:
    """With each wildcard replaced by the files that it matches, which Windows' shells do not do."""

    def matches(path: Any) -> list[Any]:
        is_pattern = (
            isinstance(path, str) and glob.escape(path) != path and not os.path.lexists(path)
        )
        return (sorted(glob.glob(path, recursive=True)) if is_pattern else []) or [path]  # noqa: PTH207

    return [match for path in paths for match in matches(path)]


def sources_of(paths: Iterable[PathLike]) -> list[Source]:
    """Each file once, however many names, links or folders lead to it."""
    sources: dict[object, Source] = {}
    for path in expanded(paths):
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
    except OSError, ValueError:  # reading it will say why
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path or "-")


def input_files(*arguments: Any) -> list[Path]:
    """The files that some arguments may name, or whose folders they name. "-" stays as it is."""
    given = (item for argument in arguments for item in expanded(as_list(argument)))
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
    paths = expanded(paths)
    files = [Source(path) for path in paths if not _is_folder(path)]
    are_parquet = all(file.extension in PARQUET_EXTENSIONS for file in files)
    return are_parquet and (len(paths) > 1 or len(files) < len(paths))


def _parts(folder: Path) -> list[Source]:
    """As Hive lays them out: a subfolder `name=value` gives a column, and `_` or `.` hides."""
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
            if file.extension in PARQUET_EXTENSIONS:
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
