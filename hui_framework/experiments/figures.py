"""The figures of a comparison."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib import ticker
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hui_framework.experiments.contestants import Contestant
from hui_framework.experiments.design import Workload
from hui_framework.experiments.findings import Findings
from hui_framework.experiments.pairings import Pairing
from hui_framework.io.text import printable

# Okabe and Ito's palette, for colour-blind readers. Markers and dashes differ too, for print.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osDvPX*hp"
_DASHES = ("-", "--", "-.", ":")
_STYLE = {
    "text.parse_math": False,  # names are text
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,
}
_PANELS: dict[str, Callable[[Pairing], float | None]] = {
    "seconds": lambda pairing: pairing.seconds,
    "peak memory, MB": lambda pairing: pairing.peak_memory and pairing.peak_memory / 1e6,
    "nodes": lambda pairing: pairing.count("nodes"),
}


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
            for number, (stem, caption, figure) in enumerate(_figures(comparison), 1)
        ]


def _figures(comparison: Findings) -> Iterator[tuple[str, str, Figure]]:
    groups: dict[tuple[str, str], list[Workload]] = {}
    for workload in comparison.experiment.workloads:
        groups.setdefault((workload.dataset.name, workload.keyword), []).append(workload)
    fullest = {
        key: [item for item in group if item.dataset.fraction == group[-1].dataset.fraction]
        for key, group in groups.items()
    }
    for (name, keyword), workloads in fullest.items():
        axis = "K" if keyword == "top" else "minimum utility"
        points = [(float(item.amount), item.given, item) for item in workloads]
        caption = f"{workloads[0].dataset.title}: time, memory and nodes against {axis}"
        yield name, caption, _curves(comparison, points, axis)
    for (name, _), workloads in fullest.items():
        hardest = max(workloads, key=lambda item: _difficulty(comparison, item))
        if figure := _prunes(comparison, hardest):
            yield f"{name}-prunes", f"{hardest.title}: prunes by rule", figure
    for key, workloads in groups.items():
        hardest = max(fullest[key], key=lambda item: _difficulty(comparison, item))
        series = [item for item in workloads if item.given == hardest.given]
        if len(series) > 1:
            points = [
                (item.dataset.fraction, f"{item.dataset.fraction:.0%}", item) for item in series
            ]
            caption = f"{key[0]} at {hardest.label}: scaling with the size of the data"
            yield (
                f"{key[0]}-scaling",
                caption,
                _curves(comparison, points, "share of the transactions"),
            )


def _difficulty(comparison: Findings, workload: Workload) -> tuple[int, int]:
    """Among those that the most algorithms finished, the one that asks for the most."""
    finished = sum(pairing.is_ok for pairing in comparison.pairings if pairing.workload is workload)
    return finished, workload.value if workload.keyword == "top" else -workload.value


def _look(index: int) -> dict[str, Any]:
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index % len(_DASHES)],
    }


def _curves(comparison: Findings, points: list[tuple[float, str, Workload]], axis: str) -> Figure:
    contestants, points = comparison.experiment.contestants, sorted(points, key=lambda p: p[0])
    names = [_label(contestant) for contestant in contestants]
    handles = [Line2D([], [], **_look(index)) for index in range(len(contestants))]
    timeouts = False
    columns = max(1, min(4, 100 // (max(map(len, names)) + 8)))
    figure = Figure((10, 3.2 + 0.25 * (len(names) // columns + 1)), layout="constrained")
    for axes, (measure, value_of) in zip(figure.subplots(1, 3), _PANELS.items(), strict=True):
        for index, contestant in enumerate(contestants):
            pairings = [comparison.pairing(workload, contestant) for *_, workload in points]
            values = [value_of(pairing) or float("nan") for pairing in pairings]
            axes.plot(
                [x for x, *_ in points], values, fillstyle="none", markersize=7, **_look(index)
            )
            late = [
                p[0]
                for p, pairing in zip(points, pairings, strict=True)
                if pairing.last.status == "timeout"
            ]
            if late and measure == "seconds":
                timeouts, limit = True, comparison.experiment.limits.seconds
                axes.plot(late, [limit] * len(late), "^", color=_look(index)["color"], markersize=9)
        axes.set(xlabel=axis, ylabel=measure, xscale="log")
        if axes.dataLim.y1 > 0:
            axes.set_yscale("log")
            _plain_ticks(axes.yaxis, *axes.get_ylim())
        _label_points(axes, points)
        axes.grid(alpha=0.25)
    if timeouts:
        handles.append(Line2D([], [], color="grey", marker="^", linestyle=""))
        names.append("stopped at the time limit")
    figure.legend(
        handles, names, loc="outside lower center", ncols=columns, frameon=False, handlelength=3.5
    )
    return figure


def _label_points(axes: Any, points: list[tuple[float, str, Workload]]) -> None:
    """Label the thresholds themselves, skipping any that would touch its neighbour."""
    low, high = points[0][0], points[-1][0]
    margin = (high / low) ** 0.06 if high > low else 2
    shown = points[:1]
    for point in points[1:]:
        if point[0] / shown[-1][0] >= (high / low) ** 0.09:
            shown.append(point)
    slanted = len(shown) > 1 and max(len(label) for _, label, _ in shown) > 3
    slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    axes.set_xticks([x for x, *_ in shown], [label for _, label, _ in shown], **slant)
    axes.set_xticks([], minor=True)
    axes.set_xlim(low / margin, high * margin)


def _plain_ticks(axis: Any, low: float, high: float) -> None:
    if high / low < 4:
        axis.set_major_locator(ticker.MaxNLocator(5))
    else:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high / low < 200 else (1,)))
    axis.set_major_formatter(lambda value, _: f"{value:,.0f}" if value >= 1000 else f"{value:g}")
    axis.set_minor_locator(ticker.NullLocator())


def _prunes(comparison: Findings, workload: Workload) -> Figure | None:
    bars = [
        (f"{_label(contestant)}: {printable(rule)}", count, _look(index)["color"])
        for index, contestant in enumerate(comparison.experiment.contestants)
        if not contestant.ablation
        for rule, count in comparison.pairing(workload, contestant).last.pruned.items()
    ]
    if not bars:
        return None
    names, counts, colours = zip(*bars, strict=True)
    figure = Figure((10, 0.8 + 0.28 * len(bars)), layout="constrained")
    axes = figure.subplots()
    drawn = axes.barh(range(len(bars)), counts, color=colours)
    axes.bar_label(drawn, [f"{count:,}" for count in counts], padding=4)
    axes.set_yticks(range(len(bars)), names)
    axes.set(xscale="symlog", xlim=(0, 10 * max(*counts, 1)), ylim=(len(bars) - 0.4, -0.6))
    axes.set_xlabel("times pruned")
    axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
    return figure


def _label(contestant: Contestant) -> str:
    name = printable(contestant.name)
    return (name if len(name) <= 60 else name[:57] + "...") + " (approximate)" * contestant.is_lossy


def _slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]+", "-", text).strip("-")[-60:] or "data"


def _saved(figure: Figure, format: str) -> bytes:
    figure.savefig(file := io.BytesIO(), format=format)
    return file.getvalue()
