"""Who takes part in an experiment: compositions of hui, and SPMF's algorithms."""

import hashlib
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from hui_framework.compose.algorithm import Algorithm
from hui_framework.compose.components import Component
from hui_framework.compose.config import ALGORITHM_KEYS, load_algorithm
from hui_framework.compose.registry import PluginSource, is_built_in, source_digest
from hui_framework.data.query import Query
from hui_framework.errors import InputError
from hui_framework.experiments.trial import Measurement, Trial, measure_hui, measure_spmf
from hui_framework.jit.reach import Reach
from hui_framework.support.documents import MAPPING, TEXT, validate

SPMF_PREFIX = "spmf:"


@dataclass(frozen=True, eq=False)
class Contestant:
    name: str
    algorithm: Algorithm | None = None
    jar: Path | None = None  # with no algorithm: SPMF, and the name is "spmf:" and one of its own
    ablation: tuple[Contestant, str] | None = None  # this is that one without that rule

    @property
    def is_lossy(self) -> bool:
        return bool(self.algorithm and self.algorithm.lossy_rules())

    @property
    def is_built_in(self) -> bool:
        choices = (*self.algorithm.choices(), *self.algorithm.on_call) if self.algorithm else ()
        return bool(choices) and all(is_built_in(choice.component) for choice in choices)

    def measure(self, trial: Trial, on_poll: Callable[[], None] = lambda: None) -> Measurement:
        """`on_poll` may raise, to end the run."""
        if self.algorithm:
            return measure_hui(self.algorithm, trial, on_poll)
        assert self.jar
        return measure_spmf(self.jar, self.name.removeprefix(SPMF_PREFIX), trial, on_poll)

    @cached_property
    def fingerprint(self) -> str:
        """It changes with the configuration, and with any code that the run would use."""
        if not self.algorithm:
            assert self.jar
            return self.name + file_digest(self.jar)
        own = (one for one in self.algorithm.on_call if not is_built_in(one.component))
        code = [_code_digest(choice.component) for choice in (*self.algorithm.choices(), *own)]
        return repr((self.algorithm.as_document(), code, source_digest()))

    def ablations(self, queries: Sequence[tuple[Query, bool]]) -> Iterator[Contestant]:
        """For some queries, each with whether its data has losses."""
        if (whole := self.algorithm) is None:
            return
        parts = {
            rule.name: replace(whole, rules=tuple(one for one in whole.rules if one is not rule))
            for rule in whole.rules
        }
        for guess in whole.thresholds if any(query.top for query, _ in queries) else ():
            rest = tuple(one for one in whole.thresholds if one is not guess)
            parts[guess.name] = replace(whole, thresholds=rest)
        for name in (name for query in queries for name in whole.helpers_for(*query)):
            parts[name] = replace(whole, omitted=(*whole.omitted, name))
        for name, algorithm in parts.items():
            yield Contestant(f"{self.name} without {name}", algorithm, ablation=(self, name))


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _code_digest(component: Component) -> tuple[str, list[str]]:
    """What it reaches, and the files that hold that: `prepare` may use any Python in them."""
    reach = Reach(*component.all_code())
    files = {Path(function.__code__.co_filename) for function in reach.functions}
    return reach.digest, sorted(file_digest(path) for path in files if path.is_file())


def contestants_of(
    entry: Any, folder: Path, plugins: list[PluginSource], settings: Any, jar: Path | None
) -> list[Contestant]:
    """One entry of `algorithms`. A `grid` makes one contestant for each combination of values."""
    if isinstance(entry, str) and entry.lower().startswith(SPMF_PREFIX):
        if jar is None or not jar.is_file():
            raise InputError(f"{entry} needs SPMF's jar: give its path as --spmf-jar or spmf_jar.")
        if not shutil.which("java"):
            raise InputError(f"{entry} needs java, which is not on the PATH.")
        return [Contestant(SPMF_PREFIX + entry[len(SPMF_PREFIX) :], jar=jar.resolve())]
    name, grid = None, dict[str, Any]()
    if isinstance(entry, Mapping):
        entry = validate(entry, ALGORITHM_KEYS | {"name": TEXT, "grid": MAPPING})
        name, grid = entry.pop("name", None), entry.pop("grid", None) or {}
        if name is None and entry.keys() == {"extends"} and isinstance(entry["extends"], str):
            name = Path(entry["extends"]).stem
    if not all(isinstance(values, list) and values for values in grid.values()):
        raise InputError("'grid' maps --set keys to lists, such as {my-rule.slack: [0, 1, 2]}.")
    base = load_algorithm(entry, plugins, settings, folder)
    contestants = []
    for values in product(*grid.values()):
        point = {str(key): value for key, value in zip(grid, values, strict=True)}
        label = " ".join([name or base.name, *(f"{key}={value}" for key, value in point.items())])
        contestants.append(Contestant(label, load_algorithm(base, (), point)))
    return contestants
