"""One search of one database: build the root, hand it to the search plugin, gather the counts."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property
from typing import Any

import numpy as np

from hui_framework.compose.algorithm import Choice
from hui_framework.compose.fields import ROW_LISTS
from hui_framework.data.bitmaps import bitmaps_of
from hui_framework.data.database import Database
from hui_framework.data.query import Query
from hui_framework.engine import steps, tallies
from hui_framework.engine.estimates import guess_threshold
from hui_framework.engine.evaluating import Evaluator
from hui_framework.engine.found import Batch, take_batch
from hui_framework.engine.frames import SUPPORT, UTILITY, Frame, Plan, Tie
from hui_framework.engine.measuring import MeasurePlan, Measuring
from hui_framework.engine.node import list_transactions
from hui_framework.engine.pool import Pool, Walker
from hui_framework.engine.program import STAGES, Call, Notes, Preparer, Program, wanted_by
from hui_framework.engine.root import RootBuilder
from hui_framework.engine.watching import Watch
from hui_framework.engine.workers import Workspace, query_record
from hui_framework.jit import Array, usual_kernel
from hui_framework.jit.kernels import PythonEntry, arguments_of, compiler
from hui_framework.jit.primitives import KernelError, address_of, call

_COUNTERS = ("nodes", "candidates", "joins", "done")
_TRIFLE = 1 << 14  # four times the subsets that the transactions may have
_settle = usual_kernel(steps.settle)


class Run:
    """What a search plugin is given.

    `root` holds the single items, already measured, pruned and ordered. The search reports and
    extends them, with the functions of `steps`. `query`, `database` and `rules` say what is being
    mined, and `phase`, `total` and `details` take the search's progress and statistics.
    """

    def __init__(
        self,
        program: Program,
        database: Database,
        query: Query,
        threads: int,
        whole: Database | None = None,
    ) -> None:
        """`whole` is the data that measures are taken on, if `database` is only a part of it."""
        self._whole = database if whole is None else whole
        self.program, self.database, self.algorithm = program, database, program.algorithm
        self.query, self.rules = query, self.algorithm.rules_for(query)
        self.watchers = [one for one in self.algorithm.rules if one.component.moment == "beside"]
        self._measure_plan = MeasurePlan(self.algorithm, query, bool(self._whole.losses))
        self.phase, self.total = "mining", 0  # of progress, which workers add to `done`
        self.details: dict[str, Any] = {}  # extra statistics
        self._tallies = Counter[str]()
        self.workspaces: list[Workspace] = []
        self.pool: Pool[Any] | None = None
        may_be_narrow = self.algorithm.structure.component.narrow and not program.debug
        self.builder = RootBuilder(database, may_be_narrow, threads)
        self._threads = threads
        self._thresholds = np.zeros(database.longest + 2, np.int64)  # by depth
        self._ties = [Tie()]  # all are kept, as a thread may still be reading an old one
        self._tie = np.array([address_of(self._ties[0])], np.int64)

    @property
    def threshold(self) -> int:
        """The least utility that is wanted. It may rise."""
        return int(self._thresholds[0])

    def evaluate(self, itemsets: Iterable[Sequence[int]]) -> tuple[Array, Array]:
        """The exact utilities and supports of some itemsets, made of `root.items`."""
        return self._evaluator(itemsets, False)

    def report(self, itemsets: Iterable[Sequence[int]]) -> tuple[Array, Array]:
        """As `evaluate`, and add to the result, once each, those that the query wants."""
        return self._evaluator(itemsets, True)

    @cached_property
    def _evaluator(self) -> Evaluator:
        space = self.workspaces[0]

        def on_pause() -> None:
            self._collect(space)
            self._on_tick()

        return Evaluator(
            space.worker, self.builder.lanes, self.query, self.algorithm.search.component, on_pause
        )

    def count(self, name: str, amount: int = 1) -> None:
        """Add to one of the `counters` of the statistics."""
        self._tallies[tallies.COUNTER + name] += int(amount)

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        """Add the time of a `with` block to one of the `phases` of the statistics."""
        started = compiler.clock()
        yield
        seconds = compiler.clock() - started
        self._tallies[tallies.PHASE + name] += round(1e9 * max(seconds, 0))

    def guess_threshold(self) -> tuple[int, int]:
        return guess_threshold(self.algorithm, self.database, self.query, self.builder)

    def raise_threshold(
        self, utility: int, length: int, value: float | None = None, items: Array | None = None
    ) -> None:
        """From now on, only itemsets that beat this one are wanted. `value` is what it ranks by.

        At a tie in value the utility decides, then the length, and then the items.
        """
        if value is None or self._measuring.raise_level(value):
            wanted = utility + (np.arange(len(self._thresholds)) >= length)
            np.maximum(self._thresholds, wanted, out=self._thresholds)
            if items is not None:
                self._ties.append(Tie(utility=utility, items=items.copy()))
                self._tie[0] = address_of(self._ties[-1])
        if value is not None:
            self._measuring.raise_thresholds(self._thresholds)

    def execute(
        self,
        threshold: int,
        deliver: Callable[[Batch], None],
        on_tick: Callable[[], None] = lambda: None,
    ) -> None:
        self._thresholds[:], self._deliver, self._on_tick = threshold, deliver, on_tick
        try:
            self._set_up()
            self._build_root()
            if len(self.root.items):
                self.algorithm.search.component.function(self, **self.algorithm.search.values)
            self._collect(self.workspaces[0])
        except KernelError:
            raise self._explain(self.workspaces[0]) from None
        finally:
            for workspace in self.workspaces:
                workspace.release()
            # These point back here, and the cycle would hold the root until Python collects it.
            self.pool = None
            del self._deliver, self._on_tick
            vars(self).pop("_evaluator", None)

    def explore[T](self, make_walker: Callable[[Workspace], Walker[T]], tasks: Iterable[T]) -> None:
        """Run tasks on all the threads, until none is left."""
        self._collect(self.workspaces[0])
        for workspace in self.workspaces[1:]:
            workspace.share_root(self.root)
        pool = self.pool = Pool(self.workspaces, make_walker, self._collect)
        watch = Watch(self.watchers, self.database, self.root.query, self._threads)
        watch(self._on_tick, lambda: False)

        def on_tick() -> None:
            self._on_tick()
            watch(self._on_tick, pool.nudge)

        if self._threads == 1 and len(self.database) << len(self._thresholds) <= _TRIFLE:
            pool.run_here(tasks)
        else:
            pool.run(tasks, on_tick)
        if pool.failure:
            workspace, error = pool.failure
            raise self._explain(workspace) if isinstance(error, KernelError) else error

    def wanted(self, *stages: str) -> int:
        """`frame.wanted` for the rules of some stages below the root."""
        return wanted_by(self._stages[1], *stages) | SUPPORT

    def foresee(self, wanted: int) -> None:
        """Promise that no frame is asked for more than `wanted`, until this is called again."""
        for workspace in self.workspaces:
            workspace.worker.foreseen = wanted | workspace.plan.noted

    def stages(self, calls: list[Call], at_root: bool) -> dict[str, list[Call]]:
        """The rules to call at each step of the root, or of any other frame."""
        return self.program.stages(calls, at_root)

    def counts(self) -> Counter[str]:
        workers = [workspace.worker for workspace in self.workspaces]
        counts = Counter({name: sum(getattr(one, name) for one in workers) for name in _COUNTERS})
        counts.update(self._tallies)
        counts.update(tallies.totals([workspace.tallies for workspace in self.workspaces]))
        return counts

    def pruned(self) -> Counter[str]:
        listed = (rule for rule in self.algorithm.rules if rule not in self.watchers)
        counted = (*(rule for rule in listed if not rule.component.of), *self.rules)
        counts = Counter({rule.name: 0 for rule in counted})
        for space in self.workspaces:
            for stages, plan in zip(self._stages, (space.root_plan, space.plan), strict=True):
                for stage, calls in stages.items():
                    if calls and stage not in ("order", "notes"):
                        pruned = getattr(plan, stage).column("pruned").tolist()
                        for rule, count in zip(calls, pruned, strict=True):
                            counts[rule.choice.name] += count
        if aborted := sum(workspace.worker.aborted for workspace in self.workspaces):
            counts[self.algorithm.structure.name] = aborted
        counts.update(tallies.named(self.counts(), tallies.REASON))
        return counts

    def _set_up(self) -> None:
        program, builder, narrow = self.program, self.builder, self.builder.narrow
        measuring = self._measuring = Measuring(
            self._measure_plan, program, self._whole, self.query, narrow
        )
        measuring.raise_thresholds(self._thresholds)
        prepare = Preparer(self.database, self.query, int(self._thresholds[0]))

        def preparing(choice: Choice[Any]) -> Any:
            is_own = choice.component.prepare and choice in self.algorithm.choices()
            return self.timed(f"prepare {choice.name}") if is_own else nullcontext()

        self._calls, structure = [], self.algorithm.structure
        for rule in (self.algorithm.order, *self.rules):
            with preparing(rule):
                self._calls.append(program.call(rule, prepare, narrow))
        with preparing(structure):
            maker = structure.component.prepare
            prepared = prepare(structure, maker) if maker else {}
        self._calls += measuring.rule_calls
        noting = [call.choice.noting for call in self._calls if call.choice.noting]
        self._calls += [program.call(choice, prepare, narrow) for choice in noting]
        notes = Notes([call.choice for call in self._calls])
        self.rules += [call.choice for call in measuring.rule_calls]
        if any(call.choice.needs_transactions for call in (*self._calls, *measuring.calls)):
            builder.root.bitmaps = bitmaps_of(self.database)
            judged_plan: Plan | None = measuring.frame_plan
        else:
            judged_plan = measuring.frame_plan if measuring.calls else None
        self._stages = [self.stages(self._calls, at_root) for at_root in (True, False)]
        self.wanted_by_all = self.wanted(*STAGES) | UTILITY | notes.wanted
        with_rows = any(call.choice.reads & ROW_LISTS for call in self._calls)
        structure_code = program.structure_code(narrow, with_rows)
        program.compile()
        structure_steps = {step: code.address for step, code in structure_code.items()}
        self._load = structure_steps.pop("load")
        self._root_entries = {
            step.__name__: PythonEntry(step, arguments_of(steps.settle))
            for step in (builder.measure, builder.arrange)
        }
        root_steps = {step: entry.address for step, entry in self._root_entries.items()}
        if with_rows:
            root_steps["rows"] = program.stand_in(list_transactions, narrow).address
        query = query_record(
            self.query, self.database, self._thresholds, self._tie, bool(measuring.rule_calls)
        )
        measuring.attach(query)
        self._of_threads = [self._stages]  # kept, as compiled code points into their arguments
        self._of_threads += [self._with_own_state(prepare) for _ in range(self._threads - 1)]
        for at_root, below in self._of_threads:
            plans = (
                program.make_plan(at_root, root_steps, notes),
                program.make_plan(below, structure_steps, notes),
            )
            space = Workspace(builder.root, structure, prepared, *plans, query, judged_plan)
            self.workspaces.append(space)
        self.foresee(self.wanted_by_all)
        self.root: Frame = self.workspaces[0].frames[0]

    def _with_own_state(self, prepare: Preparer) -> list[dict[str, list[Call]]]:
        makers = {call.choice.name: call.choice for call in self._calls}
        states = {
            name: prepare.afresh(choice, choice.component.state)
            for name, choice in makers.items()
            if choice.component.state
        }

        def own(call: Call) -> Call:
            return call.with_state(states[call.choice.name]) if call.choice.name in states else call

        return [{key: [*map(own, calls)] for key, calls in one.items()} for one in self._stages]

    def _build_root(self) -> None:
        root, worker = self.root, self.workspaces[0].worker
        root.offered = np.arange(self.database.item_count, dtype=np.int32)
        root.live = root.offered.copy()
        root.support, root.wanted = len(self.database), wanted_by(self._stages[0], *STAGES)
        _settle(root)
        if len(root.items):
            root.wanted, worker.running = self.wanted_by_all, self._load
            call(self._load, root)
            for workspace in self.workspaces[1:]:
                workspace.share_root(root)

    def _collect(self, workspace: Workspace) -> None:
        if workspace.found.count:
            self._deliver(take_batch(workspace.found))

    def _explain(self, workspace: Workspace) -> BaseException:
        for entry in self._root_entries.values():
            if entry.errors:
                return entry.errors.pop()
        worker = workspace.worker
        frame = workspace.frames[worker.building]
        return self.program.explain_failure(
            worker.running, frame, [*self._calls, *self._measuring.calls]
        )
