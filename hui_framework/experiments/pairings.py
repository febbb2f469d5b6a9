"""One algorithm on one workload: its runs, and how its itemsets compare with the others'."""

import statistics
from dataclasses import dataclass, field

from hui_framework.experiments.contestants import Contestant
from hui_framework.experiments.design import Workload
from hui_framework.experiments.trial import OK, Measurement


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
    def workers(self) -> list[str]:
        """Where its runs took place, on a cluster."""
        return sorted({run.worker for run in self.runs} - {""})

    def count(self, counter: str) -> int | None:
        return self.last.counts.get(counter)
