"""Record a search on small data: each candidate, what the rules saw, and which one cut it."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from hui_framework.compose.algorithm import Algorithm
from hui_framework.compose.fields import ROW_LISTS
from hui_framework.data.database import Database
from hui_framework.data.query import Query
from hui_framework.engine.answering import Answering, local_runs
from hui_framework.engine.frames import Frame, Plan, RuleCall
from hui_framework.engine.node import Node, RowList
from hui_framework.engine.program import Call, Notes, Program
from hui_framework.engine.run import Run
from hui_framework.errors import LimitError
from hui_framework.io.result_layout import ResultLayout
from hui_framework.jit.kernels import PythonEntry, arguments_of
from hui_framework.jit.primitives import call
from hui_framework.runs.result import Result

MOST_NODES = 2000

Path = tuple[int, ...]  # items, in the order that they were added


@dataclass
class Cut:
    rule: str
    scope: str  # item, subtree, itemset or shortcut
    open_items: frozenset[int]  # those that could have joined the node in the itemsets ruled out


@dataclass
class Visit:
    path: Path
    seen: dict[str, Any] = field(default_factory=dict)  # bounds by name, and fields that rules read
    cuts: list[Cut] = field(default_factory=list)
    position: int | None = None  # among its siblings, once they are in order


@dataclass
class Trace:
    database: Database
    algorithm: Algorithm
    query: Query
    visits: dict[Path, Visit]
    result: Result


def record_search(program: Program, database: Database, query: Query) -> Trace:
    """A search for the top K may start again from a lower threshold. Its last run is recorded."""
    watched = _Watched(program)
    new_run = local_runs(watched, database, query, 1)

    def afresh() -> Run:
        watched.visits = {(): Visit(())}
        return new_run()

    try:
        found = Answering(afresh, query, cap=100 * MOST_NODES).answer()
    except Exception:
        if len(watched.visits) <= MOST_NODES:
            raise
        raise LimitError(
            f"The search has more than {MOST_NODES:,} candidates, too many to trace. Raise "
            "--min-utility, or use less data."
        ) from None
    algorithm = program.algorithm
    stats = {"algorithm": algorithm.name, "approximate": bool(algorithm.lossy_rules())}
    layout = ResultLayout(
        database.labels, database.places, bool(stats["approximate"]), query.measures, query.rank
    )
    return Trace(database, algorithm, query, watched.visits, Result(found, layout, stats))


class _Watched(Program):
    """Puts a Python observer in front of each rule."""

    def __init__(self, program: Program) -> None:
        super().__init__(program.algorithm, program.debug, program)
        self.visits: dict[Path, Visit] = {(): Visit(())}
        self._entries: list[PythonEntry] = []

    def make_plan(self, stages: dict[str, list[Call]], steps: dict[str, int], notes: Notes) -> Plan:
        def arrange(frame: Frame) -> None:
            frame.worker.running = steps["arrange"]
            call(steps["arrange"], frame)
            for position, slot in enumerate(frame.live):
                visit = self._visit(frame, int(frame.offered[slot]))
                visit.position = position if visit.position is None else visit.position

        plan = super().make_plan(stages, steps | {"arrange": self._entry(arrange)}, notes)
        for stage, calls in stages.items():
            if stage not in ("order", "remeasure", "notes"):
                for rule, record in zip(calls, getattr(plan, stage), strict=True):
                    record.address = self._entry(self._observer(rule))
        return plan

    def _entry(self, function: Callable[..., Any]) -> int:
        self._entries.append(PythonEntry(function, arguments_of(function)))
        return self._entries[-1].address

    def _visit(self, frame: Frame, *last: int) -> Visit:
        if len(self.visits) > MOST_NODES:
            raise LimitError
        path = (*frame.prefix.tolist(), *last)
        return self.visits.setdefault(path, Visit(path))

    def _observer(self, rule_call: Call) -> Callable[[Frame, RuleCall], int]:
        rule, arguments = rule_call.choice.component, rule_call.arguments
        if rule.state:  # a bound is asked a second time, for its value
            arguments = rule_call.with_state(deepcopy(arguments[bool(rule.prepare)])).arguments

        def observe(frame: Frame, record: RuleCall) -> int:
            slots, offered = frame.live.tolist(), frame.offered.tolist()
            frame.worker.running = rule_call.code.address
            answer = call(rule_call.code.address, frame, record)
            if rule.moment == "shortcut":
                if answer:
                    cut = Cut(rule.name, "shortcut", frozenset(frame.items.tolist()))
                    self._visit(frame).cuts.append(cut)
                return answer
            kept = set(frame.live.tolist())
            for slot in slots:
                visit = self._visit(frame, offered[slot])
                node = Node(
                    _frame=frame, _slot=slot, _later_only=rule.scope == "subtree", _list=RowList()
                )
                if rule.kind == "bound":
                    visit.seen[rule.name] = rule.py_func(node, *arguments)
                elif rule.moment == "candidate":
                    fields = sorted(rule_call.choice.reads - ROW_LISTS)
                    visit.seen |= {name: getattr(node, name) for name in fields}
                if slot not in kept:
                    others = [offered[other] for other in slots if rule.scope == "item"]
                    if rule.scope == "subtree":
                        others = frame.items[frame.measures.position[slot] + 1 :].tolist()
                    visit.cuts.append(Cut(rule.name, rule.scope, frozenset(others)))
            return answer

        return observe
