"""A job: a worker searches for a while, then hands back what it found and what is left.

A job keeps nothing on its worker, so one that is lost is simply run again.
"""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, cast

from hui_framework.cluster.groups import GroupQuery, GroupRun
from hui_framework.cluster.part_folder import Drafts
from hui_framework.cluster.pieces import Ranking
from hui_framework.cluster.remote import is_hurried, stop_if_abandoned
from hui_framework.compose.shipping import unpack
from hui_framework.data.database import Database
from hui_framework.data.query import Query
from hui_framework.data.selection import holding
from hui_framework.engine.found import Batch, take_batch
from hui_framework.engine.pool import PortableWalker, Walker
from hui_framework.engine.program import Program
from hui_framework.engine.sinks import Risen, Sink, top_sink
from hui_framework.engine.workers import Workspace
from hui_framework.errors import PluginError
from hui_framework.jit.kernels import compiler

_LEAST_VOLUME = 1 << 22  # items found, at which a job may end early
_SPLITS = 4
_SET_UPS, _SET_UPS_HURRIED = 20, 1  # a job searches at least this many times as long as it set up


@dataclass(frozen=True)
class Job:
    parcel: bytes  # the algorithm
    query: Query
    threshold: int  # that the root is built with. A task's positions hold only for that root
    anchors: range | None = None  # ranks, for a group of partitioned data
    tasks: list[Any] | None = None  # None: the whole search
    root_checksum: int | None = None
    risen: Risen | None = None  # the K-th best so far
    seconds: float = 0.0  # to search for, unless the root is slow to build
    is_hurried: bool = False  # other threads wait for work
    is_whole: bool = False  # the data still has the transactions that lack an included item
    cap: int | None = None
    drafts: Drafts | None = None  # write the itemsets there, and hand back only their count


@dataclass
class Outcome:
    batches: list[Batch] = field(default_factory=list)
    draft: tuple[str, int] | None = None  # a file's name, and its itemsets
    tasks: list[Any] = field(default_factory=list)
    root_checksum: int | None = None
    counts: Counter[str] = field(default_factory=Counter)
    pruned: Counter[str] = field(default_factory=Counter)
    total: int = 0
    details: dict[str, Any] = field(default_factory=dict)
    seconds: float = 0.0  # without compiling


def run_job(job: Job, database: Database, ranking: Ranking | None) -> Outcome:
    query = job.query
    if ranking and job.anchors:
        database = replace(database, labels=ranking.labels)
        query = GroupQuery(**vars(query), group=ranking.group(job.anchors))
    return _Slice(job, database, query).run()


@lru_cache(maxsize=8)
def _program(parcel: bytes) -> Program:
    return Program(unpack(parcel))


class _Slice(GroupRun):
    """A run that takes up the job's tasks in place of the search's own, and ends early."""

    def __init__(self, job: Job, database: Database, query: Query) -> None:
        self._started, self._job, self._outcome = compiler.clock(), job, Outcome()
        # Where measures need all the transactions, the client has not narrowed them.
        searched = holding(database, query.include) if job.is_whole else database
        super().__init__(_program(job.parcel), searched, query, 1, database)
        self.watchers = []  # a job is too short for them
        self._is_portable = "portable-tasks" in self.algorithm.search.component.provides
        self._earliest = self._ends = float("inf")
        self._room = max(_LEAST_VOLUME, len(database.items))
        self._sink = Sink(job.cap, measures=len(query.measures))
        self._best = top_sink(query, None, self.raise_threshold) if query.can_rise else None

    def run(self) -> Outcome:
        job, outcome = self._job, self._outcome
        self.execute(job.threshold, self._keep, self._tick)
        self._best = None  # it points back here
        if job.tasks is not None and outcome.root_checksum is None:
            self._require_same_root(None)
        outcome.counts.update(self.counts())
        outcome.pruned.update(self.pruned())
        outcome.total, outcome.details = self.total * (job.tasks is None), self.details
        if job.drafts and self._sink.count:
            name = job.drafts.write(self._sink.unranked(), self.database.labels)
            outcome.draft = name, self._sink.count
        outcome.batches, outcome.seconds = self._sink.batches, compiler.clock() - self._started
        return outcome

    def explore[T](self, make_walker: Callable[[Workspace], Walker[T]], tasks: Iterable[T]) -> None:
        job, outcome = self._job, self._outcome
        if not self._is_portable:
            return super().explore(make_walker, tasks)
        outcome.root_checksum = zlib.crc32(self.root.items.data)
        if job.tasks is not None:
            self._require_same_root(outcome.root_checksum)
            take_batch(self.workspaces[0].found)  # the first job reported and counted the root
            outcome.counts.subtract(self.counts())
            outcome.pruned.subtract(self.pruned())
        if job.risen:
            self.raise_threshold(*job.risen)
        set_up = (now := compiler.clock()) - self._started
        self._earliest = now + _SET_UPS_HURRIED * set_up
        self._ends = self._earliest if job.is_hurried else now + max(job.seconds, _SET_UPS * set_up)
        super().explore(make_walker, tasks if job.tasks is None else job.tasks)
        assert self.pool
        for walker in cast(list[PortableWalker[T]], self.pool.unfinished):
            given = [task for _ in range(_SPLITS) if (task := walker.split()) is not None]
            outcome.tasks += [*walker.rest(), *reversed(given)]
        outcome.tasks += self.pool.tasks

    def _require_same_root(self, checksum: int | None) -> None:
        if checksum != self._job.root_checksum:
            raise PluginError(
                "Two jobs ordered or pruned the single items differently. On a cluster, an order "
                "or a prepare step must give the same answer each time: seed it."
            )

    def _keep(self, batch: Batch) -> None:
        self._sink.deliver(batch)
        if self._best:
            self._best.deliver(batch)
        self._room -= batch.volume
        self._end_if_due()

    def _tick(self) -> None:
        stop_if_abandoned()
        if is_hurried():
            self._ends = self._earliest
        self._end_if_due()

    def _end_if_due(self) -> None:
        if self.pool and self._is_portable and (self._room < 0 or compiler.clock() > self._ends):
            self.pool.end()
