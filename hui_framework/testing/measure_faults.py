"""Test a measure's claims, and its bounds, against the measure's own function."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from textwrap import indent

import numpy as np

from hui_framework.data.database import Database
from hui_framework.data.mappings import read_mappings
from hui_framework.data.query import AskedMeasure, Query
from hui_framework.engine.answering import Answering, local_runs
from hui_framework.engine.measuring import utility_needed
from hui_framework.engine.program import Program
from hui_framework.errors import PluginError
from hui_framework.io.result_layout import ResultLayout
from hui_framework.jit.kernels import CompileError
from hui_framework.runs.result import Result
from hui_framework.testing.cases import Case
from hui_framework.testing.counterexample import Fault, braced, listed
from hui_framework.testing.oracle import brute_force
from hui_framework.testing.plain_measures import PlainMeasure

_PERIODS = 3  # transactions take these in turn
_ROUNDING = 1e-9


def try_measure(program: Program, name: str, case: Case) -> tuple[Fault | None, dict[str, int]]:
    """The first fault, and each rule's prunes."""
    try:
        trial = _Trial(program, name, case)
        return next(trial.faults(), None), trial.pruned
    except CompileError:
        raise
    except PluginError as error:
        return Fault("error", message=error.message), {}


def describe_measure(case: Case, fault: Fault) -> str:
    headline = {"lost": "loses an itemset.", "error": "raises an error."}
    lines = "\n".join([*listed(case), fault.message])
    return f"{headline.get(fault.kind, 'breaks a claim.')}\n{indent(lines, '  ')}"


class _Trial:
    def __init__(self, program: Program, name: str, case: Case) -> None:
        self._program, self._case, self._name = program, case, name
        data = read_mappings(case.transactions, 1)
        self._data: Database = data.with_column("period", np.arange(len(data)) % _PERIODS)
        self._query = Query(measures=(AskedMeasure(name),))
        self._plain = PlainMeasure(program.algorithm.measure(name), self._data, self._query)
        self._totals, number_of = brute_force(case.transactions), data.labels.index
        self._values = {items: self._plain(map(number_of, sorted(items))) for items in self._totals}
        self.pruned: dict[str, int] = {}

    def faults(self) -> Iterator[Fault]:
        if self._plain.measure.signs == "any" or not self._data.losses:
            yield from self._against_the_trend()
        earning = {items: self._values[items] for items in self._totals if self._utility(items) > 0}
        compiled = self._mined(self._query)
        for items, value in earning.items():
            yield from self._against_the_claims(items, value, compiled[items])
        if finite := [items for items in earning if math.isfinite(earning[items])]:
            # The case's threshold picks the itemset whose value is the level, which makes a tie.
            pivot = min(finite, key=lambda one: abs(self._utility(one) - self._case.min_utility))
            for support in {1, self._totals[pivot][1]}:
                yield from self._losses(earning, earning[pivot], support)

    def _utility(self, items: frozenset[str]) -> int:
        return int(self._totals[items][0])

    def _told(self, items: frozenset[str]) -> str:
        return f"{braced(sorted(items))} has {self._name} {float(self._values[items]):g}"

    def _against_the_trend(self) -> Iterator[Fault]:
        if not (trend := self._plain.measure.trend):
            return
        for items, value in self._values.items():
            for subset in (items - {item} for item in sorted(items) if len(items) > 1):
                gain = value - self._values[subset]
                slack = _ROUNDING * abs(value) if isinstance(value, float) else 0
                if (gain if trend == "falls" else -gain) > slack:
                    told = f"{self._told(subset)}, and {self._told(items)}"
                    yield Fault("claim", items, message=f"It says that it {trend}, but {told}.")

    def _against_the_claims(
        self, items: frozenset[str], value: Fraction | float, compiled: float
    ) -> Iterator[Fault]:
        measure, told = self._plain.measure, self._told(items)
        if not math.isclose(compiled, value, rel_tol=_ROUNDING, abs_tol=_ROUNDING):
            yield Fault("claim", items, message=f"{told} in Python, but {compiled:g} compiled.")
        if not measure.values[0] - _ROUNDING <= value <= measure.values[1] + _ROUNDING:
            yield Fault("claim", items, message=f"{told}, outside its values {measure.values}.")
        if measure.utility_needed and (measure.signs == "any" or not self._data.losses):
            lengths = np.array([len(items)])
            needed = utility_needed(measure, float(value), lengths, self._plain.arguments)[0]
            if needed * (1 - _ROUNDING) > (utility := self._utility(items)):
                told += f" with utility {utility}, but utility_needed asks for {needed:g}."
                yield Fault("claim", items, message=told)

    def _losses(
        self, values: dict[frozenset[str], Fraction | float], tie: Fraction | float, support: int
    ) -> Iterator[Fault]:
        if isinstance(tie, float):  # just below, as compiled floats may round another way
            scale = 10 ** max(0, 8 - len(str(int(abs(tie)))))
            tie = Fraction(math.floor((tie - _ROUNDING * abs(tie)) * scale), scale)
        asked = AskedMeasure(self._name, least=tie)
        found = self._mined(replace(self._query, measures=(asked,), min_support=support))
        options = f"--at-least {self._name}={tie}" + f" --min-support {support}" * (support > 1)
        for items, value in values.items():
            if value >= tie and self._totals[items][1] >= support and items not in found:
                told = f"{self._told(items)}, but {options} -a {self._program.algorithm.name}"
                yield Fault("lost", items, message=f"{told} does not find it.")

    def _mined(self, query: Query) -> dict[frozenset[str], float]:
        answering = Answering(local_runs(self._program, self._data, query, 1), query)
        layout = ResultLayout(self._data.labels, 0, measures=query.measures)
        result = Result(answering.answer(), layout, {})
        for rule, count in answering.pruned.items():
            self.pruned[rule] = self.pruned.get(rule, 0) + count
        return {frozenset(one.items): float(one.measures[self._name]) for one in result}
