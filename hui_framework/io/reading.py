"""`hui.read`: choose a reader for whatever the user gave."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from hui_framework.database import Database
from hui_framework.errors import InputError
from hui_framework.io.mappings import read_mappings
from hui_framework.io.sources import Source
from hui_framework.io.spmf import read_spmf
from hui_framework.parallel import thread_count

PathLike: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = Database | PathLike | Iterable[PathLike] | Iterable[Mapping[Any, Any]]


def read(data: Data, *, threads: int | None = None) -> Database:
    """Read one or more files in the SPMF utility format, or a list of `{item: utility}` dicts."""
    if isinstance(data, Database):
        return data
    if isinstance(data, str | os.PathLike):
        data = [data]
    if isinstance(data, Mapping) or not isinstance(data, Iterable) or hasattr(data, "columns"):
        raise InputError(
            f"Cannot read a {type(data).__name__}. Give a path or a list of "
            "{item: utility} dicts, one for each transaction."
        )
    members: list[Any] = list(data)
    if members and all(isinstance(member, str | os.PathLike) for member in members):
        return read_spmf([Source(path) for path in members], thread_count(threads))
    return read_mappings(members, thread_count(threads))
