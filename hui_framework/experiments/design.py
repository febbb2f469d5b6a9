"""An experiment, validated whole before anything runs."""

import os
from collections import Counter
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from hui_framework.compose.asking import QUERY_OPTIONS, measures_among, parse_query
from hui_framework.compose.config import point_out_unused_rules
from hui_framework.compose.registry import HOW_TO_ADD
from hui_framework.data.query import Query
from hui_framework.errors import InputError, located
from hui_framework.experiments import datasets
from hui_framework.experiments.contestants import Contestant, contestants_of
from hui_framework.experiments.figure_layout import FigureLayout, figure_layout
from hui_framework.experiments.processes import Limits
from hui_framework.experiments.workloads import Workload, queries_of, workload_of
from hui_framework.io.formats import FILE_OPTIONS
from hui_framework.runs.reading import TABLE_OPTIONS, read
from hui_framework.support.arguments import as_flag, as_list, is_given, size_in_bytes, whole_number
from hui_framework.support.documents import ANYTHING, MAPPING, PATH, TEXT, validate
from hui_framework.support.notices import notice
from hui_framework.support.parallel import thread_count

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
            levels, rests = queries_of(entry, given)
            if for_spmf and (asked := rests[0][0]):
                raise InputError(f"SPMF takes only a threshold or a size, not '{min(asked)}'.")
            for dataset in datasets.prepare(name, data, fractions or [1], scratch, for_spmf):
                database = dataset.database
                for (key, level), (asked, sweep) in product(levels, rests):
                    workloads.append(workload_of(dataset, key, level, asked, sweep))
                    for one in contestants:
                        if one.algorithm:
                            query = parse_query(one.algorithm, **{key: level}, **asked)(database)
                            queries[one].append((query, bool(database.losses)))
            for one in contestants:
                if one.algorithm:
                    point_out_unused_rules(one.algorithm, queries[one][-1][0], database)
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


def _require_distinct(names: list[str], what: str) -> None:
    name, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise InputError(f"the {what} {name!r} comes twice. Leave one out, or give it a 'name'.")


def _positive(value: Any, key: str, most: float = 10**9) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= most:
        raise InputError(f"'{key}' takes numbers above 0 and up to {most:,}.")
    return value
