"""What is to be checked, and the compositions that it declares itself fit for."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from hui_framework.compose.algorithm import Algorithm, Choice
from hui_framework.compose.components import Rule
from hui_framework.compose.config import (
    DEFAULT_ALGORITHM,
    AlgorithmSource,
    Settings,
    choose,
    load_algorithm,
    setting_pairs,
)
from hui_framework.compose.registry import PluginSource, Registry, is_built_in
from hui_framework.errors import InputError, suggest

type Target = PluginSource | AlgorithmSource

_MEASURED_WITH = ("fold", "fhn", "d2hup", "efim", "huiniv-mine")  # each search and structure


@dataclass(frozen=True)
class Subject:
    """A component or an algorithm, in groups of compositions that share search and structure."""

    title: str
    groups: dict[str, list[Algorithm]]
    must_fire: tuple[str, ...]  # the rules that are untested unless they prune
    measure: str | None = None  # the one that it is, or that it prunes for
    guesses: bool = False  # it is a guess at the threshold of a top-K query


def subjects_of(
    target: Target, plugins: tuple[PluginSource, ...], settings: Settings
) -> list[Subject]:
    registry = Registry.installed(plugins)
    is_text = isinstance(target, str | os.PathLike)
    suffix = Path(target).suffix.lower() if isinstance(target, str | os.PathLike) else ""
    if (
        isinstance(target, dict | Algorithm)
        or suffix in (".yaml", ".yml")
        or target in registry.algorithms
    ):
        algorithm = load_algorithm(target, plugins, settings)  # type: ignore[arg-type]
        own = [choice for choice in algorithm.choices() if not is_built_in(choice.component)]
        named = {choice.name for choice in own}
        own += [
            one for one in algorithm.on_call if one.component.of in named and one.name not in named
        ]
        # No query that is put to the whole algorithm names these.
        apart = [
            one
            for one in own
            if one.component.kind == "measure" or getattr(one.component, "of", None)
        ]
        rules = tuple(one.name for one in own if one in algorithm.rules and one not in apart)
        whole = Subject(f"the algorithm '{algorithm.name}'", {"as written": [algorithm]}, rules)
        return [*(_measure_subject(choice, algorithm.sources, own) for choice in apart), whole]
    components: list[Any]
    if is_text and target in registry.measures:
        about = (one for one in registry.components.values() if getattr(one, "of", "") == target)
        components = [registry.measures[str(target)], *about]
    elif is_text and suffix != ".py":
        if target not in registry.components:
            names = [*registry.components, *registry.measures, *registry.algorithms]
            raise InputError(
                f"No plugin or algorithm is named {str(target)!r}. {suggest(target, names)}"
            )
        components = [registry.component(registry.components[str(target)].kind, str(target))]
    else:
        components = registry.add(target)  # type: ignore[arg-type]
    values: dict[str, dict[str, Any]] = {component.name: {} for component in components}
    for key, value in setting_pairs(settings):
        owner, _, parameter = key.partition(".")
        if owner not in values:
            raise InputError(f"--set {key}: give NAME.PARAMETER=VALUE. {suggest(owner, values)}")
        values[owner][parameter] = value
    sources = tuple(registry.brought)
    choices = [choose(item, values[item.name]) for item in components]
    return [_subject(choice, registry, sources, choices) for choice in choices]


def _measure_subject(
    choice: Choice[Any], sources: tuple[Any, ...], beside: list[Choice[Any]]
) -> Subject:
    """A measure is tried without its rules, and each of those alone, to tell which is to blame."""
    component = choice.component
    name, own = component.of or component.name, (choice,) * bool(component.of)
    given = tuple(one for one in beside if one.component.kind == "measure" and one.name == name)
    groups = {}
    for preset in _MEASURED_WITH:
        base = load_algorithm(preset, sources)
        measures = [one for one in base.on_call if one.component.kind == "measure"]
        if any(one.name == name and one.component.when for one in measures):
            return Subject(str(component), {}, (component.name,))  # no query here calls for it
        groups[preset] = [replace(base, measures=given, on_call=(*measures, *own))]
    return Subject(str(component), groups, (component.name,) * len(own), name)


def _subject(
    choice: Choice[Any], registry: Registry, sources: tuple[Any, ...], beside: list[Choice[Any]]
) -> Subject:
    component = choice.component
    if component.kind == "measure" or getattr(component, "of", None):
        return _measure_subject(choice, sources, beside)
    if component.kind == "threshold":
        alone = replace(load_algorithm(DEFAULT_ALGORITHM, sources), thresholds=(choice,))
        return Subject(str(component), {"alone": [alone]}, (), guesses=True)
    built_in = [item for item in registry.components.values() if is_built_in(item)]

    def options(kind: str) -> list[Choice[Any]]:
        others = (choose(item, {}) for item in built_in if item.kind == kind)
        return [choice] if component.kind == kind else list(others)

    orders = [
        choose(order.component, order.values | {"negatives_last": last, "dynamic": dynamic})
        for last, dynamic, order in product((False, True), (False, True), options("order"))
    ]
    is_rule = component.kind in ("bound", "pruning")
    helpers = [
        choose(item, {})
        for item in built_in
        if isinstance(item, Rule) and item.kind != "order" and item.signs == "any"
        # A shortcut would hide nodes from the subject, and preparing tables would slow each case.
        if item is not component and item.moment not in ("shortcut", "beside") and not item.prepare
        if item.kind != "measure" and not item.of
    ]
    # The query's own rules, and the usual guesses at a threshold.
    usual = load_algorithm(DEFAULT_ALGORITHM)
    extras: dict[str, Any] = {"sources": sources, "thresholds": usual.thresholds}
    extras["on_call"] = tuple(one for one in usual.on_call if one.component is not component)
    if is_called := bool(getattr(component, "when", None)):
        extras["on_call"] += (choice,)
    groups, refusals = {}, []
    for search, structure in product(options("search"), options("structure")):

        def fitting(order: Choice[Rule], *rules: Choice[Rule]) -> Iterator[Algorithm]:
            try:
                yield Algorithm(component.name, "", search, structure, order, rules, **extras)  # noqa: B023
            except InputError as error:
                refusals.append(error)

        own = (choice,) * (is_rule and not is_called)
        first = next(fitting(orders[0], *own), None)
        company = [rule for rule in helpers if first and any(fitting(orders[0], rule))]
        if first:
            groups[f"{search.name} on {structure.name}"] = [
                algorithm
                for order, rules in product(orders, (own, (*own, *company)))
                for algorithm in fitting(order, *rules)
            ]
    if not groups:
        raise refusals[0]
    return Subject(str(component), groups, (component.name,) * is_rule)
