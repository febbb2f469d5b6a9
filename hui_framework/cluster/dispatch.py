"""One search on a cluster: deal its tasks out as jobs, until none comes back with work left."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Protocol

from hui_framework.cluster.connection import Cluster, Future
from hui_framework.cluster.jobs import Job, Outcome, run_job
from hui_framework.cluster.part_folder import PartFolder
from hui_framework.compose.algorithm import Algorithm
from hui_framework.engine.found import Batch
from hui_framework.engine.sinks import Risen
from hui_framework.jit import Array

_LONGEST_JOB = 3.0  # seconds: what a lost worker costs
_SHARE_OF_RUN = 0.2  # of the time so far, so that early jobs pass a rising threshold on soon


@dataclass(frozen=True)
class Shard:
    """A database that can be searched by itself."""

    database: Future
    ranking: Future | None = None  # with `anchors`, for one group of partitioned data
    anchors: range | None = None
    phase: str = "mining"


class Shards(Protocol):
    def guess_threshold(self, algorithm: Algorithm) -> tuple[int, int]: ...

    def at(self, threshold: int) -> Iterator[Shard]:
        """Shards that hold each wanted itemset exactly once between them."""


class ClusterRun:
    def __init__(
        self,
        cluster: Cluster,
        algorithm: Algorithm,
        shards: Shards,
        template: Job,
        parts: PartFolder | None,
    ) -> None:
        self.algorithm, self.phase, self.total = algorithm, "mining", 0
        self.details: dict[str, Any] = {"jobs": 0, "worker_seconds": 0.0}
        self._cluster, self._shards, self._template, self._parts = cluster, shards, template, parts
        self._counts = Counter(dict.fromkeys(("nodes", "candidates", "joins"), 0))
        self._pruned = Counter[str]()
        self._risen: Risen | None = None
        self._waiting: deque[tuple[Shard, Job]] = deque()
        self._running: dict[Future, tuple[Shard, Job]] = {}

    def guess_threshold(self) -> tuple[int, int]:
        return self._shards.guess_threshold(self.algorithm)

    def counts(self) -> Counter[str]:
        return self._counts

    def pruned(self) -> Counter[str]:
        return self._pruned

    def raise_threshold(
        self, utility: int, length: int, value: float | None, items: Array | None
    ) -> None:
        self._risen = utility, length, value, items

    def execute(
        self, threshold: int, deliver: Callable[[Batch], None], on_tick: Callable[[], None]
    ) -> None:
        shards = self._shards.at(threshold)
        while True:
            slots = self._cluster.slots()
            while len(self._waiting) + len(self._running) <= slots and (new := next(shards, None)):
                self._waiting.append((new, self._template))
                self.phase = new.phase
            while self._waiting and len(self._running) < slots:
                self._start(*self._waiting.popleft(), threshold, slots)
            if not self._running:
                return
            self._hurry(slots - len(self._running))
            on_tick()
            if (future := self._cluster.next_finished()) in self._running:
                self._take(*self._running.pop(future), self._cluster.result(future), deliver)

    def _start(self, shard: Shard, job: Job, threshold: int, slots: int) -> None:
        if job.tasks is None:
            risen = self._risen[0] if self._risen and not job.query.rank else 0
            job = replace(job, threshold=max(threshold, risen))
        job = replace(
            job,
            anchors=shard.anchors,
            risen=self._risen,
            seconds=min(_SHARE_OF_RUN * self.details["worker_seconds"] / slots, _LONGEST_JOB),
            is_hurried=len(self._waiting) + len(self._running) + 1 < slots,
        )
        future = self._cluster.submit(run_job, job, shard.database, shard.ranking)
        self._running[self._cluster.watch(future)] = shard, job

    def _hurry(self, idle: int) -> None:
        """Have the oldest jobs hand their work back, one for each idle thread."""
        calm = [future for future, (_, job) in self._running.items() if not job.is_hurried]
        if chosen := calm[: max(idle - (len(self._running) - len(calm)), 0)]:
            self._cluster.hurry(chosen)
        for future in chosen:
            shard, job = self._running[future]
            self._running[future] = shard, replace(job, is_hurried=True)

    def _take(
        self, shard: Shard, job: Job, outcome: Outcome, deliver: Callable[[Batch], None]
    ) -> None:
        for batch in outcome.batches:
            deliver(batch)
        if outcome.draft and self._parts:
            self._parts.accept(*outcome.draft)
        self._counts.update(outcome.counts)
        self._pruned.update(outcome.pruned)
        self.total += outcome.total
        self.details |= outcome.details if shard.anchors is None else {}
        self.details["jobs"] += 1
        self.details["worker_seconds"] += outcome.seconds
        # Enough jobs for each slot to have one running and one waiting.
        wanted = 2 * self._cluster.slots() - 1 - len(self._running) - len(self._waiting)
        hands = min(len(outcome.tasks), max(wanted, 1))
        for hand in range(hands):
            tasks = outcome.tasks[hand::hands]
            rest = replace(job, tasks=tasks, root_checksum=outcome.root_checksum)
            self._waiting.appendleft((shard, rest))
