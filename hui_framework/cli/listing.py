"""`hui algorithms` and `hui plugins`."""

import json

import click
import yaml

from hui_framework.cli.options import plugin_option, set_option
from hui_framework.cli.terminal import print_table, say
from hui_framework.compose.components import Component, Measure, Rule
from hui_framework.compose.config import DEFAULT_ALGORITHM, load_algorithm
from hui_framework.compose.registry import BUILT_IN, HOOKS, Registry
from hui_framework.errors import HuiError


@click.command()
@click.argument("name", required=False)
@plugin_option
@set_option
def algorithms(name: str | None, plugins: tuple[str, ...], set: tuple[str, ...]) -> None:
    """List the algorithms, or show the resolved YAML of one name or file."""
    if name:
        algorithm = load_algorithm(name, plugins, set)
        described = {"description": algorithm.description} if algorithm.description else {}
        document = described | algorithm.as_document()
        print(yaml.safe_dump(document, sort_keys=False, default_flow_style=None, width=100), end="")
        return
    names = Registry.installed(plugins).algorithms
    print_table(("algorithm", "losses", "description"), (_row(name, plugins) for name in names))


def _row(name: str, plugins: tuple[str, ...]) -> tuple[str, str, str]:
    try:
        algorithm = load_algorithm(name, plugins)
    except HuiError as error:
        return name, "", f"Broken: {error.message}"
    notes = " The default." * (name == DEFAULT_ALGORITHM) + " Lossy." * bool(
        algorithm.lossy_rules()
    )
    return name, "no" if algorithm.unfit_for_losses() else "yes", algorithm.description + notes


@click.command()
@plugin_option
def plugins(plugins: tuple[str, ...]) -> None:
    """List the components that algorithms are made of, with their parameters."""
    registry = Registry.installed(plugins)
    components = sorted(
        [*registry.components.values(), *registry.measures.values()],
        key=lambda item: list(HOOKS).index(item.kind),
    )
    components += registry.query_rules
    print_table(
        ("name", "kind", "losses", "description"),
        (
            (item.name, _kind(item), "yes" if item.signs == "any" else "no", _about(item, registry))
            for item in components
        ),
    )
    for package, cause in registry.broken.items():
        say(f"The package {package} did not load: {cause}")
    for (_, name), places in registry.clashes.items():
        say(f"The name '{name}' is taken twice: {places}.")


def _kind(component: Component) -> str:
    if not isinstance(component, Rule) or component.kind == "order":
        return component.kind
    if isinstance(component, Measure) and not component.when:
        return f"measure: {component.trend}" if component.trend else "measure"
    if component.of:
        return f"{component.kind} of {component.of}"
    when = component.scope if component.moment in ("candidate", "frame") else component.moment
    if component.when:
        return f"query: {when}"
    return f"{component.kind}: {when}{', lossy' * component.lossy}"


def _about(component: Component, registry: Registry) -> str:
    parameters = ", ".join(
        f"{name}={'(required)' if item.default is None else json.dumps(item.default)}"
        for name, item in component.parameters.items()
    )
    package = registry.packages[component]
    parts = (
        component.summary,
        parameters and f"Parameters: {parameters}.",
        package != BUILT_IN and f"From {package}.",
    )
    return " ".join(part for part in parts if part)
