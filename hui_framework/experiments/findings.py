"""The outcome of an experiment, and the sentences and tables that present it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from hui_framework.errors import count_of
from hui_framework.experiments.contestants import Contestant
from hui_framework.experiments.design import Experiment
from hui_framework.experiments.pairings import Pairing
from hui_framework.experiments.workloads import Workload
from hui_framework.io.text_tables import format_table
from hui_framework.runs.result import library
from hui_framework.support.shown_text import printable_lines


@dataclass(frozen=True)
class Table:
    headers: list[str]
    rows: list[list[str]]
    text_columns: int  # the leading ones; the rest hold numbers

    def __str__(self) -> str:
        return format_table(self.headers, self.rows, range(self.text_columns, len(self.headers)))


@dataclass(repr=False)
class Findings:
    experiment: Experiment
    pairings: list[Pairing]
    reused: int  # runs taken from an earlier, perhaps interrupted, call
    measured: int

    def __post_init__(self) -> None:
        self._by_place = {
            (pairing.workload, pairing.contestant): pairing for pairing in self.pairings
        }
        self.workers = sorted({worker for pairing in self.pairings for worker in pairing.workers})

    @property
    def agrees(self) -> bool:
        return not any(pairing.disagreement for pairing in self.pairings)

    def pairing(self, workload: Workload, contestant: Contestant) -> Pairing:
        return self._by_place[workload, contestant]

    def speed_up(self, pairing: Pairing) -> tuple[float, bool] | None:
        """Over the first algorithm, and whether that is only a floor, as the first timed out."""
        first = self.pairing(pairing.workload, self.experiment.contestants[0])
        timed_out = first.last.status == "timeout"
        theirs = self.experiment.limits.seconds if timed_out else first.seconds
        return (theirs / pairing.seconds, timed_out) if theirs and pairing.seconds else None

    def conclusion(self) -> list[str]:
        """The headline, then the sentences that back it."""
        if wrong := [pairing for pairing in self.pairings if pairing.disagreement]:
            details = (f"{pairing.title} {pairing.disagreement}" for pairing in wrong)
            names = ", ".join(dict.fromkeys(pairing.contestant.name for pairing in wrong))
            return [f"DISAGREEMENT: the itemsets differ for {names}.", *details]
        finished = [
            [pairing for pairing in self.pairings if pairing.workload is workload and pairing.is_ok]
            for workload in self.experiment.workloads
        ]
        wins = Counter(
            min(pairings, key=lambda one: (bool(one.contestant.ablation), one.seconds)).contestant
            for pairings in finished
            if pairings
        )
        if not wins:
            return ["No run finished."]
        (winner, won), total = wins.most_common(1)[0], count_of(len(finished), "workload")
        checked = sum(
            sum(not pairing.contestant.is_lossy for pairing in pairings) > 1
            for pairings in finished
        )
        lines = [
            f"{winner.name}{' (approximate)' * winner.is_lossy} is the fastest on {won} of {total}."
        ]
        lines += filter(None, map(self._against_first, self.experiment.contestants[1:]))
        lines.append(
            f"The exact algorithms' itemsets were compared on {checked} of {total}, and agree."
        )
        return lines if checked else [*lines[:-1], "No two exact runs could be compared."]

    def _against_first(self, contestant: Contestant) -> str:
        own = [pairing for pairing in self.pairings if pairing.contestant is contestant]
        ratios = sorted(filter(None, map(self.speed_up, own)))
        if not ratios or contestant.ablation:
            return ""
        span = " to ".join(dict.fromkeys(_ratio(*ratio) for ratio in (ratios[0], ratios[-1])))
        recalls = [pairing.recall for pairing in own if pairing.recall is not None]
        lossy = f", and finds at least {min(recalls):.1%} of the itemsets" if recalls else ""
        first = self.experiment.contestants[0].name
        return f"{contestant.name} runs at {span} the speed of {first}{lossy}."

    def failures(self) -> list[str]:
        return [
            f"{pairing.title}: {pairing.last.status}. {pairing.last.reason}"
            for pairing in self.pairings
            if not pairing.is_ok
        ]

    def table(self) -> Table:
        headers = ["data", "query", "algorithm", "seconds", "spread", "speed-up", "compile s"]
        headers += ["search MB", "nodes", "joins", "itemsets"]
        return Table(headers, [self._row(pairing) for pairing in self.pairings], 3)

    def _row(self, pairing: Pairing) -> list[str]:
        place = _place(pairing)
        if pairing.seconds is None:
            return [*place, pairing.last.status, *[""] * 7]
        ratio = self.speed_up(pairing)
        recall = "approximate" if pairing.recall is None else f"recall {pairing.recall:.1%}"
        note = " DIFFERS" if pairing.disagreement else f" ({recall})" * pairing.contestant.is_lossy
        return [
            *place,
            _figure(pairing.seconds),
            f"{(max(pairing.times) - min(pairing.times)) / pairing.seconds:.0%}"
            if pairing.times[1:]
            else "",
            _ratio(*ratio) if ratio else "",
            f"{pairing.compile_seconds:.2f}" if pairing.compile_seconds else "",
            f"{pairing.metric('memory'):,.1f}",
            *(_count(pairing.count(counter)) for counter in ("nodes", "joins")),
            _count(pairing.last.itemsets) + note,
        ]

    def ablation_table(self) -> Table:
        """What each rule saves: the algorithm without it, against the whole."""
        rows = []
        for pairing in self.pairings:
            if pairing.contestant.ablation:
                whole = self.pairing(pairing.workload, pairing.contestant.ablation[0])
                rule = pairing.contestant.ablation[1]
                place = [
                    pairing.workload.dataset.title,
                    pairing.workload.label,
                    whole.contestant.name,
                    rule,
                ]
                rows.append(
                    [*place, _count(whole.last.pruned.get(rule)), *_savings(whole, pairing)]
                )
        headers = [
            "data",
            "query",
            "algorithm",
            "rule",
            "pruned",
            "nodes saved",
            "joins saved",
            "time",
        ]
        return Table(headers, rows, 4)

    def counter_table(self) -> Table:
        """What the plugins counted and timed."""
        rows = [
            [*_place(pairing), name.partition(":")[2], _own_value(name, pairing.metric(name) or 0)]
            for pairing in self.pairings
            if not pairing.contestant.ablation
            for name in pairing.own_metrics
        ]
        return Table(["data", "query", "algorithm", "counter or phase", "value"], rows, 4)

    def tables(self) -> list[Table]:
        tables = self.table(), self.ablation_table(), self.counter_table()
        return [table for table in tables if table.rows]

    def records(self) -> list[dict[str, Any]]:
        """One dict for each pairing: the rows of results.csv."""
        rules = dict.fromkeys(rule for pairing in self.pairings for rule in pairing.last.pruned)
        own = dict.fromkeys(name for pairing in self.pairings for name in pairing.own_metrics)
        is_swept = any(workload.sweep for workload in self.experiment.workloads)
        return [
            {
                "data": pairing.workload.dataset.name,
                "fraction": pairing.workload.dataset.fraction,
                "query": pairing.workload.label,
                "min_utility": None
                if pairing.workload.keyword == "top"
                else pairing.workload.amount,
                "top": pairing.workload.value if pairing.workload.keyword == "top" else None,
                **({"limit": _limit(pairing.workload)} if is_swept else {}),
                "algorithm": pairing.contestant.name,
                "status": "disagrees" if pairing.disagreement else pairing.last.status,
                "reason": pairing.disagreement or pairing.last.reason,
                "itemsets": pairing.last.itemsets,
                "digest": pairing.last.digest,
                "approximate": pairing.contestant.is_lossy,
                "recall": pairing.recall,
                "threads": 1 if pairing.contestant.jar else self.experiment.threads,
                "repeats": len(pairing.times),
                "seconds": pairing.seconds,
                "seconds_min": min(pairing.times, default=None),
                "seconds_max": max(pairing.times, default=None),
                "compile_seconds": pairing.compile_seconds,
                "peak_memory_bytes": pairing.peak_memory,
                "base_memory_bytes": pairing.last.base_memory_bytes,
                "search_memory_bytes": pairing.search_memory,
                **{counter: pairing.count(counter) for counter in ("nodes", "candidates", "joins")},
                **{f"pruned_{rule}": pairing.last.pruned.get(rule) for rule in rules},
                **{name.replace(":", "_", 1): pairing.metric(name) for name in own},
                **({"workers": "; ".join(pairing.workers)} if self.workers else {}),
            }
            for pairing in self.pairings
        ]

    def to_pandas(self) -> Any:
        return library("pandas").DataFrame(self.records())

    def __repr__(self) -> str:
        blocks = [
            "\n".join(self.conclusion()),
            *map(str, self.tables()),
            "\n".join(self.failures()),
        ]
        return printable_lines("\n\n".join(filter(None, blocks)))


def _limit(workload: Workload) -> float | None:
    return workload.sweep.limit if workload.sweep else None


def _place(pairing: Pairing) -> list[str]:
    return [pairing.workload.dataset.title, pairing.workload.label, pairing.contestant.name]


def _own_value(name: str, value: float) -> str:
    return f"{_figure(value)} s" if name.startswith("phase:") else f"{value:,.0f}"


def _savings(whole: Pairing, without: Pairing) -> list[str]:
    if whole.seconds is None or without.seconds is None:
        return ["", "", f"{without.last.status} without it" if whole.is_ok else whole.last.status]
    saved = [(without.count(name) or 0) - (whole.count(name) or 0) for name in ("nodes", "joins")]
    totals = [without.count(name) or 1 for name in ("nodes", "joins")]
    change = whole.seconds / without.seconds - 1
    overlap = min(whole.times) <= max(without.times) and min(without.times) <= max(whole.times)
    return [
        *(f"{part:,} ({part / total:.0%})" for part, total in zip(saved, totals, strict=True)),
        f"{'costs' if change > 0 else 'saves'} {abs(change):.0%}"
        + (" (within the spread)" * overlap if whole.times[1:] else " (one run)"),
    ]


def _figure(value: float) -> str:
    return (
        f"{value:,.0f}" if value >= 99.5 else f"{value:#.3g}" if value >= 0.001 else f"{value:.5f}"
    )


def _ratio(value: float, is_floor: bool) -> str:
    return "over " * is_floor + (f"{value:,.0f}x" if value >= 9.95 else f"{value:#.2g}x")


def _count(value: int | None) -> str:
    return "" if value is None else f"{value:,}"
