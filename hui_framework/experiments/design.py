"""An experiment, validated whole before anything runs."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from hui_framework.compose.asking import QUERY_OPTIONS, measures_among, parse_query
from hui_framework.compose.components import Measure
from hui_framework.compose.registry import HOW_TO_ADD
from hui_framework.data.database import in_own_units
from hui_framework.data.query import Level, Query
from hui_framework.errors import InputError, located
from hui_framework.experiments import datasets
from hui_framework.experiments.contestants import Contestant, contestants_of
from hui_framework.experiments.datasets import Dataset
from hui_framework.experiments.figure_layout import FigureLayout, figure_layout
from hui_framework.experiments.processes import Limits
from hui_framework.io.formats import FILE_OPTIONS
from hui_framework.runs.reading import TABLE_OPTIONS, read
from hui_framework.support.arguments import as_flag, as_list, is_given, size_in_bytes, whole_number
from hui_framework.support.documents import ANYTHING, MAPPING, PATH, TEXT, validate
from hui_framework.support.notices import notice
from hui_framework.support.parallel import thread_count

_LEVELS = ("min_utility", "top")  # each value of these makes a workload
_ASKED = tuple(key for key in QUERY_OPTIONS if key not in _LEVELS)  # these hold for all of them
DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(QUERY_OPTIONS),
    "title": "",
    "data": None,
    "algorithms": None,
    "fractions": 1,
    "repeats": 3,
    "time_limit": 60,
    "memory_limit": None,
    "threads": None,
    "ablate": False,
    "plugins": None,
    "set": (),
    "spmf_jar": None,
    "metrics": None,
    "panels": "metrics",
    "width": "page",
}
_KEYS: dict[str, tuple[type, ...]] = dict.fromkeys(DEFAULTS, ANYTHING) | {
    "title": TEXT,
    "spmf_jar": PATH,
}
_DATA_KEYS: dict[str, tuple[type, ...]] = dict.fromkeys(
    ("name", *QUERY_OPTIONS, *TABLE_OPTIONS), ANYTHING
)
_DATA_KEYS |= {"file": PATH, "generate": MAPPING} | dict.fromkeys(FILE_OPTIONS, PATH)


@dataclass(frozen=True, eq=False)
class Workload:
    dataset: Dataset
    keyword: str  # min_utility or top
    given: str  # as the user wrote it
    value: int  # the scaled threshold, or K
    asked: dict[str, Any]  # the rest of the query, as keywords of `hui.mine`

    @property
    def label(self) -> str:
        level = f"top {self.given}" if self.keyword == "top" else self.given
        return ", ".join([level, *(_as_option(*option) for option in self.asked.items())])

    @property
    def title(self) -> str:
        return f"{self.dataset.title} at {self.label}"

    @property
    def amount(self) -> Any:
        """`value` in the data's own units."""
        return in_own_units(
            self.value, 0 if self.keyword == "top" else self.dataset.database.places
        )


@dataclass(frozen=True)
class Experiment:
    title: str
    workloads: list[Workload]
    contestants: list[Contestant]
    repeats: int
    threads: int
    limits: Limits
    layout: FigureLayout

    @property
    def end_to_end(self) -> bool:
        """SPMF times its reading and writing with its mining, so then everyone does."""
        return any(contestant.jar for contestant in self.contestants)


def design(document: Any, folder: Path, data_folder: Path, scratch: Path) -> Experiment:
    """Paths of data are relative to `data_folder`, and the others to `folder`."""
    document = validate(document, _KEYS)
    given = DEFAULTS | {key: value for key, value in document.items() if value is not None}
    repeats, threads = whole_number(given["repeats"], "repeats"), thread_count(given["threads"])
    memory = size_in_bytes(given["memory_limit"], "'memory_limit'")
    limits = Limits(_positive(given["time_limit"], "time_limit"), memory)
    fractions = sorted({_positive(share, "fractions", 1) for share in as_list(given["fractions"])})
    given["ablate"] = as_flag(given["ablate"], "'ablate'")
    contestants = _contestants(given, folder)
    for_spmf = any(contestant.jar for contestant in contestants)
    is_lossy = any(contestant.is_lossy for contestant in contestants)
    layout = figure_layout(given["metrics"], given["panels"], given["width"], is_lossy)
    workloads: list[Workload] = []
    queries: dict[Contestant, list[tuple[Query, bool]]] = {one: [] for one in contestants}
    for number, entry in enumerate(as_list(given["data"]), 1):
        with located(f"data set {number}"):
            name, data, entry = _data_entry(entry, data_folder)
            levels, asked = _queries(entry, given)
            if asked and for_spmf:
                raise InputError(f"SPMF takes only a threshold or a size, not '{min(asked)}'.")
            for dataset in datasets.prepare(name, data, fractions or [1], scratch, for_spmf):
                workloads += [_workload(dataset, *level, asked) for level in levels]
                for contestant, (key, level) in product(contestants, levels):
                    if contestant.algorithm:
                        query = parse_query(contestant.algorithm, **{key: level}, **asked)
                        queries[contestant].append(
                            (query(dataset.database), bool(dataset.database.losses))
                        )
    if not workloads:
        raise InputError("there is no data to compare on.")
    _require_distinct([workload.title for workload in workloads], "workload")
    if given["ablate"]:
        contestants = [
            one for whole in contestants for one in (whole, *whole.ablations(queries[whole]))
        ]
    _require_distinct([contestant.name for contestant in contestants], "algorithm")
    title = given["title"] or " vs ".join(item.name for item in contestants if not item.ablation)
    return Experiment(title, workloads, contestants, repeats, threads, limits, layout)


def _contestants(given: dict[str, Any], folder: Path) -> list[Contestant]:
    plugins = [
        folder / item if isinstance(item, str) else item for item in as_list(given["plugins"])
    ]
    plugins += measures_among(given)
    jar = given["spmf_jar"] and folder / given["spmf_jar"]
    contestants = []
    for number, entry in enumerate(as_list(given["algorithms"]), 1):
        with located(f"algorithm {number}"):
            contestants += contestants_of(entry, folder, plugins, given["set"], jar)
    if not contestants:
        raise InputError("name the algorithms to compare, with -a or under 'algorithms'.")
    _require_distinct([contestant.name for contestant in contestants], "algorithm")
    if plugins and all(one.is_built_in or not one.algorithm for one in contestants):
        notice(f"No algorithm here uses your plugins. {HOW_TO_ADD}")
    return contestants


def _data_entry(entry: Any, folder: Path) -> tuple[str, Any, dict[str, Any]]:
    if isinstance(entry, str | os.PathLike):
        entry = {"file": entry}
    if hasattr(entry, "starts"):  # a Database
        name, data, entry = Path(entry.source).stem, entry, {}
    else:
        entry = {
            key: value for key, value in validate(entry, _DATA_KEYS).items() if is_given(value)
        }
        if ("file" in entry) == ("generate" in entry):
            raise InputError("give either 'file' or 'generate'.")
        if "file" in entry:
            path = Path(entry["file"])
            name, data = path.name.split(".")[0], "-" if entry["file"] == "-" else folder / path
            table = {key: entry[key] for key in TABLE_OPTIONS if key in entry}
            table |= {key: folder / table[key] for key in FILE_OPTIONS if key in table}
            data = read(data, **table) if table else data
        else:
            name, data = "generated", datasets.generated(entry["generate"])
    return str(entry.get("name", name)), data, entry


def _queries(
    entry: dict[str, Any], given: dict[str, Any]
) -> tuple[list[tuple[str, Any]], dict[str, Any]]:
    """A data set's levels, and the rest of its query."""
    source = entry if entry.keys() & _LEVELS else given
    levels = [(key, value) for key in _LEVELS for value in as_list(source.get(key))]
    asked = {key: _by_name(entry.get(key, given[key])) for key in _ASKED}
    asked = {key: value for key, value in asked.items() if is_given(value) and value is not False}
    if not levels and not asked.keys() & {"at_least", "skyline"}:
        raise InputError("give one or more thresholds (min_utility) or sizes (top).")
    return levels or [("min_utility", None)], asked


def _by_name(value: Any) -> Any:
    """With each decorated measure as its name, which another process can look up."""
    if isinstance(value, Mapping):
        return {_by_name(key): limit for key, limit in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_by_name(one) for one in value] or None
    return value.name if isinstance(value, Measure) else value


def _as_option(key: str, value: Any) -> str:
    parts = (
        [f"{name}={limit}" for name, limit in value.items()] if isinstance(value, dict) else value
    )
    return " ".join([key.replace("_", "-"), *map(str, [] if value is True else as_list(parts))])


def _workload(dataset: Dataset, keyword: str, given: Any, asked: dict[str, Any]) -> Workload:
    if given is None:
        return Workload(dataset, keyword, "any utility", 1, asked)
    if keyword == "top":
        return Workload(dataset, keyword, str(given), whole_number(given, "top"), asked)
    threshold = Level.parse(given, "min_utility").threshold(dataset.database)
    return Workload(dataset, keyword, str(given), threshold, asked)


def _require_distinct(names: list[str], what: str) -> None:
    name, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise InputError(f"the {what} {name!r} comes twice. Leave one out, or give it a 'name'.")


def _positive(value: Any, key: str, most: float = 10**9) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= most:
        raise InputError(f"'{key}' takes numbers above 0 and up to {most:,}.")
    return value
