"""The data of an experiment, as files that each run's process can read."""

import hashlib
import os
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from hui_framework.data.database import Database
from hui_framework.data.synthetic import Shape, generate
from hui_framework.experiments.contestants import file_digest
from hui_framework.io.spmf.writer import item_numbers, write_spmf
from hui_framework.jit import Array
from hui_framework.runs.reading import read
from hui_framework.support.documents import NUMBER, WHOLE_NUMBER, validate


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    fraction: float  # of the transactions, from the first on
    database: Database
    path: Path
    digest: str
    spmf_path: Path | None  # whole numbers only, for SPMF
    columns: dict[str, Array]  # those of the database that the file cannot hold

    @property
    def title(self) -> str:
        return self.name if self.fraction == 1 else f"{self.name} ({self.fraction:.0%})"


def generated(shape: Any) -> Database:
    kinds = {
        field.name: WHOLE_NUMBER if field.type in (int, "int") else NUMBER
        for field in fields(Shape)
    }
    return generate(
        Shape(**{key: value for key, value in validate(shape, kinds).items() if value is not None})
    )


def prepare(
    name: str, data: Any, fractions: list[float], scratch: Path, for_spmf: bool
) -> list[Dataset]:
    whole, datasets = read(data), []
    whole.require_no_taxonomy("A comparison")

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
        bare = saved(replace(database, labels=numbers, places=0, columns={})) if for_spmf else None
        lost = sorted(whole.columns.keys() - database.columns.keys())
        columns = {key: whole.columns[key][: len(database)] for key in lost}
        digest = file_digest(path) + "".join(
            key + hashlib.sha256(values.data).hexdigest() for key, values in columns.items()
        )
        datasets.append(Dataset(name, fraction, database, path, digest, bare, columns))
    return datasets
