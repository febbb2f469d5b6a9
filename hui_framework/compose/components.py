"""The kinds of component, as the decorators make them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from hui_framework.compose.fields import (
    FIELDS,
    MEASURE_FIELDS,
    NODE_FIELDS,
    ORDER_DEPENDENT,
    PARENT_FIELDS,
    attributes_read,
)
from hui_framework.data.query import Query
from hui_framework.jit import Record
from hui_framework.jit.reach import signature_of

type Function = Callable[..., Any]
type Value = bool | int | float | str
type Signs = Literal["non-negative", "any"]
type Scope = Literal["subtree", "item", "itemset"]
type Moment = Literal["candidate", "frame", "remeasure", "shortcut", "beside", "result"]
type Trend = Literal["falls", "rises"]

STEPS = ("load", "project", "measure", "arrange", "rows")


@dataclass(frozen=True)
class Parameter:
    type: type
    default: Value | None  # None: the YAML must give it


@dataclass(frozen=True, eq=False, kw_only=True)
class Component:
    kind: str
    name: str
    summary: str
    origin: str  # file and line
    parameters: dict[str, Parameter]
    signs: Signs = "any"
    checked: bool = True
    lossy: bool = False

    def functions(self) -> tuple[Function, ...]:
        """Those that are compiled."""
        return ()

    def all_code(self) -> tuple[Function, ...]:
        """Those that run in Python too."""
        return self.functions()

    def __str__(self) -> str:
        kind = {"pruning": "pruning rule", "note": "note of"}.get(self.kind, self.kind)
        return f"the {kind} '{self.name}'"


@dataclass(frozen=True, eq=False, kw_only=True)
class Rule(Component):
    """A bound, a pruning rule or an order."""

    py_func: Function
    scope: Scope = "item"
    moment: Moment = "candidate"
    prepare: Function | None = None
    needs: frozenset[str] = frozenset()
    monotone: bool = False
    where_measured: bool = False
    reads: frozenset[str] = frozenset()
    when: Callable[[Query], bool] | None = None
    of: str | None = None  # the measure that it speaks of, if that is not the utility
    state: Function | None = None
    note: Function | None = None
    note_size: int | str = 1
    essential: bool = True  # for a rule of the query: whether the result depends on it

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.py_func(*arguments, **keywords)

    @property
    def is_compiled(self) -> bool:
        return self.moment not in ("beside", "result")

    def functions(self) -> tuple[Function, ...]:
        return (self.py_func, self.note) if self.note else (self.py_func,)

    def all_code(self) -> tuple[Function, ...]:
        return *self.functions(), *filter(None, (self.prepare, self.state))

    def own_parameters(self) -> list[str]:
        leading = 1 + bool(self.prepare) + bool(self.state)
        return list(signature_of(self.py_func).parameters)[leading:]

    @cached_property
    def noting(self) -> Rule | None:
        """Its `note` function, as a rule of its own."""
        if self.note is None:
            return None
        return replace(self, kind="note", py_func=self.note, note=None, scope="subtree")

    @property
    def is_optional(self) -> bool:
        """Whether it joins by itself, and only saves time."""
        return self.kind != "measure" and bool(self.of or (self.when and not self.essential))

    def fields_read(self) -> frozenset[str]:
        """The fields that take work to give, and that it may read, its helpers included."""
        if not self.is_compiled:
            return frozenset()
        takes_node = self.moment == "candidate"
        names, is_sure = attributes_read(self.py_func, self.prepare is not None, takes_node)
        readable = NODE_FIELDS if takes_node else frozenset(FIELDS)
        if not is_sure:  # assume all, but the TWU, which few structures have, only if it is named
            assumed = MEASURE_FIELDS if self.kind == "measure" else readable - {"twu"}
            names |= assumed - (ORDER_DEPENDENT if self.kind == "order" else set())
        return frozenset(names & {*readable, *PARENT_FIELDS}) | self.reads


@dataclass(frozen=True, eq=False, kw_only=True)
class Measure(Rule):
    """A number for each itemset, as `@hui.measure` makes it."""

    trend: Trend | None
    utility_needed: Function | None
    values: tuple[float, float]
    money: bool
    partitioned: bool | None

    def all_code(self) -> tuple[Function, ...]:
        return *super().all_code(), *filter(None, [self.utility_needed])

    @property
    def works_on_parts(self) -> bool:
        """Whether an itemset's value is the same in any part of the data that has all its rows."""
        if self.partitioned is not None:
            return self.partitioned
        return self.prepare is None and self.fields_read() <= {"utility", "support"}


@dataclass(frozen=True, eq=False, kw_only=True)
class Structure(Component):
    """A way to hold and measure a node's transactions, as `@hui.structure` makes it."""

    table: type[Record]
    measured: frozenset[str]
    arranged: frozenset[str]
    provides: frozenset[str]
    narrow: bool
    prepare: Function | None

    def functions(self) -> tuple[Function, ...]:
        return tuple(getattr(self.table, step) for step in STEPS if hasattr(self.table, step))

    def all_code(self) -> tuple[Function, ...]:
        return *self.functions(), *filter(None, [self.prepare])


@dataclass(frozen=True, eq=False, kw_only=True)
class Search(Component):
    """A traversal of the itemsets, as `@hui.search` makes it."""

    function: Function
    provides: frozenset[str] = field(default_factory=frozenset)

    def all_code(self) -> tuple[Function, ...]:
        return (self.function,)


@dataclass(frozen=True, eq=False, kw_only=True)
class Threshold(Component):
    """A guess at the threshold of a top-K query, as `@hui.threshold` makes it."""

    function: Function

    def all_code(self) -> tuple[Function, ...]:
        return (self.function,)
