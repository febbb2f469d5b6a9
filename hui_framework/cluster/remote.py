"""What every call on a worker goes through."""

import platform
from collections import deque
from collections.abc import Callable
from functools import cache
from importlib import metadata
from typing import Any

import distributed
from dask.sizeof import sizeof

from hui_framework.compose.registry import BUILT_IN, source_digest
from hui_framework.data.database import Database
from hui_framework.errors import InputError

type Versions = dict[str, str]

# Dask moves results to disk once they fill 60% of a worker. Overstating them leaves room to search.
OVERSTATEMENT = 5


def _size_of(database: Database) -> int:
    arrays = database.starts, database.items, database.utilities, database.transaction_ids
    return OVERSTATEMENT * sum(array.nbytes for array in arrays if array is not None)


sizeof.register(Database, _size_of)


@cache
def own_versions() -> Versions:
    """hui's names its source too, as two checkouts of one version can differ."""
    return {
        "Python": ".".join(platform.python_version_tuple()[:2]),
        "hui": f"{metadata.version(BUILT_IN)} (source {source_digest()[:8]})",
    }


def require_versions(wanted: Versions) -> None:
    for name, version in wanted.items():
        if (own := own_versions().get(name) or _package_version(name)) != version:
            raise InputError(
                f"A worker on {platform.node()} has {name} {own}, but this machine has {version}. "
                "Install the same on both, and restart the workers."
            )


@cache
def _package_version(name: str) -> str:
    return next((found.version for found in metadata.distributions(name=name)), "missing")


def checked_call[T](wanted: Versions, function: Callable[..., T], *arguments: Any) -> T:
    """Checked every time, as a worker may join in the middle of a run."""
    require_versions(wanted)
    return function(*arguments)


class AbandonedError(Exception):
    """Nobody waits for the running call any more."""


def stop_if_abandoned() -> None:
    """Dask cannot interrupt a running call, so a long one must ask."""
    worker = distributed.get_worker()
    if worker.state.tasks[worker.get_current_task()].state == "cancelled":
        raise AbandonedError


_hurried: deque[str] = deque(maxlen=1000)


def hurry(keys: list[str]) -> None:
    """Ask some calls to end soon. Every worker notes them, as one may not have arrived yet."""
    _hurried.extend(keys)


def is_hurried() -> bool:
    return distributed.get_worker().get_current_task() in _hurried.copy()
