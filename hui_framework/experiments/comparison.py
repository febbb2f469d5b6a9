"""The outcome of an experiment, and the sentences and tables that present it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hui_framework.errors import count_of
from hui_framework.experiments.cells import Cell
from hui_framework.experiments.contestants import Contestant
from hui_framework.experiments.design import Experiment, Workload
from hui_framework.io.text import printable_lines
from hui_framework.text_tables import format_table


@dataclass(frozen=True)
class Table:
    headers: list[str]
    rows: list[list[str]]
    text_columns: int  # the leading ones; the rest hold numbers

    def __str__(self) -> str:
        return format_table(self.headers, self.rows, range(self.text_columns, len(self.headers)))


@dataclass(repr=False)
class Comparison:
    experiment: Experiment
    cells: list[Cell]
    reused: int  # runs taken from an earlier, perhaps interrupted, call
    measured: int

    def __post_init__(self) -> None:
        self._by_place = {(cell.workload, cell.contestant): cell for cell in self.cells}
        self.workers = sorted({worker for cell in self.cells for worker in cell.workers})

    @property
    def agrees(self) -> bool:
        return not any(cell.disagreement for cell in self.cells)

    def cell(self, workload: Workload, contestant: Contestant) -> Cell:
        return self._by_place[workload, contestant]

    def speed_up(self, cell: Cell) -> tuple[float, bool] | None:
        """Over the first algorithm, and whether that is only a floor, as the first timed out."""
        first = self.cell(cell.workload, self.experiment.contestants[0])
        timed_out = first.last.status == "timeout"
        theirs = self.experiment.limits.seconds if timed_out else first.seconds
        return (theirs / cell.seconds, timed_out) if theirs and cell.seconds else None

    def conclusion(self) -> list[str]:
        """The headline, then the sentences that back it."""
        if wrong := [cell for cell in self.cells if cell.disagreement]:
            details = (f"{cell.title} {cell.disagreement}" for cell in wrong)
            names = ", ".join(dict.fromkeys(cell.contestant.name for cell in wrong))
            return [f"DISAGREEMENT: the itemsets differ for {names}.", *details]
        finished = [
            [cell for cell in self.cells if cell.workload is workload and cell.is_ok]
            for workload in self.experiment.workloads
        ]
        wins = Counter(
            min(cells, key=lambda cell: cell.seconds or 0).contestant for cells in finished if cells
        )
        if not wins:
            return ["No run finished."]
        (winner, won), total = wins.most_common(1)[0], count_of(len(finished), "workload")
        checked = sum(sum(not cell.contestant.is_lossy for cell in cells) > 1 for cells in finished)
        lines = [
            f"{winner.name}{' (approximate)' * winner.is_lossy} is the fastest on {won} of {total}."
        ]
        lines += filter(None, map(self._against_first, self.experiment.contestants[1:]))
        lines.append(
            f"The exact algorithms' itemsets were compared on {checked} of {total}, and agree."
        )
        return lines if checked else [*lines[:-1], "No two exact runs could be compared."]

    def _against_first(self, contestant: Contestant) -> str:
        own = [cell for cell in self.cells if cell.contestant is contestant]
        ratios = sorted(filter(None, map(self.speed_up, own)))
        if not ratios or contestant.ablation:
            return ""
        span = " to ".join(dict.fromkeys(_ratio(*ratio) for ratio in (ratios[0], ratios[-1])))
        recalls = [cell.recall for cell in own if cell.recall is not None]
        lossy = f", and finds at least {min(recalls):.1%} of the itemsets" if recalls else ""
        first = self.experiment.contestants[0].name
        return f"{contestant.name} runs at {span} the speed of {first}{lossy}."

    def failures(self) -> list[str]:
        return [
            f"{cell.title}: {cell.last.status}. {cell.last.reason}"
            for cell in self.cells
            if not cell.is_ok
        ]

    def table(self) -> Table:
        headers = ["data", "query", "algorithm", "seconds", "spread", "speed-up", "compile s"]
        headers += ["peak MB", "nodes", "joins", "itemsets"]
        return Table(headers, [self._row(cell) for cell in self.cells], 3)

    def _row(self, cell: Cell) -> list[str]:
        place = [cell.workload.dataset.title, cell.workload.label, cell.contestant.name]
        if cell.seconds is None:
            return [*place, cell.last.status, *[""] * 7]
        ratio = self.speed_up(cell)
        recall = "approximate" if cell.recall is None else f"recall {cell.recall:.1%}"
        note = " DIFFERS" if cell.disagreement else f" ({recall})" * cell.contestant.is_lossy
        return [
            *place,
            _figure(cell.seconds),
            f"{(max(cell.times) - min(cell.times)) / cell.seconds:.0%}" if cell.times[1:] else "",
            _ratio(*ratio) if ratio else "",
            f"{cell.compile_seconds:.2f}" if cell.compile_seconds else "",
            f"{(cell.peak_memory or 0) / 1e6:,.0f}",
            *(_count(cell.count(counter)) for counter in ("nodes", "joins")),
            _count(cell.last.itemsets) + note,
        ]

    def ablation_table(self) -> Table:
        """What each rule saves: the algorithm without it, against the whole."""
        rows = []
        for cell in self.cells:
            if cell.contestant.ablation:
                whole = self.cell(cell.workload, cell.contestant.ablation[0])
                rule = cell.contestant.ablation[1]
                place = [
                    cell.workload.dataset.title,
                    cell.workload.label,
                    whole.contestant.name,
                    rule,
                ]
                rows.append([*place, _count(whole.last.pruned.get(rule)), *_savings(whole, cell)])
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

    def tables(self) -> list[Table]:
        return [table for table in (self.table(), self.ablation_table()) if table.rows]

    def records(self) -> list[dict[str, Any]]:
        """One dict for each cell: the rows of results.csv."""
        rules = dict.fromkeys(rule for cell in self.cells for rule in cell.last.pruned)
        return [
            {
                "data": cell.workload.dataset.name,
                "fraction": cell.workload.dataset.fraction,
                "query": cell.workload.label,
                "min_utility": None if cell.workload.keyword == "top" else cell.workload.amount,
                "top": cell.workload.value if cell.workload.keyword == "top" else None,
                "algorithm": cell.contestant.name,
                "status": "disagrees" if cell.disagreement else cell.last.status,
                "reason": cell.disagreement or cell.last.reason,
                "itemsets": cell.last.itemsets,
                "digest": cell.last.digest,
                "approximate": cell.contestant.is_lossy,
                "recall": cell.recall,
                "threads": 1 if cell.contestant.jar else self.experiment.threads,
                "repeats": len(cell.times),
                "seconds": cell.seconds,
                "seconds_min": min(cell.times, default=None),
                "seconds_max": max(cell.times, default=None),
                "compile_seconds": cell.compile_seconds,
                "peak_memory_bytes": cell.peak_memory,
                "base_memory_bytes": cell.last.base_memory_bytes,
                **{counter: cell.count(counter) for counter in ("nodes", "candidates", "joins")},
                **{f"pruned_{rule}": cell.last.pruned.get(rule) for rule in rules},
                **({"workers": "; ".join(cell.workers)} if self.workers else {}),
            }
            for cell in self.cells
        ]

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(self.records())

    def write(self, folder: str | Path) -> None:
        """results.csv, report.html, table.tex, and the figures as SVG and PDF."""
        from hui_framework.experiments.report import write_report

        write_report(self, Path(folder))

    def __repr__(self) -> str:
        blocks = [
            "\n".join(self.conclusion()),
            *map(str, self.tables()),
            "\n".join(self.failures()),
        ]
        return printable_lines("\n\n".join(filter(None, blocks)))

    def _repr_html_(self) -> str:
        from hui_framework.experiments.figures import draw_all
        from hui_framework.experiments.report import render_html

        return render_html(self, draw_all(self), whole_page=False)


def _savings(whole: Cell, without: Cell) -> list[str]:
    if whole.seconds is None or without.seconds is None:
        return ["", "", f"{without.last.status} without it" if whole.is_ok else whole.last.status]
    saved = [(without.count(name) or 0) - (whole.count(name) or 0) for name in ("nodes", "joins")]
    totals = [without.count(name) or 1 for name in ("nodes", "joins")]
    change = whole.seconds / without.seconds - 1
    overlap = min(whole.times) <= max(without.times) and min(without.times) <= max(whole.times)
    return [
        *(f"{part:,} ({part / total:.0%})" for part, total in zip(saved, totals, strict=True)),
        f"{'costs' if change > 0 else 'saves'} {abs(change):.0%}"
        + " (within the spread)" * overlap,
    ]


def _figure(value: float) -> str:
    return (
        f"{value:,.0f}" if value >= 99.5 else f"{value:#.3g}" if value >= 0.001 else f"{value:.5f}"
    )


def _ratio(value: float, is_floor: bool) -> str:
    return "over " * is_floor + (f"{value:,.0f}x" if value >= 9.95 else f"{value:#.2g}x")


def _count(value: int | None) -> str:
    return "" if value is None else f"{value:,}"
