"""Explain a failed check: the database, the itemset, the node to blame, and how to see it again."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent

from hui_framework.compose.algorithm import Algorithm
from hui_framework.compose.asking import parse_query
from hui_framework.data.mappings import read_mappings
from hui_framework.engine.program import Program
from hui_framework.errors import HuiError
from hui_framework.support.arguments import as_list
from hui_framework.support.shown_text import printable
from hui_framework.testing.cases import Case
from hui_framework.testing.plain_measures import as_number
from hui_framework.testing.tracing import Cut, Trace, Visit, record_search

_MOST_LISTED = 80  # transactions


@dataclass(frozen=True)
class Fault:
    kind: str  # lost, wrong, repeated or error
    itemset: frozenset[str] = frozenset()
    reported: tuple[object, int] | None = None  # a wrong utility and support
    message: str = ""


def describe(program: Program, case: Case, fault: Fault, only_at_tie: bool) -> str:
    algorithm = program.algorithm
    utility, support = case.measures(fault.itemset)
    itemset = braced(sorted(fault.itemset))
    truth = f"utility {utility} and support {support}"
    headline, detail = {
        "lost": ("loses an itemset.", f"Lost: {itemset}, with {truth}."),
        "wrong": (
            "gives a wrong itemset.",
            f"Wrong: {itemset} has {truth}, but was reported with "
            + "utility {} and support {}.".format(*fault.reported or (0, 0)),
        ),
        "repeated": ("repeats an itemset.", f"Repeated: {itemset}."),
        "error": ("raises an error.", fault.message),
    }[fault.kind]
    level = [f"a minimum utility of {case.min_utility}"] * ("top" not in case.query)
    asked = " and ".join([*level, *[shlex.join(_options(case))] * bool(case.query)])
    lines = [
        f"Smallest database found, with {asked}:",
        indent("\n".join(listed(case)), "  "),
        detail,
    ]
    if fault.kind == "lost":
        data = read_mappings(case.transactions, 1)
        query = parse_query(algorithm, min_utility=case.min_utility, **case.query)(data)
        against = f"against the true utility of {utility}."
        with suppress(HuiError):
            lines += blame_for(record_search(program, data, query), fault.itemset, against)
        lines += _hints(case, only_at_tie and utility == case.min_utility)
    used = (choice.name for choice in algorithm.choices() if choice not in algorithm.thresholds)
    lines.append(f"Composition: {', '.join(used)}.")
    is_plain = all(re.fullmatch(r"\w+", item) for row in case.transactions for item in row)
    if len(case.transactions) > _MOST_LISTED:
        lines.append("In Python, the verdict's `counterexample` has all the transactions.")
    elif is_plain and all(isinstance(source, Path) for source in algorithm.sources):
        lines += [
            "Reproduce it with this command. With `trace` in place of `mine`, it shows the search.",
            f"  {_command(algorithm, case)}",
        ]
    else:  # a script's own rule
        lines += [
            "Reproduce it with hui.mine, or hui.trace, where `plugins` lists your own components:",
            f"  {_call(algorithm, case, 'plugins')}",
        ]
    return f"{headline}\n\n" + indent("\n".join(lines), "  ")


def listed(case: Case) -> Iterator[str]:
    for number, row in enumerate(case.transactions[:_MOST_LISTED], 1):
        cells = "  ".join(f"{printable(item)}={value}" for item, value in row.items())
        yield f"T{number}  " + (f"{len(row)} other items, all 0" if is_idle(row) else cells)
    if len(case.transactions) > _MOST_LISTED:
        yield f"and {len(case.transactions) - _MOST_LISTED:,} more"


def is_idle(row: dict[str, int]) -> bool:
    """Whether the row is there only to give the other items their numbers."""
    return len(row) > 8 and not any(row.values())


def _options(case: Case) -> Iterator[str]:
    for key, value in case.query.items():
        yield f"--{key.replace('_', '-')}"
        if isinstance(value, dict):
            yield from (f"{name}={limit}" for name, limit in value.items())
        elif value is not True:
            yield from map(str, as_list(value))


def braced(labels: Iterable[str]) -> str:
    return "{" + ", ".join(labels) + "}"


def _cuts_over(trace: Trace, lost: set[int]) -> list[tuple[Visit, Cut]]:
    """The cuts that ruled the itemset out or, for a level-wise search, any of its subsets."""
    below = [
        (visit, cut)
        for visit in trace.visits.values()
        for cut in visit.cuts
        if set(visit.path) <= lost
    ]
    direct = [
        (visit, cut)
        for visit, cut in below
        if lost - set(visit.path) <= cut.open_items
        and (cut.scope in ("item", "itemset") or len(lost) > len(visit.path))
    ]
    return direct or below


def blame_for(trace: Trace, itemset: frozenset[str], against: str) -> Iterator[str]:
    labels = trace.database.labels
    lost = {labels.index(label) for label in itemset}
    for visit, cut in _cuts_over(trace, lost)[:1]:
        node = braced(labels[item] for item in visit.path)
        yield f"'{cut.rule}' fired at the node {node}, with {cut.scope} scope."
        if cut.rule in visit.seen:
            yield f"Its bound there was {as_number(visit.seen[cut.rule])}, {against}"
        elif visit.seen:
            seen = ", ".join(f"{name} {value}" for name, value in visit.seen.items())
            yield f"It saw {seen} and threshold {trace.query.threshold}, {against}"
        if cut.scope == "item" and len(lost) > len(visit.path):
            siblings = (
                trace.visits.get((*visit.path[:-1], item)) for item in lost - set(visit.path)
            )
            if any(sibling and sibling.position is not None for sibling in siblings):
                yield (
                    "Hint: item scope also rules out itemsets with earlier siblings. A rule about "
                    'later items only needs scope="subtree".'
                )


def _hints(case: Case, only_at_tie: bool) -> Iterator[str]:
    values = [value for row in case.transactions for value in row.values() if not is_idle(row)]
    if min(values, default=0) < 0:
        yield 'Hint: the failure needs a loss. Allow for those, or declare signs="non-negative".'
    if 0 in values:
        yield "Hint: the failure needs a zero. An item with zero utility is still present."
    if any(map(is_idle, case.transactions)):
        yield "Hint: the failure needs many items. Their numbers can be as high as there are items."
    if only_at_tie:
        yield "Hint: the lost utility equals the threshold, which is inclusive. Prune on <, not <=."


def _call(algorithm: Algorithm, case: Case, plugins: object) -> str:
    return (
        f"hui.mine({case.transactions}, min_utility={case.min_utility}, "
        + "".join(f"{key}={value!r}, " for key, value in case.query.items())
        + f"algorithm={algorithm.as_document()}, plugins={plugins})"
    )


def _command(algorithm: Algorithm, case: Case) -> str:
    if os.name == "nt":  # its two shells have no printf, and agree only on plain double quotes
        files = [source.as_posix() for source in algorithm.sources if isinstance(source, Path)]
        return f'python -c "import hui_framework as hui; print(*{_call(algorithm, case, files)})"'
    text = "".join(
        f"{' '.join(row)}:{sum(row.values())}:{' '.join(map(str, row.values()))}\\n"
        for row in case.transactions
    )
    words = ["hui", "mine", "-", "--min-utility", str(case.min_utility), *_options(case)]
    for source in algorithm.sources:
        if isinstance(source, Path):
            words += ["--plugin", min(str(source), os.path.relpath(source), key=len)]
    for key, value in algorithm.as_document().items():
        if key == "thresholds" and "top" not in case.query:
            continue
        words += ["--set", f"{key}={value if isinstance(value, str) else json.dumps(value)}"]
    return f"printf {shlex.quote(text)} | {shlex.join(words)}"
