"""Choose a comparison's figures, and lay out their panels."""

import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hui_framework.experiments import charts
from hui_framework.experiments.charts import Bar, Curve, look, short_number, wrapped
from hui_framework.experiments.contestants import Contestant
from hui_framework.experiments.figure_layout import METRICS
from hui_framework.experiments.findings import Findings
from hui_framework.experiments.pairings import Pairing
from hui_framework.experiments.workloads import Workload
from hui_framework.support.shown_text import printable

_STYLE = {
    "text.parse_math": False,  # names are text
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,
}
_PANEL_INCHES = 2.2  # the least width

Drawn = tuple[str, str, Figure]  # the stem of its files, its caption, and the figure


@dataclass(frozen=True)
class Picture:
    stem: str  # of its files
    caption: str
    svg: bytes
    pdf: bytes


def draw_all(comparison: Findings) -> list[Picture]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        return [
            Picture(
                f"{number}-{_slug(stem)}", caption, _saved(figure, "svg"), _saved(figure, "pdf")
            )
            for number, (stem, caption, figure) in enumerate(figures_of(comparison), 1)
        ]


@dataclass(frozen=True)
class _Panel:
    title: str
    metric: str
    workloads: list[Workload]  # along its axis
    is_scaling: bool = False


def figures_of(comparison: Findings) -> Iterator[Drawn]:
    groups: dict[object, list[Workload]] = {}
    for workload in comparison.experiment.workloads:
        groups.setdefault(workload.series, []).append(workload)
    drawing, levels, scalings, hardest = _Drawing(comparison), [], [], []
    for group in groups.values():
        fullest = [one for one in group if one.dataset.fraction == group[-1].dataset.fraction]
        levels.append(sorted(fullest, key=lambda one: one.place))
        hardest.append(max(fullest, key=lambda one: _difficulty(comparison, one)))
        scalings.append([one for one in group if one.label == hardest[-1].label])
    yield from drawing.figures(levels, False)
    for workload in hardest:
        yield from drawing.ablations(workload)
        yield from drawing.prunes(workload)
    yield from drawing.figures([series for series in scalings if len(series) > 1], True)


def _difficulty(comparison: Findings, workload: Workload) -> tuple[int, float]:
    """Among those that the most algorithms finished, the one that asks for the most."""
    finished = sum(pairing.is_ok for pairing in comparison.pairings if pairing.workload is workload)
    return finished, workload.breadth


class _Drawing:
    def __init__(self, comparison: Findings) -> None:
        self._comparison, self._layout = comparison, comparison.experiment.layout
        self._contestants = [one for one in comparison.experiment.contestants if not one.ablation]

    def figures(self, all_series: list[list[Workload]], is_scaling: bool) -> Iterator[Drawn]:
        def title(series: list[Workload]) -> str:
            first = series[0]
            if is_scaling:
                return f"{first.dataset.name} at {first.label}"
            return first.title if len(series) == 1 else first.series_title

        metrics, by_data = self._layout.metrics, self._layout.panels == "data"
        rows = [
            [_Panel(title(one), name, one, is_scaling) for name in metrics] for one in all_series
        ]
        for panels in zip(*rows, strict=True) if by_data else rows:
            first = panels[0]
            about = _axis_text(first.metric) if by_data else first.title
            stem = first.metric if by_data else first.workloads[0].dataset.name
            against = "the size of the data" if is_scaling else printable(first.workloads[0].axis)
            is_one = all(len(panel.workloads) == 1 for panel in panels)
            caption = about if is_one else f"{about}, against {against}"
            yield stem + "-scaling" * is_scaling, caption, self._figure(list(panels))

    def _figure(self, panels: list[_Panel]) -> Figure:
        inches, names = self._layout.inches, [_label(one) for one in self._contestants]
        has_bars = any(len(panel.workloads) == 1 for panel in panels)
        grid = _Grid(inches, len(panels), names if has_bars else [])
        handles = [Line2D([], [], **look(index)) for index in range(len(names))]
        for axes, panel in zip(grid.axes, panels, strict=True):
            axes.set_title(wrapped(printable(panel.title), grid.title_inches))
            if len(panel.workloads) == 1:
                charts.draw_bars(axes, self._bars(panel), grid.name_inches)
                axes.set_xlabel(wrapped(_axis_text(panel.metric), grid.title_inches))
            elif self._draw_curves(axes, panel) and len(handles) == len(self._contestants):
                handles.append(Line2D([], [], color="grey", **charts.STOPPED))
                names.append("stopped at the time limit")
        if any(len(panel.workloads) > 1 for panel in panels):
            grid.add_legend(handles, names)
        else:
            grid.name_bars_once()
        return grid.figure

    def _stopped_at(self, pairing: Pairing, metric: str) -> float | None:
        is_late = metric == "seconds" and pairing.last.status == "timeout"
        return self._comparison.experiment.limits.seconds if is_late else None

    def _bars(self, panel: _Panel) -> list[Bar]:
        bars = []
        for index, contestant in enumerate(self._contestants):
            pairing = self._comparison.pairing(panel.workloads[0], contestant)
            value, limit = pairing.metric(panel.metric), self._stopped_at(pairing, panel.metric)
            absent = "none" if pairing.is_ok else pairing.last.status
            text = f"> {limit:g}" if limit else absent if value is None else short_number(value)
            bars.append(
                Bar(_label(contestant), limit or value, text, look(index)["color"], bool(limit))
            )
        return bars

    def _draw_curves(self, axes: Any, panel: _Panel) -> bool:
        """Returns whether a run was stopped."""
        curves, workloads = [], panel.workloads
        for contestant in self._contestants:
            pairings = [self._comparison.pairing(workload, contestant) for workload in workloads]
            limits = [self._stopped_at(pairing, panel.metric) for pairing in pairings]
            curves.append(Curve([pairing.metric(panel.metric) for pairing in pairings], limits))
        if panel.is_scaling:
            xs = [float(len(one.dataset.database)) for one in workloads]
            labels, axis = [], "transactions"
        else:
            xs, axis = [one.place for one in workloads], printable(workloads[0].axis)
            labels = [
                one.given if "%" in one.given and not one.sweep else short_number(one.place)
                for one in workloads
            ]
        charts.draw_curves(axes, xs, labels, curves, panel.is_scaling)
        axes.set(xlabel=axis, ylabel=wrapped(_axis_text(panel.metric), 2))
        return any(any(curve.stopped_at) for curve in curves)

    def ablations(self, workload: Workload) -> Iterator[Drawn]:
        metrics = [name for name in self._layout.metrics if name not in ("memory", "recall")] or [
            "seconds"
        ]
        for index, whole in enumerate(self._contestants):
            parts = [
                one
                for one in self._comparison.experiment.contestants
                if one.ablation and one.ablation[0] is whole
            ]
            if not parts or not (base := self._comparison.pairing(workload, whole)).is_ok:
                continue
            names = [f"without {printable(one.ablation[1])}" for one in parts if one.ablation]
            grid = _Grid(self._layout.inches, len(metrics), names)
            for axes, metric in zip(grid.axes, metrics, strict=True):
                bars = [
                    self._ratio(name, self._comparison.pairing(workload, one), base, metric, index)
                    for name, one in zip(names, parts, strict=True)
                ]
                charts.draw_bars(axes, bars, grid.name_inches)
                axes.axvline(1, color="black", linewidth=0.6, zorder=0)
                axes.set_title(wrapped(printable(workload.title), grid.title_inches))
                axes.set_xlabel(
                    wrapped(
                        f"{_axis_text(metric)}, as a multiple of those of {_label(whole)}",
                        grid.title_inches,
                    )
                )
            grid.name_bars_once()
            caption = f"{workload.title}: {whole.name} without each of its parts"
            yield f"{workload.dataset.name}-ablation", caption, grid.figure

    def _ratio(self, name: str, part: Pairing, whole: Pairing, metric: str, index: int) -> Bar:
        limit, base = self._stopped_at(part, metric), whole.metric(metric)
        value = limit or part.metric(metric)
        if value is None or not base:
            return Bar(name, None, "none" if part.is_ok else part.last.status, "white")
        text = f"{'> ' * bool(limit)}{value / base:,.{1 + (value < 10 * base)}f}x"
        return Bar(name, value / base, text, look(index)["color"], bool(limit))

    def prunes(self, workload: Workload) -> Iterator[Drawn]:
        bars = [
            Bar(
                f"{_label(one)}: {printable(rule)}",
                count,
                short_number(count),
                look(index)["color"],
            )
            for index, one in enumerate(self._contestants)
            for rule, count in self._comparison.pairing(workload, one).last.pruned.items()
            if any(self._comparison.pairing(workload, one).last.pruned.values())
        ]
        if any(bar.value for bar in bars):
            grid = _Grid(self._layout.inches, 1, [bar.name for bar in bars])
            charts.draw_bars(axes := grid.axes[0], bars, grid.name_inches)
            axes.set_title(wrapped(printable(workload.title), grid.title_inches))
            axes.set_xlabel("times pruned")
            caption = f"{workload.title}: prunes by rule"
            yield f"{workload.dataset.name}-prunes", caption, grid.figure


class _Grid:
    """A figure of some panels, as tall as the names of their bars need."""

    def __init__(self, inches: float, count: int, bar_names: list[str]) -> None:
        longest = max(map(len, bar_names), default=0)
        self.name_inches = min(longest / 14 + 0.1, 0.4 * inches) if bar_names else 0.5
        self._columns = max(1, min(count, int((inches - self.name_inches + 1.3) / _PANEL_INCHES)))
        rows = -(-count // self._columns)
        self._columns = -(-count // rows)
        self.title_inches = 0.85 * (inches - self.name_inches) / self._columns
        lines = max(
            (wrapped(name, self.name_inches).count("\n") + 1 for name in bar_names), default=0
        )
        height = 1 + len(bar_names) * (0.1 + 0.12 * lines) if bar_names else 2.3
        self.figure = Figure((inches, rows * height), layout="constrained")
        self.axes = [self.figure.add_subplot(rows, self._columns, at + 1) for at in range(count)]

    def name_bars_once(self) -> None:
        for index, axes in enumerate(self.axes):
            axes.tick_params(labelleft=index % self._columns == 0)

    def add_legend(self, handles: list[Line2D], names: list[str]) -> None:
        width, height = self.figure.get_size_inches()
        names = [wrapped(name, width - 0.8) for name in names]
        longest = max(len(line) for name in names for line in name.splitlines())
        columns = max(1, min(len(names), int(width / (longest / 14 + 0.7))))
        lines = -(-sum(name.count("\n") + 1 for name in names) // columns)
        self.figure.set_size_inches(width, height + 0.1 + 0.17 * lines)
        self.figure.legend(
            handles, names, loc="outside lower center", ncols=columns, frameon=False, handlelength=3
        )


def _axis_text(metric: str) -> str:
    kind, _, name = printable(metric).partition(":")
    return METRICS.get(metric) or name + ", seconds" * (kind == "phase")


def _label(contestant: Contestant) -> str:
    return printable(contestant.name) + " (approximate)" * contestant.is_lossy


def _slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]+", "-", text).strip("-")[-60:] or "data"


def _saved(figure: Figure, format: str) -> bytes:
    figure.savefig(file := io.BytesIO(), format=format)
    return file.getvalue()
