"""The six kinds of component, and the decorators that make them."""

from __future__ import annotations

import inspect
import math
import re
import typing
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from hui_framework.compose.fields import (
    FIELDS,
    MEASURE_FIELDS,
    NODE_FIELDS,
    ORDER_DEPENDENT,
    attributes_read,
)
from hui_framework.data.query import Query
from hui_framework.errors import InputError, suggest
from hui_framework.jit import Record
from hui_framework.jit.layouts import fields_of

Function: TypeAlias = Callable[..., Any]
Value: TypeAlias = bool | int | float | str
Signs: TypeAlias = Literal["non-negative", "any"]
Scope: TypeAlias = Literal["subtree", "item", "itemset"]
Moment: TypeAlias = Literal["candidate", "frame", "remeasure", "shortcut", "beside", "result"]
Trend: TypeAlias = Literal["falls", "rises"]

_STEPS = ("load", "project", "measure", "arrange", "rows")
_TYPES: dict[object, type] = {
    key: kind for kind in (bool, int, float, str) for key in (kind, kind.__name__)
}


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

    def functions(self) -> tuple[Function, ...]:
        """Those that are compiled."""
        return ()

    def all_code(self) -> tuple[Function, ...]:
        """Those that run in Python too."""
        return self.functions()

    def __str__(self) -> str:
        return f"the {'pruning rule' if self.kind == 'pruning' else self.kind} '{self.name}'"


@dataclass(frozen=True, eq=False, kw_only=True)
class Rule(Component):
    """A bound, a pruning rule or an order."""

    py_func: Function
    scope: Scope = "item"
    moment: Moment = "candidate"
    prepare: Function | None = None
    needs: frozenset[str] = frozenset()
    lossy: bool = False
    monotone: bool = False
    where_measured: bool = False
    reads: frozenset[str] = frozenset()
    when: Callable[[Query], bool] | None = None
    of: str | None = None  # the measure that it speaks of, if that is not the utility

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.py_func(*arguments, **keywords)

    @property
    def is_compiled(self) -> bool:
        return self.moment not in ("beside", "result")

    def functions(self) -> tuple[Function, ...]:
        return (self.py_func,)

    def all_code(self) -> tuple[Function, ...]:
        return (self.py_func, self.prepare) if self.prepare else (self.py_func,)

    def own_parameters(self) -> list[str]:
        return list(inspect.signature(self.py_func).parameters)[2 if self.prepare else 1 :]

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
        return frozenset(names & readable) | self.reads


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

    def functions(self) -> tuple[Function, ...]:
        return tuple(getattr(self.table, step) for step in _STEPS if hasattr(self.table, step))


@dataclass(frozen=True, eq=False, kw_only=True)
class Search(Component):
    """A traversal of the itemsets, as `@hui.search` makes it."""

    function: Function
    provides: frozenset[str] = field(default_factory=frozenset)

    def all_code(self) -> tuple[Function, ...]:
        return (self.function,)


def bound(
    name: str | None = None,
    *,
    scope: Scope,
    of: str | Rule | None = None,
    signs: Signs = "non-negative",
    prepare: Function | None = None,
    needs: Iterable[str] = (),
    lossy: bool = False,
    monotone: bool = False,
    where_measured: bool = False,
    checked: bool = True,
) -> Callable[[Function], Rule]:
    """Make `function(node, ...) -> number` an upper bound on the utilities in its scope.

    The node is pruned when the bound is below the threshold.

    Args:
        name: What YAML calls it. By default it is the function's name, with `-` for `_`.
        scope: The itemsets that it speaks for: the node's extensions by later items ("subtree"),
            all under its prefix that hold its item ("item"), or the node alone ("itemset").
        of: The measure that it is about, in place of the utility. It then joins every algorithm
            whenever a query wants high values of that measure.
        signs: "any" if it is exact with losses. Otherwise data with losses is refused.
        prepare: A Python function that takes the database, and returns a table. The table
            becomes the decorated function's second argument.
        needs: The features that the structure must provide.
        lossy: Whether it drops results on purpose. Every output is then marked approximate.
        monotone: Whether what it prunes has no wanted superset at all.
        where_measured: Whether to skip it, not refuse it, where its fields are unknown.
        checked: Whether indexes and divisions are checked. Without that, a mistake can crash.
    """
    return _rule_maker("bound", **locals())


def pruning(
    name: str | None = None,
    *,
    scope: Scope | None = None,
    of: str | Rule | None = None,
    moment: Moment = "candidate",
    reads: Iterable[str] = (),
    when: Callable[[Query], bool] | None = None,
    signs: Signs = "non-negative",
    prepare: Function | None = None,
    needs: Iterable[str] = (),
    lossy: bool = False,
    monotone: bool = False,
    where_measured: bool = False,
    checked: bool = True,
) -> Callable[[Function], Rule]:
    """Make `function(node, ...) -> bool` a rule that prunes its scope when it returns True.

    Args:
        name: What YAML calls it. By default it is the function's name, with `-` for `_`.
        scope: The itemsets that it speaks for: the node's extensions by later items ("subtree"),
            all under its prefix that hold its item ("item"), or the node alone ("itemset").
        of: The measure that it is about, in place of the utility. It then joins every algorithm
            whenever a query wants high values of that measure.
        moment: When it is called. At any moment but "candidate" it takes a frame, not a node.
        reads: Fields that it reads but does not name, such as "rows".
        when: A function of the query. The rule then joins every algorithm when that is true.
        signs: "any" if it is exact with losses. Otherwise data with losses is refused.
        prepare: A Python function that takes the database, and returns a table. The table
            becomes the decorated function's second argument.
        needs: The features that the structure must provide.
        lossy: Whether it drops results on purpose. Every output is then marked approximate.
        monotone: Whether what it prunes has no wanted superset at all.
        where_measured: Whether to skip it, not refuse it, where its fields are unknown.
        checked: Whether indexes and divisions are checked. Without that, a mistake can crash.
    """
    if moment in ("remeasure", "shortcut", "beside", "result"):
        scope = "subtree"
    return _rule_maker("pruning", **locals())


def measure(
    name: str | None = None,
    *,
    trend: Trend | None = None,
    utility_needed: Function | None = None,
    values: tuple[float, float] = (-math.inf, math.inf),
    money: bool = False,
    signs: Signs = "any",
    prepare: Function | None = None,
    partitioned: bool | None = None,
    when: Callable[[Query], bool] | None = None,
    checked: bool = True,
) -> Callable[[Function], Rule]:
    """Make `function(node, ...)` a measure, which a query can limit, rank by and show.

    The function returns a number, or a pair of whole numbers that stands for their exact ratio.

    Args:
        name: What a query calls it. By default it is the function's name, with `-` for `_`.
        trend: "falls" if adding an item never raises it, or "rises" if that never lowers it.
        utility_needed: A Python function that takes a value, an array of lengths and any prepared
            table. It returns the least utility with which itemsets that long reach that value.
        values: The lowest and the highest value that it can have.
        money: Whether it is in units of utility, and so is scaled like one.
        signs: "non-negative" if `trend` and `utility_needed` hold only without losses.
        prepare: A Python function that takes the database, and returns a table. The table
            becomes the decorated function's second argument.
        partitioned: Whether it can be computed from the itemset's own transactions alone, with
            the other items taken out. By default, that is so if it needs no table and reads
            only the items, the utility and the support.
        when: A function of the query. Whenever that is true, only the itemsets for which the
            measure is true are reported, and no query can name it.
        checked: Whether indexes and divisions are checked. Without that, a mistake can crash.
    """
    return _rule_maker("measure", **locals())


def order(
    name: str | None = None, *, prepare: Function | None = None, checked: bool = True
) -> Callable[[Function], Rule]:
    """Make `function(node, ...) -> number` the key by which items are taken, lowest first.

    Args:
        name: What YAML calls it. By default it is the function's name, with `-` for `_`.
        prepare: A Python function that takes the database, and returns a table. The table
            becomes the decorated function's second argument.
        checked: Whether indexes and divisions are checked. Without that, a mistake can crash.
    """
    return _rule_maker("order", **locals())


def structure(
    name: str | None = None,
    *,
    measured: Iterable[str],
    arranged: Iterable[str] = (),
    provides: Iterable[str] = (),
    signs: Signs = "non-negative",
    narrow: bool = False,
    checked: bool = True,
) -> Callable[[type[Record]], Structure]:
    """Make a `Record` class a data structure. docs/structures.md describes its methods.

    Args:
        name: What YAML calls it. By default it is the class's name, in lower case with hyphens.
        measured: The fields of a node that its `measure` method fills in.
        arranged: The fields that its `arrange` method fills in.
        provides: The features that it offers to rules and searches, such as "remeasure".
        signs: "any" if it is exact with losses. Otherwise data with losses is refused.
        narrow: Whether to compile it with 32-bit utilities too, for data where those are exact.
        checked: Whether indexes and divisions are checked. Without that, a mistake can crash.
    """
    _require_name(name, "structure")

    def make(table: type[Record]) -> Structure:
        origin = _origin(next(filter(inspect.isfunction, vars(table).values()), table))
        early, late = frozenset(measured), frozenset(arranged)
        for measure in sorted(early | late):
            _require_choice(origin, "measure", measure, FIELDS)
        _require_choice(origin, "signs", signs, typing.get_args(Signs))
        missing = [step for step in ("load", "project", "measure") if not hasattr(table, step)]
        if missing or not issubclass(table, Record):
            raise InputError(f"{origin}: a structure is a Record with load, project and measure.")
        methods = [key for key, value in vars(table).items() if inspect.isfunction(value)]
        for method in methods:
            if method not in _STEPS and not method.startswith("__"):
                raise InputError(
                    f"{origin}: '{method}' is no step of a structure. {suggest(method, _STEPS)} "
                    "Put shared code in a plain function."
                )
        if late and not hasattr(table, "arrange"):
            raise InputError(
                f"{origin}: 'arranged' names measures, but there is no arrange method."
            )
        if "support" not in early or "utility" not in early | late:
            raise InputError(f"{origin}: a structure must measure 'support' and 'utility'.")
        # A worker that is sent the class has no module in which to look their names up.
        table.__annotations__ = typing.get_type_hints(table, include_extras=True)
        defaults = {key: vars(table)[key] for key in fields_of(table) if key in vars(table)}
        for key in defaults:
            delattr(table, key)  # it would hide the field
        return Structure(
            **_describe("structure", name, table, origin),
            parameters={key: Parameter(type(value), value) for key, value in defaults.items()},
            signs=signs,
            checked=checked,
            table=table,
            measured=early,
            arranged=late,
            provides=frozenset(provides),
            narrow=narrow,
        )

    return make


def search(
    name: str | None = None, *, provides: Iterable[str] = ()
) -> Callable[[Function], Search]:
    """Make `function(run, ...)` a traversal. It runs in Python and drives kernels of its own.

    Args:
        name: What YAML calls it. By default it is the function's name, with `-` for `_`.
        provides: What it can do, such as "shortcuts". docs/hooks.md lists the choices.
    """
    _require_name(name, "search")

    def make(function: Function) -> Search:
        return Search(
            **_describe("search", name, function, _origin(function)),
            parameters=_parameters(function, skip=1),
            function=function,
            provides=frozenset(provides),
        )

    return make


def _rule_maker(kind: str, name: str | None, **options: Any) -> Callable[[Function], Rule]:
    _require_name(name, kind)
    options |= {key: frozenset(options.get(key, ())) for key in ("needs", "reads")}
    if (of := getattr(options.get("of"), "name", options.get("of"))) is not None:
        options["of"] = None if of == "utility" else of

    def make(decorated: Function) -> Rule:
        function = getattr(decorated, "py_func", decorated)
        origin, prepare = _origin(function), options["prepare"]
        for option, choices in (("scope", Scope), ("moment", Moment), ("signs", Signs)):
            if option in options:
                _require_choice(origin, option, options[option], typing.get_args(choices))
        if kind == "measure" and (name or function.__name__) in ("items", "approximate"):
            raise InputError(f"{origin}: a result has a column of that name. Choose another.")
        if options.get("trend") is not None:
            _require_choice(origin, "trend", options["trend"], typing.get_args(Trend))
        leading = 2 if prepare else 1
        if function.__code__.co_argcount < leading:
            takes = "the node and what prepare returns" if prepare else "the node"
            raise InputError(f"{origin}: {function.__name__} must take {takes}.")
        parameters = _parameters(function, skip=leading)
        if any(parameter.type is str for parameter in parameters.values()):
            raise InputError(f"{origin}: text cannot reach compiled code. Take it in prepare.")
        if prepare:
            parameters = (
                _parameters(prepare, skip=1, reserved=("threshold", "query", "goal")) | parameters
            )
        if kind == "order":
            parameters |= dict.fromkeys(("negatives_last", "dynamic"), Parameter(bool, False))
        return (Measure if kind == "measure" else Rule)(
            **_describe(kind, name, function, origin),
            **options,
            parameters=parameters,
            py_func=function,
        )

    return make


def _origin(definition: Any) -> str:
    code = getattr(definition, "__code__", None)
    return f"{code.co_filename}, line {code.co_firstlineno}" if code else definition.__module__


def _describe(kind: str, name: str | None, definition: Any, origin: str) -> dict[str, Any]:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", definition.__name__)
    summary = inspect.cleandoc(definition.__doc__ or "").partition("\n\n")[0].replace("\n", " ")
    name = name or words.strip("_").lower().replace("_", "-")
    return {"kind": kind, "name": name, "summary": summary, "origin": origin}


def _require_name(name: object, kind: str) -> None:
    if callable(name):
        raise InputError(f"{_origin(name)}: write @hui.{kind}(...), with parentheses.")
    if name is not None and not (isinstance(name, str) and re.fullmatch(r"\w[\w-]*", name)):
        raise InputError(f"{name!r} cannot name a {kind}: use letters, digits, '_' and '-'.")


def _require_choice(origin: str, what: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{origin}: {what} cannot be {value!r}. {suggest(value, choices)}")


def _parameters(
    function: Function, skip: int, reserved: tuple[str, ...] = ()
) -> dict[str, Parameter]:
    parameters = {}
    for item in list(inspect.signature(function).parameters.values())[skip:]:
        if item.name in reserved:
            continue
        default = None if item.default is item.empty else item.default
        kind = _TYPES.get(type(default) if item.annotation is item.empty else item.annotation)
        if kind is None or item.kind is not item.POSITIONAL_OR_KEYWORD or item.name == "name":
            raise InputError(
                f"{_origin(function)}: '{item.name}' cannot be a YAML parameter. Give it a default "
                "or the type int, float or bool; it cannot be keyword-only or be called 'name'. "
                "A table comes from the decorator's prepare=."
            )
        parameters[item.name] = Parameter(kind, None if default is None else kind(default))
    return parameters
