"""What an experiment asks of its figures."""

from dataclasses import dataclass
from typing import Any

from hui_framework.errors import InputError, suggest
from hui_framework.support.arguments import as_list

METRICS = {  # with the text of their axes
    "seconds": "seconds",
    "memory": "memory of the search, MB",
    "nodes": "nodes",
    "candidates": "candidates",
    "joins": "joins",
    "itemsets": "itemsets",
    "recall": "recall, %",
}
_WIDTHS = {"column": 3.4, "page": 7.0}  # inches


@dataclass(frozen=True)
class FigureLayout:
    metrics: tuple[str, ...]  # of `METRICS`, or "counter:NAME" or "phase:NAME"
    panels: str  # what the panels of one figure differ in: "metrics" or "data"
    inches: float


def figure_layout(metrics: Any, panels: Any, width: Any, is_lossy: bool) -> FigureLayout:
    usual = ("seconds", "memory", "recall" if is_lossy else "nodes")
    chosen = tuple(dict.fromkeys(map(str, as_list(metrics)))) or usual
    for name in chosen:
        if name not in METRICS and not name.startswith(("counter:", "phase:")):
            others = "counter:NAME and phase:NAME name those of a plugin."
            raise InputError(f"no metric is named {name!r}. {suggest(name, METRICS)} {others}")
    if panels not in ("metrics", "data"):
        raise InputError(f"'panels' takes metrics or data, not {panels!r}.")
    try:
        inches = _WIDTHS.get(str(width)) or float(width)
    except TypeError, ValueError:
        inches = 0
    if not 2.5 <= inches <= 20:
        raise InputError(f"'width' takes column, page, or 2.5 to 20 inches, not {width!r}.")
    return FigureLayout(chosen, panels, inches)
