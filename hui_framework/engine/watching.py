"""Let rules in Python work beside a search that takes long, and tell it what they prove."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from hui_framework.compose.algorithm import Choice
from hui_framework.compose.components import Rule
from hui_framework.data.database import Database
from hui_framework.engine.frames import QueryRecord
from hui_framework.engine.program import blame
from hui_framework.jit.kernels import compiler

_ORDINARY_CELLS = 250_000  # with more, a rule costs more, so the wait grows too


class _SearchOver(BaseException):
    """Nothing that a rule finds out can help any more."""


@dataclass(frozen=True)
class Watching:
    """What a rule of the moment "beside" gets."""

    database: Database
    threads: int  # that the search is using
    threshold: int
    futile_support: int  # itemsets in no more transactions than this are known to miss it
    raise_futile_support: Callable[[int], None]
    on_tick: Callable[[], None]  # call it often: it raises when the rule must stop


class Watch:
    """Calls each rule after its `after` seconds, and at each doubling if the threshold rose."""

    def __init__(
        self, rules: Sequence[Choice[Rule]], data: Database, query: QueryRecord, threads: int
    ) -> None:
        self._data, self._query, self._threads = data, query, threads
        self._started = compiler.clock()
        patience = max(1, len(data.items) / _ORDINARY_CELLS)
        self._turns = [(rule, patience * float(rule.values.get("after", 0)), 0) for rule in rules]

    def __call__(self, on_tick: Callable[[], None], is_over: Callable[[], bool]) -> None:
        def tick() -> None:
            on_tick()
            if is_over():
                raise _SearchOver

        for index, (rule, due, tried) in enumerate(self._turns):
            threshold = int(self._query.thresholds.min())
            if compiler.clock() - self._started >= due and threshold > tried:
                known = self._query.futile_support
                watching = Watching(self._data, self._threads, threshold, known, self._raise, tick)
                try:
                    with suppress(_SearchOver):
                        rule.component(watching, **rule.values)
                except Exception as error:
                    raise blame(rule.component, error) from error
                self._turns[index] = rule, 2 * (compiler.clock() - self._started), threshold

    def _raise(self, support: int) -> None:
        self._query.futile_support = max(self._query.futile_support, support)
