"""Collect components and algorithms from installed packages, loose files and objects."""

import inspect
import os
import types
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any
lazy import hashlib
lazy from importlib.util import find_spec

import pluggy

import hui_framework.hookspecs as hookspecs
from hui_framework.compose.components import Component, Measure, Rule
from hui_framework.compose.plugin_files import load_plugin_file
from hui_framework.errors import HuiError, InputError, plugin_failure, suggest
from hui_framework.io.formats import Format, Layout, TableReader
from hui_framework.support.pandas_gate import open_gate

type PluginSource = Component | types.ModuleType | str | os.PathLike[str]
type Extra = Path | TableReader | Format | Layout  # an algorithm, or a file format

BUILT_IN = "hui-framework"  # the package
# Algorithms in SPMF and PAMI, and queries here.
_VARIANTS = {
    **dict.fromkeys(("thui", "tko", "tku"), "--top K"),
    **dict.fromkeys(("efim-closed", "chui-miner"), "--closed"),
    "chui-minermax": "--maximal",
    "fhm+": "--min-length and --max-length",
    "fhmfreq": "--min-support",
    **dict.fromkeys(("haui-miner", "hauim-gmu", "ehaupm"), "--at-least average-utility=V"),
    "fchm_bond": "--at-least bond=V",
    "fchm_allconfidence": "--at-least all-confidence=V",
    "phm": "--at-most max-period=V",
    "foshu": "--at-least on-shelf-share=V",
    "minfhm": "--minimal",
    "hug-miner": "--generators",
    **dict.fromkeys(("sfui-uf", "sfui_uf", "skymine"), "--skyline"),
}
HOW_TO_ADD = "Add one with --set bounds+=NAME, pruning+=NAME, order=NAME or structure=NAME."
HOOKS = {
    "search": "hui_searches",
    "structure": "hui_structures",
    "order": "hui_orders",
    "bound": "hui_bounds",
    "pruning": "hui_pruning",
    "threshold": "hui_thresholds",
    "measure": "hui_measures",
}


def presets_folder() -> Path:
    """The YAML files that ship with hui: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "configs" if (package / "configs").is_dir() else package.parent / "configs"


def offerings(plugin: object) -> tuple[list[Component], list[Extra]]:
    """Call one plugin's hooks. Each has its own manager, so a broken one spoils no other."""
    manager = pluggy.PluginManager(hookspecs.PROJECT)
    manager.add_hookspecs(hookspecs)
    _require_known_hooks(plugin, manager)
    manager.register(plugin)
    components = [item for item in vars(plugin).values() if isinstance(item, Component)]
    for kind, hook in HOOKS.items():
        for offered in getattr(manager.hook, hook)():
            for component in offered:
                is_about_one = kind == "measure" and getattr(component, "of", None)
                if not isinstance(component, Component) or (
                    component.kind != kind and not is_about_one
                ):
                    raise InputError(f"{hook} gave {component!r}, not one made by @hui.{kind}.")
                components.append(component)
    components += [rule for rules in manager.hook.hui_query_rules() for rule in rules]
    extras: list[Extra] = [Path(path) for paths in manager.hook.hui_algorithms() for path in paths]
    hooks = manager.hook
    for offered in (*hooks.hui_readers(), *hooks.hui_writers(), *hooks.hui_layouts()):
        extras += offered
    return components, extras


def _require_known_hooks(plugin: object, manager: pluggy.PluginManager) -> None:
    """A hook that is misspelt, or lacks its decorator, would never be called."""
    known = list(vars(manager.hook))
    for name, value in vars(plugin).items():
        if inspect.isfunction(value):
            options = manager.parse_hookimpl_opts(plugin, name)
            place = f"{value.__code__.co_filename}, line {value.__code__.co_firstlineno}"
            if options is None and name in known:
                raise InputError(f"{place}: {name} needs the decorator @hui.hookimpl.")
            hook = options and not options["optionalhook"] and (options["specname"] or name)
            if hook and hook not in known:
                raise InputError(f"{place}: no hook is named {hook!r}. {suggest(hook, known)}")


class Registry:
    def __init__(self) -> None:
        self.components: dict[str, Component] = {}
        self.measures: dict[str, Measure] = {}  # they have names of their own, apart from rules
        self.packages: dict[Component, str] = {}  # where each came from
        self.query_rules: dict[Rule, None] = {}  # in order; no YAML names these
        self.algorithms: dict[str, Path] = {}
        self.readers: dict[str, TableReader] = {}
        self.formats: dict[str, Format] = {}
        self.layouts: dict[str, Layout] = {}
        self.broken: dict[str, str] = {}  # by package: why it did not load
        self.clashes: dict[tuple[bool, str], str] = {}  # by (is it an algorithm, name)
        self.brought: dict[
            Path | Component, list[Component]
        ] = {}  # what is not installed, in order

    @staticmethod
    def installed(extra: Iterable[PluginSource] = ()) -> Registry:
        registry = Registry()
        for name, value in vars(_from_entry_points()).items():
            setattr(registry, name, dict(value))
        for source in extra:
            registry.add(source)
        return registry

    def add(self, source: PluginSource) -> list[Component]:
        """Add a file, a module or a component that the user brought. Returns its components."""
        if isinstance(source, Component):
            if source not in self.packages:
                self.brought[source] = [source]
            self.adopt(source)
            return [source]
        if isinstance(source, types.ModuleType):
            return [self.add(component)[0] for component in self._offered_by(source)]
        if not isinstance(source, str | os.PathLike):
            raise InputError(f"{source!r} is no plugin. Decorate it with @hui.pruning or the like.")
        if (path := Path(os.path.realpath(source))) not in self.brought:
            self.brought[path] = self._offered_by(load_plugin_file(Path(source)))
            for component in self.brought[path]:
                self.adopt(component, path.name)
        return self.brought[path]

    def adopt(self, component: Component, package: str = "this program") -> None:
        self._record([component], [], package)
        self._refuse_clash(False, component.name)

    def _offered_by(self, module: types.ModuleType) -> list[Component]:
        try:
            components, algorithms = offerings(module)
        except HuiError:
            raise
        except Exception as error:
            raise plugin_failure(f"A hook of {module.__file__} failed", error) from error
        if not components and not algorithms:
            raise InputError(f"{module.__file__} defines no plugin. Start one with `hui new`.")
        self._record([], algorithms, module.__name__)
        return list(dict.fromkeys(components))

    def _record(self, components: list[Component], extras: list[Extra], package: str) -> None:
        for component in components:
            self.packages.setdefault(component, package)
            if isinstance(component, Rule) and component.when:
                self.query_rules[component] = None
                continue
            named: dict[str, Any] = (
                self.measures if component.kind == "measure" else self.components
            )
            holder = named.setdefault(component.name, component)
            if holder is not component:
                self.clashes[False, component.name] = f"{holder.origin} and {component.origin}"
        for extra in extras:
            if isinstance(extra, Path):
                if (first := self.algorithms.setdefault(extra.stem, extra)) != extra:
                    self.clashes[True, extra.stem] = f"{first} and {extra}"
                continue
            known: dict[str, Any] = self.formats if isinstance(extra, Format) else self.readers
            if isinstance(extra, Layout):
                self.layouts[extra.name] = extra
                continue
            if known.setdefault(extra.name, extra) is not extra:
                raise InputError(f"The format '{extra.name}' is taken twice.")

    def _refuse_clash(self, is_algorithm: bool, name: str) -> None:
        if places := self.clashes.get((is_algorithm, name)):
            raise InputError(
                f"The name '{name}' is taken twice: {places}. Rename one of them; or, if "
                "one is an installed copy of the other, use that by its name or uninstall it."
            )

    def component(self, kind: str, name: str) -> Component:
        self._refuse_clash(False, name)
        named: Mapping[str, Component] = self.measures if kind == "measure" else self.components
        component = named.get(name)
        if component is None:
            names = [item.name for item in named.values() if item.kind == kind]
            what = "pruning rule" if kind == "pruning" else kind
            raise InputError(f"no {what} is named {name!r}. {suggest(name, names)}{self._hint()}")
        if component.kind != kind:
            key = component.kind + "s" * (component.kind in ("bound", "threshold"))
            raise InputError(f"{component} belongs under '{key}'.")
        return component

    def on_call(self) -> list[Rule]:
        """What a query can call for: its own rules, the measures, and the rules about those."""
        about = [one for one in self.components.values() if isinstance(one, Rule) and one.of]
        known = [
            *self.measures,
            *(rule.name for rule in self.query_rules if rule.kind == "measure"),
        ]
        for rule in about:
            if rule.of not in known:
                raise InputError(
                    f"{rule.origin}: no measure is named {rule.of!r}. "
                    + suggest(rule.of, self.measures)
                )
            if rule.lossy:
                raise InputError(f"{rule.origin}: a rule about a measure cannot be lossy.")
        for name in self.measures:
            self._refuse_clash(False, name)
        return [*self.query_rules, *self.measures.values(), *about]

    def algorithm(self, name: str) -> Path:
        self._refuse_clash(True, name)
        path = self.algorithms.get(name) or self.algorithms.get(name.lower())
        if path is None:
            if name.endswith(".py"):
                raise InputError(f"{name} is a plugin, not an algorithm. Load it with --plugin.")
            if os.path.isfile(f"{name}.yaml"):  # noqa: PTH113 (Path raises on too long a name)
                raise InputError(f"No algorithm is named {name!r}. For the file, give {name}.yaml.")
            if option := _VARIANTS.get(name.lower()):
                raise InputError(f"{name} needs no algorithm of its own here. Give {option}.")
            raise InputError(
                f"No algorithm is named {name!r}. {suggest(name, self.algorithms)}{self._hint()}"
            )
        return path

    def _hint(self) -> str:
        return "".join(
            f" The package {name} did not load: {why}" for name, why in self.broken.items()
        )


@cache
def _from_entry_points() -> Registry:
    registry = Registry()
    entries = metadata.entry_points(group=hookspecs.PROJECT)
    for entry in sorted(entries, key=lambda entry: not entry.dist or entry.dist.name != BUILT_IN):
        package = entry.dist.name if entry.dist else entry.name
        if package != BUILT_IN:
            open_gate()
        try:
            loaded = entry.load()
            offered = ([loaded], []) if isinstance(loaded, Component) else offerings(loaded)
            registry._record(*offered, package)
        except (Exception, SystemExit) as error:
            registry.broken[package] = f"{type(error).__name__}: {error}"
    return registry


def is_built_in(component: Component) -> bool:
    return installed_packages([component]) == {BUILT_IN}


def installed_packages(components: Iterable[Component]) -> set[str]:
    """The packages that offer any of these."""
    packages = _from_entry_points().packages
    return {packages[component] for component in components if component in packages}


@cache
def source_digest() -> str:
    """Of the runtime and the built-in plugins."""
    entries = metadata.distribution(BUILT_IN).entry_points.select(group=hookspecs.PROJECT)
    specs = (find_spec(name) for name in ("hui_framework", *(entry.module for entry in entries)))
    folders = [Path(spec.origin).parent for spec in specs if spec and spec.origin]
    files = (file for folder in folders for file in sorted(folder.rglob("*.py")))
    return hashlib.sha256("".join(file.read_text("utf-8") for file in files).encode()).hexdigest()
