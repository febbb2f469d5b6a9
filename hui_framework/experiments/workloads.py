"""The queries of an experiment, each on one data set."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from hui_framework.compose.asking import QUERY_OPTIONS, limit_pairs
from hui_framework.compose.components import Measure
from hui_framework.data.database import in_own_units
from hui_framework.data.query import Level
from hui_framework.errors import InputError
from hui_framework.experiments.datasets import Dataset
from hui_framework.io.formats import option_name
from hui_framework.support.arguments import as_list, is_given, whole_number

_LEVELS = ("min_utility", "top")  # each value of these makes a workload


_LIMITS = ("at_least", "at_most")  # and so does each of several limits on one measure
_NO_LEVEL = "any utility"
_ASKED = tuple(key for key in QUERY_OPTIONS if key not in _LEVELS)  # these hold for all of them


@dataclass(frozen=True)
class Sweep:
    """One of several limits on a measure."""

    option: str  # at_least or at_most
    measure: str
    given: Any
    rest: str  # the whole query that it was taken from

    @property
    def axis(self) -> str:
        return f"{'minimum' if self.option == 'at_least' else 'maximum'} {self.measure}"

    @property
    def limit(self) -> float:
        text = str(self.given).strip()
        return float(Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1))


Asked = tuple[dict[str, Any], Sweep | None]


@dataclass(frozen=True, eq=False)
class Workload:
    dataset: Dataset
    keyword: str  # min_utility or top
    given: str  # as the user wrote it
    value: int  # the scaled threshold, or K
    asked: dict[str, Any]  # the rest of the query, as keywords of `hui.mine`
    sweep: Sweep | None = None

    @property
    def series(self) -> tuple[object, ...]:
        """It is shared by the workloads that make one curve."""
        if self.sweep:
            return self.dataset.name, self.keyword, self.given, self.sweep.axis, self.sweep.rest
        return self.dataset.name, self.keyword, repr(self.asked)

    @property
    def series_title(self) -> str:
        level = f"top {self.given}" if self.keyword == "top" else self.given
        return self.dataset.title + f" at {level}" * bool(self.sweep and self.given != _NO_LEVEL)

    @property
    def axis(self) -> str:
        """What differs along that curve."""
        by = f", by {self.asked['rank']}" if "rank" in self.asked else ""
        level = f"K{by}" if self.keyword == "top" else "minimum utility"
        return self.sweep.axis if self.sweep else level

    @property
    def place(self) -> float:
        """On that axis."""
        return self.sweep.limit if self.sweep else float(self.amount)

    @property
    def breadth(self) -> float:
        """Along that axis, it grows with how much is asked for."""
        widens = self.sweep.option == "at_most" if self.sweep else self.keyword == "top"
        return self.place if widens else -self.place

    @property
    def label(self) -> str:
        level = f"top {self.given}" if self.keyword == "top" else self.given
        options = [_as_option(*option) for option in self.asked.items()]
        return ", ".join([level] * (self.given != _NO_LEVEL or not options) + options)

    @property
    def title(self) -> str:
        return f"{self.dataset.title} at {self.label}"

    @property
    def amount(self) -> Any:
        """`value` in the data's own units."""
        return in_own_units(
            self.value, 0 if self.keyword == "top" else self.dataset.database.places
        )


def queries_of(
    entry: dict[str, Any], given: dict[str, Any]
) -> tuple[list[tuple[str, Any]], list[Asked]]:
    """A data set's levels, and the rest of its query."""
    source = entry if entry.keys() & _LEVELS else given
    levels = [(key, value) for key in _LEVELS for value in as_list(source.get(key))]
    asked = {key: _by_name(entry.get(key, given[key])) for key in _ASKED}
    asked = {key: value for key, value in asked.items() if is_given(value) and value is not False}
    if not levels and not asked.keys() & {"at_least", "skyline"}:
        raise InputError("give one or more thresholds (min_utility) or sizes (top).")
    return levels or [("min_utility", None)], _swept(asked)


def _swept(asked: dict[str, Any]) -> list[Asked]:
    limits: dict[tuple[str, str], list[Any]] = {}
    for option in _LIMITS:
        for name, given in limit_pairs(asked.get(option), option_name(option)):
            limits.setdefault((option, name), []).extend(as_list(given))
    if len(several := [key for key, values in limits.items() if len(values) > 1]) > 1:
        raise InputError("give several limits for only one measure, as a curve has one axis.")

    def limited(changed: dict[tuple[str, str], list[Any]]) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for (option, name), values in (limits | changed).items():
            own.setdefault(option, {})[name] = next(iter(values), None)
        return asked | own

    swept: list[Asked] = [
        (limited({key: [one]}), Sweep(*key, one, repr(asked)))
        for key in several
        for one in limits[key]
    ]
    return swept or [(limited({}), None)]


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


def workload_of(dataset: Dataset, keyword: str, given: Any, *asked: Any) -> Workload:
    if given is None:
        return Workload(dataset, keyword, _NO_LEVEL, 1, *asked)
    if keyword == "top":
        return Workload(dataset, keyword, str(given), whole_number(given, "top"), *asked)
    threshold = Level.parse(given, "min_utility").threshold(dataset.database)
    return Workload(dataset, keyword, str(given), threshold, *asked)
