"""How close a bound comes to the true best in its scope, beside the built-in bounds."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from statistics import fmean

from hui_framework.compose.algorithm import Algorithm, Choice
from hui_framework.compose.components import Rule
from hui_framework.compose.config import choose
from hui_framework.compose.registry import Registry, is_built_in
from hui_framework.data.mappings import read_mappings
from hui_framework.data.query import Query
from hui_framework.engine.program import Program
from hui_framework.errors import InputError, PluginError
from hui_framework.testing.cases import random_case
from hui_framework.testing.oracle import brute_force
from hui_framework.testing.tracing import record_search

_NODES = 250
_RIVALS = ("local-utility", "subtree-utility", "remaining-utility")


def tightness(program: Program, bound: Choice[Rule]) -> dict[str, float]:
    """By bound, this one first: its mean value over the true best, on the same nodes."""
    algorithm = _beside_rivals(program.algorithm, bound)
    program, ratios = Program(algorithm, linked_as=program), defaultdict[str, list[float]](list)
    for seed in range(100):
        try:
            nodes = list(_nodes(program, seed, bound.component.scope))
        except PluginError:  # the bound runs as plain Python here, where numbers differ at times
            return {}
        for seen, best in nodes:
            if best > 0 and all(rule.name in seen for rule in algorithm.rules):
                for rule in algorithm.rules:
                    ratios[rule.name].append(seen[rule.name] / best)
        if len(ratios[bound.name]) >= _NODES:
            break
    return {name: fmean(values) for name, values in ratios.items() if values}


def _beside_rivals(algorithm: Algorithm, bound: Choice[Rule]) -> Algorithm:
    algorithm, components = replace(algorithm, rules=(bound,)), Registry.installed().components
    for rival in (components[name] for name in _RIVALS if name != bound.name):
        if is_built_in(rival) and getattr(rival, "scope", "") == bound.component.scope:
            with suppress(InputError):
                algorithm = replace(algorithm, rules=(*algorithm.rules, choose(rival, {})))
    return algorithm


def _nodes(program: Program, seed: int, scope: str) -> Iterator[tuple[dict[str, float], int]]:
    """At a threshold of 1 next to nothing is pruned, so every bound is asked about every node."""
    rows = random_case(seed, False, 7, 12).transactions
    data = read_mappings(rows, 1)
    utilities = {
        frozenset(map(data.labels.index, items)): utility
        for items, (utility, _) in brute_force(rows).items()
    }
    visits = record_search(program, data, Query()).visits
    for path, visit in visits.items():
        if visit.position is None:
            continue
        own, allowed = frozenset(path), set(path)
        for item in range(data.item_count * (scope != "itemset")):
            if (sibling := visits.get((*path[:-1], item))) and sibling.position is not None:
                allowed |= {item} if scope == "item" or sibling.position > visit.position else set()
        within = (items for items in utilities if own <= items <= allowed)
        best = (utilities[items] for items in within if scope != "subtree" or items != own)
        yield visit.seen, max(best, default=0)
