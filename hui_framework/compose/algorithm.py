"""An algorithm: a choice of components that is known to fit together."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from hui_framework.compose.components import (
    Component,
    Measure,
    Rule,
    Search,
    Structure,
    Threshold,
    Value,
)
from hui_framework.compose.fields import (
    MEASURE_FIELDS,
    ORDER_DEPENDENT,
    PARENT_FIELDS,
    ROW_LISTS,
    calls_debugging_aids,
)
from hui_framework.data.query import Query
from hui_framework.errors import InputError, suggest

# The kind of component under each YAML key.
KINDS = {
    "search": "search",
    "structure": "structure",
    "order": "order",
    "bounds": "bound",
    "pruning": "pruning",
    "thresholds": "threshold",
    "measures": "measure",
}
LISTS = frozenset({"bounds", "pruning", "thresholds", "measures"})
# The engine gives these on any structure.
AFTER_ARRANGING = frozenset({"later_count", *ROW_LISTS})


@dataclass(frozen=True)
class Choice[C: Component]:
    component: C
    values: dict[str, Value]

    @property
    def name(self) -> str:
        return self.component.name

    @cached_property
    def _fields(self) -> frozenset[str]:
        return self.component.fields_read() if isinstance(self.component, Rule) else frozenset()

    @cached_property
    def reads(self) -> frozenset[str]:
        """The fields that must be known before it runs. Its transactions are, with its support."""
        own = self._fields.difference(PARENT_FIELDS)
        return frozenset("support" if name == "transactions" else name for name in own)

    @property
    def parent_reads(self) -> frozenset[str]:
        """The fields of the node's parent that it reads."""
        return frozenset(field for name, field in PARENT_FIELDS.items() if name in self._fields)

    @cached_property
    def noting(self) -> Choice[Rule] | None:
        """Its `note` function, as a choice of its own."""
        rule = self.component.noting if isinstance(self.component, Rule) else None
        return Choice(rule, self.values) if rule else None

    @property
    def needs_transactions(self) -> bool:
        lists = ROW_LISTS if self.component.kind == "measure" else {"transaction_rows"}
        is_weighed = self.component.kind == "measure" and "twu" in self._fields
        return is_weighed or not self._fields.isdisjoint({"transactions", *lists})

    def completed(self, inherited: Mapping[str, Value] = {}) -> Choice[C]:
        """With a value for every parameter: its own, else an inherited one, else the default."""
        parameters = self.component.parameters
        values = {name: inherited.get(name, one.default) for name, one in parameters.items()}
        for name, value in (values := values | self.values).items():
            if value is None:
                raise InputError(f"{self.component} needs a value for '{name}'.")
        if values == self.values:  # and so keep what is known about its code
            return self
        return Choice(self.component, cast(dict[str, Value], values))

    @cached_property
    def talks(self) -> bool:
        """Whether it prints or sets a breakpoint, which only plain Python can do."""
        is_checked = getattr(self.component, "is_compiled", True) and self.component.checked
        return is_checked and calls_debugging_aids(self.component.functions())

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
    measures: tuple[Choice[Measure], ...] = ()  # those that were given parameters
    on_call: tuple[Choice[Any], ...] = ()  # the rules and measures that a query can call for
    thresholds: tuple[Choice[Threshold], ...] = ()
    omitted: tuple[str, ...] = ()  # the optional ones among `on_call` that were taken out

    @staticmethod
    def from_keys(
        name: str, description: str, keys: dict[str, list[Choice[Any]]], sources: tuple[Any, ...]
    ) -> Algorithm:
        search, structure, order = (keys[key][0] for key in ("search", "structure", "order"))
        rules = (*keys["bounds"], *keys["pruning"])
        lists: dict[str, Any] = {key: tuple(keys[key]) for key in ("measures", "thresholds")}
        return Algorithm(name, description, search, structure, order, rules, sources, **lists)

    def __post_init__(self) -> None:
        names = [rule.name for rule in self.rules]
        for rule in self.rules:
            if names.count(rule.name) > 1:
                raise InputError(f"{rule.component} is listed twice.")
            self._require_fit(rule)
            if rule.noting:
                self._require_fit(rule.noting)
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
        if not rule.where_measured and not rule.of:
            offered = structure.measured | structure.arranged | AFTER_ARRANGING
            self._require_measures(str(rule), choice.reads | choice.parent_reads, offered)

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

    def measure(self, name: object, option: str = "a query") -> Choice[Measure]:
        known = {
            choice.name: choice
            for choice in (*self.on_call, *self.measures)
            if choice.component.kind == "measure" and not choice.component.when
        }
        key = str(name).strip()
        if (choice := known.get(key) or known.get(key.lower().replace("_", "-"))) is None:
            raise InputError(f"{option}: no measure is named {name!r}. {suggest(name, known)}")
        if unknown := choice._fields - MEASURE_FIELDS:
            raise InputError(
                f"{choice.component} reads '{min(unknown)}', which depends on the search. A "
                "measure can read the items, utility, support, twu, transactions and rows."
            )
        return choice.completed()

    def measures_for(self, query: Query) -> list[Choice[Measure]]:
        """Those that the query names, in its order, and then those that it calls for."""
        called = [choice for choice in self._called(query) if choice.component.kind == "measure"]
        return [*(self.measure(asked.name) for asked in query.measures), *called]

    def rules_of(self, measure: Choice[Measure], has_losses: bool) -> list[Choice[Rule]]:
        """Its bounds and pruning rules, less those that the data's signs rule out."""
        listed = {choice.component: choice for choice in (*self.on_call, *self.rules)}
        return [
            choice.completed(measure.values)
            for rule, choice in listed.items()
            if rule.of == measure.name and rule.name not in self.omitted
            if (rule.signs == "any" or not has_losses)
        ]

    def result_filters(self, query: Query) -> list[Choice[Rule]]:
        return [choice for choice in self._called(query) if choice.component.moment == "result"]

    def _called(self, query: Query) -> list[Choice[Any]]:
        return [
            choice.completed()
            for choice in self.on_call
            if choice.component.when and choice.component.when(query)
            if choice.name not in self.omitted
        ]

    def rules_for(self, query: Query) -> list[Choice[Rule]]:
        """The rules of the search, but for those of the measures."""
        is_exact, takes_shortcuts = (
            not self.lossy_rules(),
            "shortcuts" in self.search.component.provides,
        )

        def fits(rule: Rule, is_own: bool) -> bool:
            # These report itemsets themselves, past the rules that decide what is a result.
            if rule.moment == "shortcut":
                return (
                    is_exact
                    and takes_shortcuts
                    and not (is_own and (query.is_condensed or query.is_cross_level))
                )
            if rule.moment == "frame" and rule.scope == "item" and not is_own:
                return is_exact
            return rule.is_compiled and rule.kind != "measure"

        own = [choice for choice in self.rules if fits(choice.component, True)]
        called = [choice for choice in self._called(query) if fits(choice.component, False)]
        return [choice for choice in own + called if not choice.component.of]

    def helpers_for(self, query: Query, has_losses: bool) -> list[str]:
        """The rules that join for a query by themselves, and that can be taken out."""
        about = (
            rule for one in self.measures_for(query) for rule in self.rules_of(one, has_losses)
        )
        joining = (*self.rules_for(query), *about)
        return [one.name for one in joining if one.component.is_optional and one not in self.rules]

    def choices(self) -> tuple[Choice[Any], ...]:
        return (
            self.search,
            self.structure,
            self.order,
            *self.rules,
            *self.thresholds,
            *self.measures,
        )

    def by_key(self) -> dict[str, list[Choice[Any]]]:
        return {
            key: [choice for choice in self.choices() if choice.component.kind == kind]
            for key, kind in KINDS.items()
        }

    def as_document(self) -> dict[str, Any]:
        """What its YAML would be with nothing inherited and no value left out."""
        entries = {key: [item.as_entry() for item in group] for key, group in self.by_key().items()}
        return {
            key: group if key in LISTS else group[0]
            for key, group in entries.items()
            if group or key != "measures"
        } | ({"pruning-": list(self.omitted)} if self.omitted else {})

    def unfit_for_losses(self) -> list[Component]:
        """A measure's pruning is not among these: with losses, it is left out instead."""
        needed: list[Choice[Any]] = [self.search, self.structure]
        needed += [one for one in self.rules if not one.component.of]
        return [choice.component for choice in needed if choice.component.signs != "any"]

    def lossy_rules(self) -> list[str]:
        """The names of all that may drop results, the search included."""
        return [choice.name for choice in self.choices() if choice.component.lossy]
