"""Show a trace as text and as a picture."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

from hui_framework.data.database import in_own_units
from hui_framework.data.mappings import as_mappings
from hui_framework.errors import count_of
from hui_framework.support.shown_text import printable
from hui_framework.testing.plain_measures import PlainMeasure, as_number
from hui_framework.testing.tracing import Path, Trace, Visit

_EFFECTS = {
    "item": "dropped by",
    "subtree": "not extended:",
    "itemset": "not reported:",
    "shortcut": "finished by",
}
# Okabe and Ito's colours, lightened. Each state is also spelt out in its box.
_FILLS = {"high": "#bfe7dc", "cut": "#f7d9bf", "": "#f2f2f2"}
_LETTER, _LINE, _GAP = 7.3, 15, 36  # pixels


@dataclass
class _Box:
    title: str
    facts: str
    fate: str
    is_high: bool
    children: list[_Box] = field(default_factory=list)


class SearchTree:
    """The result of `hui.trace`. Print it, save it, or leave it as a notebook cell's last value."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self._rows = as_mappings(trace.database)
        choices = trace.algorithm.measures_for(trace.query)
        self._measures = [
            PlainMeasure(choice, trace.database, trace.query)
            for choice in choices[: len(trace.query.measures)]
        ]
        # A measure that is no money, and its bounds, are not in the data's units.
        plain = {"support", *(one.name for one in choices if not one.component.money)}
        rules = (*trace.algorithm.rules, *trace.algorithm.on_call)
        self._unscaled = plain | {one.name for one in rules if one.component.of in plain}
        self._reported = {frozenset(itemset.items) for itemset in trace.result}
        boxes: dict[Path, _Box] = {}
        for path, visit in sorted(trace.visits.items(), key=lambda pair: _rank(pair[1])):
            boxes[path] = self._box(visit)
            if path:
                boxes[path[:-1]].children.append(boxes[path])
        self._root = boxes[()]

    def _box(self, visit: Visit) -> _Box:
        labels, path = self.trace.database.labels, visit.path
        rows = [row for row in self._rows if all(item in row for item in path)]
        facts: dict[str, Any] = {
            "utility": sum(row[item] for row in rows for item in path),
            "support": len(rows),
        }
        if path and rows:
            facts |= {one.measure.name: one(path) for one in self._measures}
        shown = [
            f"{name} {self._amount(name, value)}" for name, value in (facts | visit.seen).items()
        ]
        is_high = frozenset(labels[item] for item in path) in self._reported
        fates = [f"{_EFFECTS[cut.scope]} {cut.rule}" for cut in visit.cuts]
        return _Box(
            "{" + ", ".join(printable(labels[item]) for item in path) + "}",
            ", ".join(shown) if path else self._headline(),
            "; ".join(dict.fromkeys(["HIGH"] * is_high + fates)),
            is_high,
        )

    def _amount(self, name: str, value: Any) -> str:
        places = 0 if name in self._unscaled else self.trace.database.places
        value = as_number(value) if isinstance(value, tuple) else value
        return (
            f"{float(value) / 10**places:g}" if value % 1 else str(in_own_units(int(value), places))
        )

    def _headline(self) -> str:
        trace = self.trace
        return (
            f"{trace.algorithm.name}, threshold {self._amount('', trace.query.threshold)}, "
            f"{count_of(len(trace.result), 'itemset')}"
        )

    def __str__(self) -> str:
        return "\n".join(_lines(self._root, "", ""))

    __repr__ = __str__

    def to_svg(self) -> str:
        svg = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg")
        svg.attrib |= {"font-family": "monospace", "font-size": "12"}
        _add(svg, "rect", width="100%", height="100%", fill="white")
        width, height = _draw(svg, self._root, 10, 10)
        svg.attrib |= {"width": f"{width + 10:.0f}", "height": f"{height + 4:.0f}"}
        return ElementTree.tostring(svg, encoding="unicode")

    _repr_svg_ = to_svg


def _rank(visit: Visit) -> tuple[int, bool, int]:
    """Parents first, and among siblings, those dropped before they had a position last."""
    return len(visit.path), visit.position is None, visit.position or 0


def _lines(box: _Box, first: str, rest: str) -> Iterator[str]:
    yield f"{first}{box.title}  {box.facts}" + f"  [{box.fate}]" * bool(box.fate)
    for child in box.children:
        branch, below = ("└─ ", "   ") if child is box.children[-1] else ("├─ ", "│  ")
        yield from _lines(child, rest + branch, rest + below)


def _add(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
    texts = {key.replace("_", "-"): str(value) for key, value in attributes.items()}
    return ElementTree.SubElement(parent, tag, texts)


def _draw(svg: ElementTree.Element, box: _Box, left: float, top: float) -> tuple[float, float]:
    """Children go below, indented. Returns the right and bottom edges."""
    lines = [f"{box.title}  {box.fate}", box.facts]
    right, height = left + _LETTER * max(map(len, lines)) + 14, 2 * _LINE + 8
    fill = _FILLS["high" if box.is_high else "cut" if box.fate else ""]
    _add(
        svg,
        "rect",
        x=left,
        y=top,
        width=right - left,
        height=height,
        rx=4,
        fill=fill,
        stroke="#777",
    )
    for index, line in enumerate(lines):
        weight = "normal" if index else "bold"
        _add(svg, "text", x=left + 7, y=top + _LINE * (index + 1), font_weight=weight).text = line
    widest, bottom = right, top + height + 6
    for child in box.children:
        route = f"M{left + _GAP / 2} {top + height}V{bottom + height / 2}h{_GAP / 2}"
        _add(svg, "path", d=route, fill="none", stroke="#777")
        edge, bottom = _draw(svg, child, left + _GAP, bottom)
        widest = max(widest, edge)
    return widest, bottom
