"""Test a measure's claims, and its bounds, against the measure's own function."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from textwrap import indent

import numpy as np

from hui_framework.data.database import Database
from hui_framework.data.mappings import read_mappings
from hui_framework.data.query import AskedMeasure, Query
from hui_framework.engine.measuring import utility_needed
from hui_framework.engine.program import Program
from hui_framework.errors import HuiError, InputError, LimitError, PluginError
from hui_framework.jit import Array
from hui_framework.jit.kernels import CompileError
from hui_framework.runs.result import Itemset
from hui_framework.testing.cases import Case
from hui_framework.testing.counterexample import Fault, blame_for, braced, listed
from hui_framework.testing.judging import PATIENCE, Outcome, answered, is_small
from hui_framework.testing.oracle import Answer, brute_force
from hui_framework.testing.plain_measures import PlainMeasure
from hui_framework.testing.tracing import record_search

_PERIODS = 3  # transactions take these in turn
_ROUNDING = 1e-9
_MOST_TRACED = 4  # transactions
Values = dict[frozenset[str], Fraction | float]


def try_measure(
    program: Program,
    name: str,
    case: Case,
    data: Database | None = None,
    patience: float = PATIENCE,
) -> Outcome:
    """With `data`, the case's own transactions are not read."""
    is_forced = data is None and is_small(case)
    try:
        trial = _Trial(program, name, case, data, math.inf if is_forced else patience)
        faults = trial.faults() if is_forced else trial.faults_of_pruning()
        return Outcome(next(faults, None), pruned=trial.pruned)
    except CompileError:
        raise
    except PluginError as error:
        return Outcome(Fault("error", message=error.message))
    except LimitError, InputError:
        if is_forced:
            raise
        return Outcome(is_judged=False)


def describe_measure(case: Case, fault: Fault) -> str:
    headline = {"lost": "loses an itemset.", "error": "raises an error."}
    lines = "\n".join([*listed(case), fault.message])
    return f"{headline.get(fault.kind, 'breaks a claim.')}\n{indent(lines, '  ')}"


class _AnyColumns(dict[str, Array]):
    """Random data has whatever column a measure asks for."""

    def __missing__(self, name: str) -> Array:
        chance = np.random.default_rng(list(name.encode()))
        return chance.integers(1, 6, len(self["period"]))


class _Trial:
    def __init__(
        self, program: Program, name: str, case: Case, data: Database | None, patience: float
    ) -> None:
        self._program, self._case, self._name, self._patience = program, case, name, patience
        if data is None:
            data = read_mappings(case.transactions, 1)
            data = replace(data, columns=_AnyColumns(period=np.arange(len(data)) % _PERIODS))
        self._data, self._query = data, Query(measures=(AskedMeasure(name),))
        self._totals: Answer = {}
        self._values: Values = {}
        self.pruned = Counter[str]()

    def faults_of_pruning(self) -> Iterator[Fault]:
        """For data too large for brute force. A measure that is only shown prunes nothing."""
        self._query = replace(self._query, threshold=self._case.min_utility)
        found = self._mined(self._query)
        self._totals = {items: (one.utility, one.support) for items, one in found.items()}
        self._values = {items: self._value(one) for items, one in found.items()}
        yield from self._losses_at_a_tie(self._values)
        for best in sorted(self._values.values())[-1:]:
            yield from self._losses(self._values, best, 1)

    def faults(self) -> Iterator[Fault]:
        self._plain = PlainMeasure(
            self._program.algorithm.measure(self._name), self._data, self._query
        )
        self._totals, number_of = brute_force(self._case.transactions), self._data.labels.index
        self._values = {items: self._plain(map(number_of, sorted(items))) for items in self._totals}
        if self._plain.measure.signs == "any" or not self._data.losses:
            yield from self._against_the_trend()
        earning = {items: self._values[items] for items in self._totals if self._utility(items) > 0}
        compiled = self._mined(self._query)
        for items, value in earning.items():
            yield from self._against_the_claims(items, value, self._value(compiled[items]))
        yield from self._losses_at_a_tie(earning)

    def _value(self, itemset: Itemset) -> float:
        return float(itemset.measures[self._name])

    def _losses_at_a_tie(self, earning: Values) -> Iterator[Fault]:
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

    def _losses(self, values: Values, tie: Fraction | float, support: int) -> Iterator[Fault]:
        if isinstance(tie, float):  # just below, as compiled floats may round another way
            scale = 10 ** max(0, 8 - len(str(int(abs(tie)))))
            tie = Fraction(math.floor((tie - _ROUNDING * abs(tie)) * scale), scale)
        asked = AskedMeasure(self._name, least=tie)
        query = replace(self._query, measures=(asked,), min_support=support)
        found = self._mined(query)
        options = f"--at-least {self._name}={tie}" + f" --min-support {support}" * (support > 1)
        options += f" --min-utility {query.threshold}" * (query.threshold > 1)
        for items, value in values.items():
            if value >= tie and self._totals[items][1] >= support and items not in found:
                told = f"{self._told(items)}, but {options} -a {self._program.algorithm.name}"
                lines = f"{told} does not find it.", *self._cause(query, items)
                yield Fault("lost", items, message="\n".join(lines))

    def _cause(self, query: Query, lost: frozenset[str]) -> Iterator[str]:
        with suppress(HuiError):
            if 0 < len(self._case.transactions) <= _MOST_TRACED:
                trace = record_search(self._program, self._data, query)
                truth = f"against the true {self._name} of {float(self._values[lost]):g}."
                yield from blame_for(trace, lost, truth)

    def _mined(self, query: Query) -> dict[frozenset[str], Itemset]:
        result, answering = answered(self._program, self._data, query, self._patience)
        self.pruned.update(answering.pruned)
        return {frozenset(one.items): one for one in result}
