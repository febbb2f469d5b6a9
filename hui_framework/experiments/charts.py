"""Draw one panel: curves or bars."""

import math
import textwrap
from dataclasses import dataclass
from typing import Any

from matplotlib import ticker, transforms

# Okabe and Ito's palette, for colour-blind readers. Markers and dashes differ too, for print.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osDvPX*hp"
_DASHES = ("-", "--", "-.", ":")
_BACKING = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
STOPPED: dict[str, Any] = {"marker": "^", "linestyle": "", "markersize": 6}


@dataclass(frozen=True)
class Bar:
    name: str
    value: float | None
    text: str
    colour: str
    is_floor: bool = False  # the run was stopped there


@dataclass(frozen=True)
class Curve:
    values: list[float | None]
    stopped_at: list[float | None]  # where a run met the time limit


def look(index: int) -> dict[str, Any]:
    """Hollow markers of different sizes stay visible where two curves coincide."""
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index % len(_DASHES)],
        "markersize": (7, 4, 5.5, 8)[index % 4],
        "fillstyle": "none",
        "linewidth": 1.2,
    }


def short_number(value: float) -> str:
    for limit, letter in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= limit * 0.9995:
            return f"{value / limit:.3g}{letter}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{float(f'{value:.3g}'):g}"


def wrapped(text: str, inches: float) -> str:
    return textwrap.fill(text, max(int(14 * inches), 12), break_on_hyphens=False)


def draw_bars(axes: Any, bars: list[Bar], name_inches: float) -> None:
    values = [bar.value or 0 for bar in bars]
    drawn = axes.barh(range(len(bars)), values, color=[bar.colour for bar in bars], height=0.65)
    for patch, bar in zip(drawn, bars, strict=True):
        patch.set(hatch="///" if bar.is_floor else "", edgecolor="white")
    axes.bar_label(drawn, [bar.text for bar in bars], padding=3, bbox=_BACKING)
    axes.set_yticks(range(len(bars)), [wrapped(bar.name, name_inches) for bar in bars])
    axes.set(xlim=(0, 1.35 * (max(values) or 1)), ylim=(len(bars) - 0.4, -0.6))
    axes.xaxis.set_major_locator(ticker.MaxNLocator(3))
    axes.xaxis.set_major_formatter(lambda value, _: short_number(value))
    axes.tick_params(axis="y", length=0)


def draw_curves(
    axes: Any, xs: list[float], labels: list[str], curves: list[Curve], is_linear: bool
) -> None:
    """With `is_linear`, both axes start at zero. Else they are logarithmic where that helps."""
    for index, curve in enumerate(curves):
        axes.plot(
            xs, [math.nan if y is None else y for y in curve.values], clip_on=False, **look(index)
        )
        # Side by side, as several algorithms may have been stopped at one point.
        inches = 0.06 * (index - (len(curves) - 1) / 2)
        aside = axes.transData + transforms.ScaledTranslation(
            inches, 0, axes.figure.dpi_scale_trans
        )
        limits = [math.nan if y is None else y for y in curve.stopped_at]
        axes.plot(xs, limits, color=look(index)["color"], transform=aside, clip_on=False, **STOPPED)
    shown = [y for curve in curves for y in (*curve.values, *curve.stopped_at) if y is not None]
    low, high = min(shown, default=0), max(shown, default=1)
    if not is_linear and 0 < 8 * low < high:
        axes.set(yscale="log", ylim=(low / 1.5, high * 1.5))
        axes.yaxis.set_major_locator(
            ticker.LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,))
        )
        axes.yaxis.set_minor_locator(ticker.NullLocator())
    else:
        axes.set_ylim(0, 1.08 * high or 1)
    axes.yaxis.set_major_formatter(lambda value, _: short_number(value))
    if is_linear:
        axes.set_xlim(0, 1.06 * xs[-1])
        axes.xaxis.set_major_locator(ticker.MaxNLocator(4))
        axes.xaxis.set_major_formatter(lambda value, _: short_number(value))
    else:
        _label_points(axes, xs, labels)
    axes.grid(alpha=0.25)
    if not shown:
        axes.text(0.5, 0.5, "no values", ha="center", transform=axes.transAxes)


def _label_points(axes: Any, xs: list[float], labels: list[str]) -> None:
    """Label the points themselves, skipping any that would touch its neighbour."""
    is_log = xs[0] > 0  # a measure's limit may not be
    places = list(map(math.log, xs)) if is_log else xs
    span, shown = (places[-1] - places[0]) or 1, [0]
    for index, place in enumerate(places):
        if place - places[shown[-1]] >= 0.1 * span:
            shown.append(index)
    ends = places[0] - 0.08 * span, places[-1] + 0.08 * span
    axes.set(xscale="log" if is_log else "linear", xlim=[*map(math.exp, ends)] if is_log else ends)
    is_crowded = len(shown) * max(map(len, labels)) > 14
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    axes.set_xticks([xs[index] for index in shown], [labels[index] for index in shown], **slant)
    axes.set_xticks([], minor=True)
