"""Set up a run's measures: their code, their limits, and the pruning that those allow."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np

from hui_framework.compose.algorithm import Algorithm, Choice
from hui_framework.compose.components import Measure, Rule
from hui_framework.compose.decorators import pruning
from hui_framework.data.database import Database
from hui_framework.data.query import AskedMeasure, Query
from hui_framework.engine import judging
from hui_framework.engine.frames import Limit, MeasureCall, Plan, QueryRecord, RuleCall
from hui_framework.engine.node import list_holders
from hui_framework.engine.program import Call, Preparer, Program, blame
from hui_framework.jit import Array, Records

_SLACK = 1e-12  # pruning works in floats, so it gives way by this share


class MeasurePlan:
    """The measures of one query, and how each of them can prune."""

    def __init__(self, algorithm: Algorithm, query: Query, has_losses: bool) -> None:
        self.choices, self._query, self._has_losses = (
            algorithm.measures_for(query),
            query,
            has_losses,
        )
        unnamed = self.choices[len(query.measures) :]
        self.asked = [
            *query.measures,
            *(AskedMeasure(one.name, least=Fraction(1)) for one in unnamed),
        ]
        self.rules: list[tuple[Choice[Rule], int]] = []  # each with the place of its measure
        for index, choice in enumerate(self.choices):
            if self.wants_high(index):
                self.rules += [(rule, index) for rule in algorithm.rules_of(choice, has_losses)]
            if self._trend_helps(index):
                reads = choice.reads & {"utility", "support"} | (
                    {"support"} if choice.needs_transactions else set()
                )
                self.rules.append((Choice(_trend_rule(choice.name, frozenset(reads)), {}), index))

    def wants_high(self, index: int) -> bool:
        is_ranked = self._query.can_rise and index == self._query.rank_column
        return is_ranked or self.asked[index].least is not None

    def keeps_its_claims(self, index: int) -> bool:
        return self.choices[index].component.signs == "any" or not self._has_losses

    def raises_threshold(self, index: int) -> bool:
        claims = self.choices[index].component.utility_needed is not None
        return claims and self.wants_high(index) and self.keeps_its_claims(index)

    def _trend_helps(self, index: int) -> bool:
        trend = self.choices[index].component.trend if self.keeps_its_claims(index) else None
        has_ceiling = self.asked[index].most is not None
        return (trend == "falls" and self.wants_high(index)) or (trend == "rises" and has_ceiling)

    @property
    def prunes(self) -> bool:
        return bool(self.rules) or any(map(self.raises_threshold, range(len(self.choices))))


@cache
def _trend_rule(name: str, reads: frozenset[str]) -> Rule:
    return pruning(
        name,
        scope="item",
        moment="frame",
        of=name,
        reads=reads,
        monotone=True,
        signs="any",
        checked=False,
    )(judging.follow_trend)


class Measuring:
    """A plan's measures, linked and prepared on the whole database."""

    def __init__(
        self, plan: MeasurePlan, program: Program, whole: Database, query: Query, narrow: bool
    ) -> None:
        self._plan, self._query, self._gains = plan, query, whole.gains
        prepare = Preparer(whole, query, query.threshold)
        self.calls = [program.call(choice, prepare, narrow) for choice in plan.choices]
        # Those that can turn an itemset away go first, and one that no query names last of those.
        order = sorted(
            range(len(self.calls)),
            key=lambda at: not (plan.wants_high(at) or plan.asked[at].is_limited),
        )
        self._records = Records(MeasureCall, len(order))
        self._record_of = {index: self._records[place] for place, index in enumerate(order)}
        for index, record in self._record_of.items():
            _fill(record, self.calls[index], plan.asked[index])
            record.column = index if index < len(query.measures) else -1
        self.rule_calls = [
            replace(program.call(rule, prepare, narrow), measure=order.index(index))
            for rule, index in plan.rules
        ]
        self._judge = program.stand_in(judging.judge, False).address if order else 0
        self.frame_plan = Plan()
        if any("rows" in choice.reads for choice in plan.choices):
            self.frame_plan.rows = program.stand_in(list_holders, False).address

    def attach(self, record: QueryRecord) -> None:
        record.measures, record.judge = self._records, self._judge
        record.column_count = len(self._query.measures)

    def raise_level(self, value: float) -> bool:
        """For the measure that ranks. Returns whether no higher value exists."""
        index = self._query.rank_column
        assert index is not None
        record = self._record_of[index]
        record.level = max(record.level, _lowered(value))
        return value >= self._plan.choices[index].component.values[1]

    def raise_thresholds(self, thresholds: Array) -> None:
        """To the utility that each length needs, for the levels as they are now."""
        lengths = np.arange(1, len(thresholds) + 1)
        for index, call in enumerate(self.calls):
            measure, level = self._plan.choices[index].component, self._record_of[index].level
            if self._plan.raises_threshold(index) and math.isfinite(level):
                needed = utility_needed(measure, level, lengths, call.arguments)
                # A frame's threshold must hold for all that lies below it, so it can never fall.
                needed = np.minimum.accumulate(needed[::-1])[::-1].clip(
                    0, min(self._gains + 1, 2**62)
                )
                np.maximum(
                    thresholds, np.ceil(needed * (1 - _SLACK)).astype(np.int64), out=thresholds
                )


def utility_needed(
    measure: Measure, value: float, lengths: Array, arguments: tuple[object, ...]
) -> Array:
    assert measure.utility_needed
    try:
        needed = measure.utility_needed(value, lengths, *arguments[: measure.prepare is not None])
        return np.asarray(np.nan_to_num(np.broadcast_to(needed, lengths.shape).astype(np.float64)))
    except Exception as error:
        raise blame(measure, error) from error


def _fill(record: MeasureCall, call: Call, asked: AskedMeasure) -> None:
    def limit(value: Fraction | None) -> Limit:
        if value is None:
            return Limit()
        return Limit(numerator=value.numerator, denominator=value.denominator, nearest=float(value))

    measure = call.choice.component
    assert isinstance(measure, Measure)
    record.code = RuleCall(address=call.code.address, arguments=call.words)
    record.least, record.most = limit(asked.least), limit(asked.most)
    record.level = -math.inf if asked.least is None else _lowered(float(asked.least))
    record.falls, record.reads_twu = measure.trend == "falls", "twu" in call.choice.reads


def _lowered(value: float) -> float:
    return value - abs(value) * _SLACK
