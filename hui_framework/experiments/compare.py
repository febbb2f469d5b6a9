"""`hui.compare`: from data and algorithms, or from an experiment's YAML, to a comparison."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from hui_framework.compose.asking import QUERY_OPTIONS
from hui_framework.compose.config import AlgorithmSource
from hui_framework.compose.registry import presets_folder
from hui_framework.errors import InputError, located
from hui_framework.io.paths import expanded
from hui_framework.io.sources import PathLike
from hui_framework.runs.output import make_folder
from hui_framework.runs.reading import TABLE_OPTIONS, read, table_options
from hui_framework.support.arguments import as_list, is_given
from hui_framework.support.documents import read_yaml
from hui_framework.support.files import scratch_folder
lazy from hui_framework.cluster.connection import connect
lazy from hui_framework.experiments.comparison import Comparison
lazy from hui_framework.experiments.design import design
lazy from hui_framework.experiments.journal import Journal
lazy from hui_framework.experiments.on_cluster import measure_on
lazy from hui_framework.experiments.running import Runner


def compare(
    data: Any,
    algorithms: Iterable[AlgorithmSource] | None = None,
    *,
    out: PathLike | None = None,
    data_dir: PathLike | None = None,
    scheduler: str | None = None,
    client: Any = None,
    progress: Callable[[int, int, str], None] | None = None,
    **options: Any,
) -> Comparison:
    """Time algorithms side by side, and check that their itemsets agree.

    Args:
        data: Data as `hui.mine` takes it, or an experiment: a YAML file, a dict or a study's name.
        algorithms: Names, YAML files or dicts. Speed-ups are over the first.
        out: A folder for the report. Each result is saved there as it arrives, so a second call
            runs only what is missing or changed.
        data_dir: The folder that an experiment's data files lie in.
        scheduler: The address of a Dask scheduler, to spread the runs over its workers.
        client: A Dask client, in place of `scheduler`.
        progress: A function that takes the runs done, their total, and the next one's title.
        **options: The keys of an experiment (docs/comparing.md), which override its own, and the
            options of `hui.read`.
    """
    table = vars(table_options({key: options.pop(key) for key in TABLE_OPTIONS if key in options}))
    document, folder, label = _experiment(data, table)
    overrides = {"algorithms": algorithms, **options}
    overrides = {key: value for key, value in overrides.items() if as_list(value)}
    if isinstance(document, Mapping):
        document = _overridden(dict(document), overrides)
    with scratch_folder() as scratch, ExitStack() as opened:
        with located(label):
            experiment, bench = design(document, folder, Path(data_dir or folder), scratch), None
        if scheduler is not None or client is not None:
            used = [one.algorithm for one in experiment.contestants if one.algorithm]
            cluster = opened.enter_context(connect(scheduler, client, used, lambda: None))
            bench = partial(measure_on, cluster)
            if document.get("threads") is None:
                fewest = min(machine.threads for machine in cluster.awaited_machines())
                experiment = replace(experiment, threads=fewest)
        if out is not None:
            make_folder(Path(out))
        journal = Journal(None if out is None else Path(out, "runs.jsonl"))
        runner = Runner(experiment, journal, progress or (lambda *_: None), bench)
        comparison = Comparison(experiment, runner.run(), runner.reused, runner.measured)
    if out is not None:
        comparison.write(Path(out))
    return comparison


def studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted((presets_folder() / "experiments").glob("*.yaml"))}


def _experiment(data: Any, table: dict[str, Any]) -> tuple[Any, Path, str]:
    """The experiment's document, the folder that its paths start from, and its name in errors."""
    if isinstance(data, Mapping):
        return data, Path(), "The experiment"
    members = expanded(as_list(data))
    if not members or not all(isinstance(member, str | os.PathLike) for member in members):
        are_databases = members and all(hasattr(member, "starts") for member in members)
        return (
            {"data": members if are_databases else [read(data, **table)]},
            Path(),
            "The comparison",
        )
    path = Path(members[0])
    if not path.exists():
        path = studies().get(str(path), path)
    if path.suffix.lower() not in (".yaml", ".yml"):
        return {"data": [{"file": member, **table} for member in members]}, Path(), "The comparison"
    if len(members) > 1:
        raise InputError("Give one experiment, or data files.")
    if any(map(is_given, table.values())):
        raise InputError("In an experiment, name a table's columns in its entry under 'data'.")
    return read_yaml(path), path.parent, str(members[0])


def _overridden(document: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    """The caller's paths start from the current folder, wherever the experiment lies."""

    def absolute(value: Any) -> Any:
        is_file = isinstance(value, str | os.PathLike) and Path(value).is_file()
        return Path(value).resolve() if is_file and Path(value).suffix else value

    for key in overrides.keys() & {"algorithms", "plugins"}:
        overrides[key] = list(map(absolute, as_list(overrides[key])))
    if "plugins" in overrides:
        overrides["plugins"] += as_list(document.get("plugins"))
    if "spmf_jar" in overrides:
        overrides["spmf_jar"] = absolute(overrides["spmf_jar"])
    replaced, levels = overrides.keys() & QUERY_OPTIONS, {"min_utility", "top"}
    if replaced:
        replaced |= levels if replaced & levels else set()
        document = {key: value for key, value in document.items() if key not in replaced}
        document["data"] = [
            {key: entry[key] for key in entry if key not in replaced}
            if isinstance(entry, dict)
            else entry
            for entry in as_list(document.get("data"))
        ]
    return document | overrides
