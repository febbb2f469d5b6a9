"""An algorithm: a choice of components that is known to fit together."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from hui_framework.compose.components import Component, Rule, Search, Structure, Value
from hui_framework.compose.fields import ORDER_DEPENDENT, calls_debugging_aids
from hui_framework.data.query import Query
from hui_framework.errors import InputError
from hui_framework.support.lazy import cached_property

C = TypeVar("C", bound=Component)

# The kind of component under each YAML key.
KINDS = {
    "search": "search",
    "structure": "structure",
    "order": "order",
    "bounds": "bound",
    "pruning": "pruning",
}
LISTS = frozenset({"bounds", "pruning"})
AFTER_ARRANGING = frozenset({"rows", "later_count"})  # the engine gives these on any structure


@dataclass(frozen=True)
class Choice(Generic[C]):
    component: C
    values: dict[str, Value]

    @property
    def name(self) -> str:
        return self.component.name

    @cached_property
    def reads(self) -> frozenset[str]:
        return self.component.fields_read() if isinstance(self.component, Rule) else frozenset()

    @cached_property
    def talks(self) -> bool:
        """Whether it prints or sets a breakpoint, which only plain Python can do."""
        return self.component.checked and calls_debugging_aids(self.component.functions())

    def as_entry(self) -> str | dict[str, Value]:
        return {"name": self.name, **self.values} if self.values else self.name


@dataclass(frozen=True)
class Algorithm:
    name: str
    description: str
    search: Choice[Search]
    structure: Choice[Structure]
    order: Choice[Rule]
    rules: tuple[Choice[Rule], ...]  # bounds, then pruning rules
    sources: tuple[Any, ...] = ()  # the plugin files and objects that the user brought
    query_rules: tuple[Choice[Rule], ...] = ()  # each joins when a query calls for it

    @staticmethod
    def from_keys(
        name: str, description: str, keys: dict[str, list[Choice[Any]]], sources: tuple[Any, ...]
    ) -> Algorithm:
        search, structure, order = (keys[key][0] for key in ("search", "structure", "order"))
        rules = (*keys["bounds"], *keys["pruning"])
        return Algorithm(name, description, search, structure, order, rules, sources)

    def __post_init__(self) -> None:
        names = [rule.name for rule in self.rules]
        for rule in self.rules:
            if names.count(rule.name) > 1:
                raise InputError(f"{rule.component} is listed twice.")
            self._require_fit(rule)
        if unknown := self.order.reads & ORDER_DEPENDENT:
            raise InputError(
                f"{self.order.component} reads '{min(unknown)}', which depends on the order."
            )
        if self.order.values["dynamic"]:
            what = f"{self.order.component} with 'dynamic'"
            self._require(what, "dynamic-order", self.structure)
            self._require(what, "dynamic-order", self.search)
            self._require_measures(what, self.order.reads, self.structure.component.measured)

    def _require_fit(self, choice: Choice[Rule]) -> None:
        rule, structure = choice.component, self.structure.component
        for need in sorted(rule.needs):
            self._require(str(rule), need, self.structure)
        if rule.moment == "remeasure":
            self._require(str(rule), "remeasure", self.structure)
        if rule.moment == "shortcut":
            self._require(str(rule), "shortcuts", self.search)
        if not rule.where_measured:
            offered = structure.measured | structure.arranged | AFTER_ARRANGING
            self._require_measures(str(rule), choice.reads, offered)

    def _require(self, what: str, need: str, provider: Choice[Any]) -> None:
        if need not in provider.component.provides:
            raise InputError(
                f"{what} needs '{need}', which {provider.component} does not provide. "
                f"Take it out, or choose another {provider.component.kind} from `hui plugins`."
            )

    def _require_measures(self, what: str, read: frozenset[str], offered: frozenset[str]) -> None:
        if missing := read - offered:
            raise InputError(
                f"{what} reads '{min(missing)}', which {self.structure.component} does not "
                "measure at that point. Take it out, or choose another structure."
            )

    def rules_for(self, query: Query) -> list[Choice[Rule]]:
        called = [
            rule for rule in self.query_rules if rule.component.when and rule.component.when(query)
        ]
        # A shortcut reports whole subtrees, past the rules that decide what is a result.
        own = [
            rule
            for rule in self.rules
            if rule.component.moment != "shortcut" or not (self.lossy_rules() or query.is_condensed)
        ]
        takes_shortcuts = "shortcuts" in self.search.component.provides and not self.lossy_rules()
        return own + [
            rule for rule in called if rule.component.moment != "shortcut" or takes_shortcuts
        ]

    def choices(self) -> tuple[Choice[Any], ...]:
        return self.search, self.structure, self.order, *self.rules

    def by_key(self) -> dict[str, list[Choice[Any]]]:
        return {
            key: [choice for choice in self.choices() if choice.component.kind == kind]
            for key, kind in KINDS.items()
        }

    def as_document(self) -> dict[str, Any]:
        """What its YAML would be with nothing inherited and no value left out."""
        entries = {key: [item.as_entry() for item in group] for key, group in self.by_key().items()}
        return {key: group if key in LISTS else group[0] for key, group in entries.items()}

    def unfit_for_losses(self) -> list[Component]:
        return [choice.component for choice in self.choices() if choice.component.signs != "any"]

    def lossy_rules(self) -> list[str]:
        return [rule.name for rule in self.rules if rule.component.lossy]
