"""The data of an experiment, as files that each run's process can read."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from hui_framework.database import Database
from hui_framework.errors import InputError, suggest
from hui_framework.experiments.contestants import file_digest
from hui_framework.io.spmf_writer import item_numbers, write_spmf
from hui_framework.reading import read
from hui_framework.synthetic import Shape, generate


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    fraction: float  # of the transactions, from the first on
    database: Database
    path: Path
    digest: str
    spmf_path: Path | None  # whole numbers only, for SPMF

    @property
    def title(self) -> str:
        return self.name if self.fraction == 1 else f"{self.name} ({self.fraction:.0%})"


def generated(shape: Any) -> Database:
    types = {
        field.name: int if field.type in (int, "int") else int | float for field in fields(Shape)
    }
    if not isinstance(shape, Mapping):
        raise InputError(f"'generate' takes keys among: {', '.join(types)}.")
    for key, value in shape.items():
        if key not in types:
            raise InputError(f"'generate' has no key {key!r}. {suggest(key, types)}")
        if not isinstance(value, types[key]):
            raise InputError(f"'{key}' takes a {'whole ' * (types[key] is int)}number.")
    return generate(Shape(**shape))


def prepare(
    name: str, data: Any, fractions: list[float], scratch: Path, for_spmf: bool
) -> list[Dataset]:
    whole, datasets = read(data), []

    def saved(database: Database) -> Path:
        path = scratch / f"{len(list(scratch.iterdir()))}.txt"
        with path.open("wb") as file:
            write_spmf(database, file)
        return path

    for fraction in fractions:
        is_file = isinstance(data, str | os.PathLike) and Path(data).is_file()
        if fraction == 1 and is_file and whole.transaction_ids is None:
            database, path = whole, Path(data).resolve()
        else:
            rows = max(1, round(fraction * len(whole)))
            path = saved(replace(whole, starts=whole.starts[: rows + 1]))
            database = replace(read(path), source=name)
        numbers = list(map(str, item_numbers(database.labels).tolist()))
        bare = saved(replace(database, labels=numbers, places=0)) if for_spmf else None
        datasets.append(Dataset(name, fraction, database, path, file_digest(path), bare))
    return datasets
