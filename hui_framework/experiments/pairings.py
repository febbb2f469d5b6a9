"""One algorithm on one workload: its runs, and how its itemsets compare with the others'."""

import statistics
from dataclasses import dataclass, field

from hui_framework.experiments.contestants import Contestant
from hui_framework.experiments.trial import OK, Measurement
from hui_framework.experiments.workloads import Workload


@dataclass
class Difference:
    """How one result differs from a reference. The examples are lines such as `{a, b}: 30`."""

    reference: str
    missing: int
    extra: int
    missing_examples: list[str] = field(default_factory=list)
    extra_examples: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Pairing:
    workload: Workload
    contestant: Contestant
    end_to_end: bool
    runs: list[Measurement] = field(default_factory=list)
    disagreement: str = ""
    recall: float | None = None

    def add(self, run: Measurement) -> None:
        self.runs = sorted([*self.runs, run], key=lambda one: one.status != OK)

    @property
    def title(self) -> str:
        return f"{self.contestant.name} on {self.workload.title}"

    @property
    def last(self) -> Measurement:
        """The failure, if there was one."""
        return self.runs[-1]

    @property
    def is_ok(self) -> bool:
        return self.last.status == OK

    @property
    def times(self) -> list[float]:
        return [run.work_seconds(self.end_to_end) for run in self.runs] if self.is_ok else []

    @property
    def seconds(self) -> float | None:
        return max(statistics.median(self.times), 1e-6) if self.is_ok else None

    @property
    def compile_seconds(self) -> float | None:
        return max(run.seconds.get("compile", 0) for run in self.runs) if self.is_ok else None

    @property
    def peak_memory(self) -> int | None:
        peaks = [run.peak_memory_bytes or 0 for run in self.runs]
        return statistics.median_low(peaks) if self.is_ok else None

    @property
    def search_memory(self) -> int | None:
        """For SPMF it is the whole process's, as its part cannot be told."""
        sizes = [run.search_memory_bytes for run in self.runs]
        known = [size for size in sizes if size is not None]
        return statistics.median_low(known) if known and self.is_ok else self.peak_memory

    def metric(self, name: str) -> float | None:
        """One of those that a figure can show."""
        kind, _, own = name.partition(":")
        if not self.is_ok:
            return None
        if kind == "phase":
            times = [run.phases[own] for run in self.runs if own in run.phases]
            return statistics.median(times) if times else None
        recall = self.recall if self.contestant.is_lossy else 1
        return {
            "seconds": self.seconds,
            "memory": (self.search_memory or 0) / 1e6,
            "itemsets": self.last.itemsets,
            "recall": recall and 100 * recall,
            "counter": self.last.counters.get(own),
        }.get(kind, self.count(name))

    @property
    def own_metrics(self) -> list[str]:
        """Those that its plugins named."""
        counters, phases = self.last.counters, self.last.phases
        return [*(f"counter:{name}" for name in counters), *(f"phase:{name}" for name in phases)]

    @property
    def workers(self) -> list[str]:
        """Where its runs took place, on a cluster."""
        return sorted({run.worker for run in self.runs} - {""})

    def count(self, counter: str) -> int | None:
        return self.last.counts.get(counter)
