"""Turn YAML, with `extends` and `--set`, into an algorithm."""

import os
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from hui_framework.compose.algorithm import KINDS, LISTS, Algorithm, Choice
from hui_framework.compose.components import Component, Value
from hui_framework.compose.registry import PluginSource, Registry, is_built_in
from hui_framework.data.database import Catalog
from hui_framework.data.query import Query
from hui_framework.errors import HuiError, InputError, located, suggest
from hui_framework.support.arguments import as_flag, as_list
from hui_framework.support.documents import ANYTHING, PATH, TEXT, parse_yaml, read_yaml, validate
from hui_framework.support.notices import notice

type AlgorithmSource = str | os.PathLike[str] | Mapping[str, Any] | Algorithm
type Settings = Mapping[str, Any] | Iterable[str]
type _Choices = dict[str, list[Choice[Any]]]  # by YAML key

DEFAULT_ALGORITHM = "fold"
_DEFAULT_THRESHOLDS = ("riu", "rich-baskets")
_EDITS = [key + sign for key in sorted(LISTS) for sign in "+-"]
ALGORITHM_KEYS = {"extends": PATH, "description": TEXT} | dict.fromkeys(
    ("plugins", *KINDS, *_EDITS), ANYTHING
)
_TYPE_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def load_algorithm(
    source: AlgorithmSource = DEFAULT_ALGORITHM,
    plugins: PluginSource | Iterable[PluginSource] = (),
    settings: Settings = (),
    folder: Path = Path(),
) -> Algorithm:
    """Compose and check an algorithm, so that several runs can share it.

    Args:
        source: An algorithm's name, a YAML file, or a dict with the keys of one.
        plugins: Python files, modules or decorated objects that hold further components.
        settings: Changes to the algorithm, as a dict or as "KEY=VALUE" texts.
        folder: The folder that relative paths start from.
    """
    return _Loader(Registry.installed(as_list(plugins))).load(source, settings, folder)


_BUILT_IN_CHOICES: dict[tuple[Component, str], Choice[Any]] = {}


def _shared(choice: Choice[Any]) -> Choice[Any]:
    """Built-in code never changes, so what a choice learns by reading it holds for later runs."""
    if not is_built_in(choice.component):
        return choice
    return _BUILT_IN_CHOICES.setdefault((choice.component, repr(choice.values)), choice)


class _Loader:
    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.chain: list[str] = []
        self.omitted: dict[str, None] = {}

    def load(self, source: AlgorithmSource, settings: Settings, folder: Path) -> Algorithm:
        if isinstance(source, Algorithm):
            name, description, choices = source.name, source.description, source.by_key()
            for choice in (*source.choices(), *source.on_call):
                self.registry.adopt(choice.component)
            self.omitted = dict.fromkeys(source.omitted)
            self.registry.brought |= {item: [] for item in source.sources}
        else:
            name, description, choices = self._resolve(source, folder)
        for key, value in setting_pairs(settings):
            with located(f"--set {key}"):
                self._set(choices, key, value)
        with located(name):
            for key in KINDS.keys() - LISTS:
                if not choices.get(key):
                    raise InputError(f"'{key}' is missing. Give it, or extend an algorithm.")
            complete = {
                key: [_shared(_completed(choice)) for choice in choices.get(key, [])]
                for key in KINDS
            }
            algorithm = Algorithm.from_keys(
                name, description, complete, tuple(self.registry.brought)
            )
            return replace(
                algorithm,
                on_call=tuple(_shared(Choice(one, {})) for one in self.registry.on_call()),
                omitted=tuple(self.omitted),
            )

    def _resolve(self, source: Any, folder: Path) -> tuple[str, str, _Choices]:
        if isinstance(source, Mapping):
            return "custom", *self._read(source, "the algorithm", folder)
        if not isinstance(source, str | os.PathLike):
            raise InputError(f"{reprlib.repr(source)} is not an algorithm's name, file or dict.")
        is_file = Path(source).suffix.lower() in (".yaml", ".yml") or not isinstance(source, str)
        path = folder / source if is_file else self.registry.algorithm(str(source))
        if (real := os.path.realpath(path)) in self.chain:
            raise InputError(f"{path} extends itself.")
        self.chain.append(real)
        label = str(path) if is_file else path.name
        return path.stem, *self._read(read_yaml(path), label, path.parent)

    def _read(self, document: Any, label: str, folder: Path) -> tuple[str, _Choices]:
        with located(label):
            document = validate(document, ALGORITHM_KEYS)
            for plugin in as_list(document.get("plugins")):
                self.registry.add(folder / plugin if isinstance(plugin, str) else plugin)
            parent = document.get("extends")
            choices = self._resolve(parent, folder)[2] if parent else {}
            if not parent:
                self._set_key(choices, "thresholds", _DEFAULT_THRESHOLDS)
            for key in (*KINDS, *_EDITS):
                if key in document:
                    with located(key):
                        self._set_key(choices, key, document[key])
            return (document.get("description") or "").strip(), choices

    def _choices(self, key: str, value: Any, inherited: list[Choice[Any]]) -> list[Choice[Any]]:
        if key in LISTS:
            return [self._choice(KINDS[key], entry) for entry in as_list(value)]
        if isinstance(value, Mapping) and "name" not in value and inherited:
            return [_with_values(inherited[0], value)]
        return [self._choice(KINDS[key], value)]

    def _choice(self, kind: str, entry: Any) -> Choice[Any]:
        values = dict(entry) if isinstance(entry, Mapping) else {"name": entry}
        name = values.pop("name", None)
        if isinstance(name, Component) or callable(name):
            name = self.registry.add(name)[0].name
        if not isinstance(name, str):
            raise InputError(
                f"expected a name or {{name: ..., parameter: value}}, not {reprlib.repr(entry)}."
            )
        return _with_values(Choice(self.registry.component(kind, name), {}), values)

    def _set(self, choices: _Choices, path: str, value: Any) -> None:
        """`pruning`, `pruning+`, `pruning-`, `order.dynamic`, `my-rule.slack`."""
        key, *rest = path.split(".")
        if not rest:
            self._set_key(choices, key, value)
            return
        if key in LISTS and len(rest) == 2:
            key = rest.pop(0)
        owners = {
            name: (chosen, index)
            for group, chosen in choices.items()
            for index, choice in enumerate(chosen)
            for name in ((choice.name,) if group in LISTS else (choice.name, group))
        }
        on_call = [one for one in self.registry.on_call() if one.name == key and not one.when]
        if key not in owners and on_call:
            group = next(group for group, kind in KINDS.items() if kind == on_call[0].kind)
            choices[group] = [*choices.get(group, []), Choice(on_call[0], {})]
            owners[key] = choices[group], len(choices[group]) - 1
        if key not in owners:
            raise InputError(f"the algorithm has no {key!r}. {suggest(key, owners)}")
        chosen, index = owners[key]
        chosen[index] = _with_values(chosen[index], {".".join(rest): value})

    def _set_key(self, choices: _Choices, edit: str, value: Any) -> None:
        key = edit[:-1] if edit in _EDITS else edit
        if key not in KINDS:
            raise InputError(
                f"unknown key {key!r}. {suggest(key, KINDS)} Set a parameter as NAME.PARAMETER."
            )
        old = choices.get(key, [])
        if edit in ("pruning-", "bounds-"):
            value = [entry for entry in as_list(value) if not self._omits(entry, old)]
        new = self._choices(key, value, old)
        if edit.endswith("-"):
            if absent := {choice.name for choice in new} - {choice.name for choice in old}:
                raise InputError(f"the algorithm has no {min(absent)!r} to take out.")
            new = [choice for choice in old if choice.name not in {gone.name for gone in new}]
        choices[key] = old + new if edit.endswith("+") else new

    def _omits(self, name: object, listed: list[Choice[Any]]) -> bool:
        """Take out a rule that joins by itself, if the name is one of those."""
        joining = [rule for rule in self.registry.on_call() if rule.name == name]
        if not joining or any(choice.name == name for choice in listed):
            return False
        if not all(rule.is_optional for rule in joining):
            raise InputError(f"{joining[0]} cannot be taken out, as its query's result needs it.")
        self.omitted[joining[0].name] = None
        return True


def require_exact(algorithm: Algorithm, data: Catalog) -> None:
    """Refuse a composition that could miss itemsets of this data."""
    if data.losses and (unfit := algorithm.unfit_for_losses()):
        raise InputError(
            f"{data.source} has negative utilities ({data.first_loss()}), and "
            f"{' and '.join(map(str, unfit))} of {algorithm.name} cannot take them. "
            f"Use an algorithm that can: {', '.join(_exact_with_losses())}."
        )


def _exact_with_losses() -> Iterable[str]:
    for name in sorted(Registry.installed().algorithms):
        try:
            algorithm = load_algorithm(name)
        except HuiError:
            continue
        if not algorithm.unfit_for_losses() and not algorithm.lossy_rules():
            yield name


def setting_pairs(settings: Settings) -> Iterable[tuple[str, Any]]:
    if isinstance(settings, Mapping):
        yield from ((str(key), value) for key, value in settings.items())
        return
    for setting in as_list(settings):
        key, equals, text = str(setting).partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, such as order.dynamic=true, not {setting!r}.")
        yield key.strip(), parse_yaml(text, f"--set {key}")


def choose(component: Component, values: Mapping[str, Any]) -> Choice[Any]:
    """A component with checked parameter values, and defaults for the rest."""
    return _completed(_with_values(Choice(component, {}), values))


def _with_values(choice: Choice[Any], values: Mapping[str, Any]) -> Choice[Any]:
    component, checked = choice.component, {}
    for name, value in values.items():
        if name not in component.parameters:
            raise InputError(
                f"{component} has no parameter {name!r}. {suggest(name, component.parameters)}"
            )
        checked[name] = _convert(value, component.parameters[name].type, f"'{name}' of {component}")
    return replace(choice, values=choice.values | checked)


def _convert(value: Any, kind: type, what: str) -> Value:
    value = value.item() if hasattr(value, "item") else value  # a numpy number
    if type(value) is int and abs(value) >= 2**63:
        raise InputError(f"{what} does not fit in 64 bits.")
    if kind is bool and type(value) is str:
        value = as_flag(value, what)
    if kind is float and type(value) is int:
        value = float(value)
    if kind is int and type(value) is float and value.is_integer() and abs(value) <= 2**53:
        value = int(value)
    if type(value) is not kind:
        raise InputError(f"{what} takes {_TYPE_NAMES[kind]}, not {reprlib.repr(value)}.")
    return cast(Value, value)


def _completed(choice: Choice[Any]) -> Choice[Any]:
    """A rule about a measure waits, as it takes the values that it lacks from that measure."""
    return choice if getattr(choice.component, "of", None) else choice.completed()


def point_out_unused_rules(algorithm: Algorithm, query: Query, database: Catalog) -> None:
    """A measure's rule that cannot take losses is left out, which its author should know."""
    for measure in algorithm.measures_for(query) if database.losses else ():
        for choice in algorithm.rules_of(measure, has_losses=False):
            if choice.component.signs != "any" and not is_built_in(choice.component):
                notice(
                    f"{algorithm.name} leaves out {choice.component}, as {database.source} has "
                    'losses. If it allows for those, declare signs="any".'
                )
