"""The decorators that make components, and check what they are given."""

import inspect
import math
import re
import typing
from collections.abc import Callable, Iterable
from typing import Any

from hui_framework.compose.components import (
    STEPS,
    Function,
    Measure,
    Moment,
    Parameter,
    Rule,
    Scope,
    Search,
    Signs,
    Structure,
    Threshold,
    Trend,
)
from hui_framework.compose.fields import (
    FIELDS,
)
from hui_framework.data.query import Query
from hui_framework.errors import InputError, suggest
from hui_framework.jit import Record
from hui_framework.jit.layouts import fields_of
from hui_framework.jit.reach import signature_of

_TYPES: dict[object, type] = {
    key: kind for kind in (bool, int, float, str) for key in (kind, kind.__name__)
}


def bound(
    name: str | None = None,
    *,
    scope: Scope,
    of: str | Rule | None = None,
    signs: Signs = "non-negative",
    prepare: Function | None = None,
    state: Function | None = None,
    note: Function | None = None,
    note_size: int | str = 1,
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
        state: Like `prepare`, but called once for each thread, and its arrays can be written.
            They become the next argument.
        note: A function of the node that fills in `node.notes`, for the node's children to read.
            It may take the decorated function's further arguments too.
        note_size: How many whole numbers the notes hold, or the parameter that says so.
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
    essential: bool = True,
    signs: Signs = "non-negative",
    prepare: Function | None = None,
    state: Function | None = None,
    note: Function | None = None,
    note_size: int | str = 1,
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
        essential: With `when`: False if the result is the same without it, so it can be taken out.
        signs: "any" if it is exact with losses. Otherwise data with losses is refused.
        prepare: A Python function that takes the database, and returns a table. The table
            becomes the decorated function's second argument.
        state: Like `prepare`, but called once for each thread, and its arrays can be written.
            They become the next argument.
        note: A function of the node that fills in `node.notes`, for the node's children to read.
            It may take the decorated function's further arguments too.
        note_size: How many whole numbers the notes hold, or the parameter that says so.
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
    prepare: Function | None = None,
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
        prepare: A Python function that takes the database, and returns a dict of values for some
            of the record's fields. Every frame's record gets them.
        narrow: Whether to compile it with 32-bit utilities too, for data where those are exact.
        checked: Whether indexes and divisions are checked. Without that, a mistake can crash.
    """
    _require_name(name, "structure")

    def make(table: type[Record]) -> Structure:
        origin = _origin(next(filter(inspect.isfunction, vars(table).values()), table))
        early, late = frozenset(measured), frozenset(arranged)
        for measure in sorted(early | late):
            _require_choice(origin, "measure", measure, FIELDS)
        _require_choice(origin, "signs", signs, typing.get_args(Signs.__value__))
        missing = [step for step in ("load", "project", "measure") if not hasattr(table, step)]
        if missing or not issubclass(table, Record):
            raise InputError(f"{origin}: a structure is a Record with load, project and measure.")
        methods = [key for key, value in vars(table).items() if inspect.isfunction(value)]
        for method in methods:
            if method not in STEPS and not method.startswith("__"):
                raise InputError(
                    f"{origin}: '{method}' is no step of a structure. {suggest(method, STEPS)} "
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
            prepare=prepare,
        )

    return make


def search(
    name: str | None = None, *, provides: Iterable[str] = (), lossy: bool = False
) -> Callable[[Function], Search]:
    """Make `function(run, ...)` a traversal. It runs in Python and drives kernels of its own.

    Args:
        name: What YAML calls it. By default it is the function's name, with `-` for `_`.
        provides: What it can do, such as "shortcuts". docs/hooks.md lists the choices.
        lossy: Whether it may miss results. Every output is then marked approximate.
    """
    _require_name(name, "search")

    def make(function: Function) -> Search:
        return Search(
            **_describe("search", name, function, _origin(function)),
            parameters=_parameters(function, skip=1),
            function=function,
            provides=frozenset(provides),
            lossy=lossy,
        )

    return make


def threshold(name: str | None = None) -> Callable[[Function], Threshold]:
    """Make `function(guessing, ...) -> number` a guess at the K-th best utility of a top-K query.

    It runs in Python before the search, which starts from the highest guess. A guess that is too
    high costs another run, and never a result.

    Args:
        name: What YAML calls it. By default it is the function's name, with `-` for `_`.
    """
    _require_name(name, "threshold")

    def make(function: Function) -> Threshold:
        return Threshold(
            **_describe("threshold", name, function, _origin(function)),
            parameters=_parameters(function, skip=1),
            function=function,
        )

    return make


def _rule_maker(kind: str, name: str | None, **options: Any) -> Callable[[Function], Rule]:
    _require_name(name, kind)
    options |= {key: frozenset(options.get(key, ())) for key in ("needs", "reads")}
    if (of := getattr(options.get("of"), "name", options.get("of"))) is not None:
        options["of"] = None if of == "utility" else of

    def make(decorated: Function) -> Rule:
        function = getattr(decorated, "py_func", decorated)
        origin = _origin(function)
        for option, choices in (("scope", Scope), ("moment", Moment), ("signs", Signs)):
            if option in options:
                _require_choice(origin, option, options[option], typing.get_args(choices.__value__))
        if kind == "measure" and (name or function.__name__) in ("items", "approximate"):
            raise InputError(f"{origin}: a result has a column of that name. Choose another.")
        if options.get("trend") is not None:
            _require_choice(origin, "trend", options["trend"], typing.get_args(Trend.__value__))
        makers = {key: options[key] for key in ("prepare", "state") if options.get(key)}
        leading = 1 + len(makers)
        if function.__code__.co_argcount < leading:
            takes = " and ".join(["the node", *(f"what {key} returns" for key in makers)])
            raise InputError(f"{origin}: {function.__name__} must take {takes}.")
        parameters = _parameters(function, skip=leading)
        if any(parameter.type is str for parameter in parameters.values()):
            raise InputError(f"{origin}: text cannot reach compiled code. Take it in prepare.")
        for maker in makers.values():
            parameters = _parameters(maker, 1, ("threshold", "query", "goal")) | parameters
        if options.get("note"):
            _require_notes(origin, function, options, parameters)
        if kind == "order":
            parameters |= dict.fromkeys(("negatives_last", "dynamic"), Parameter(bool, False))
        return (Measure if kind == "measure" else Rule)(
            **_describe(kind, name, function, origin),
            **options,
            parameters=parameters,
            py_func=function,
        )

    return make


def _require_notes(
    origin: str, function: Function, options: dict[str, Any], parameters: dict[str, Parameter]
) -> None:
    size, names = options["note_size"], list(signature_of(function).parameters)
    if options.get("moment", "candidate") != "candidate":
        raise InputError(f"{origin}: only a rule that takes a node can have notes.")
    if not 1 <= options["note"].__code__.co_argcount <= len(names):
        raise InputError(f"{origin}: note must take the first of these: {', '.join(names)}.")
    if isinstance(size, str):
        whole = tuple(key for key, one in parameters.items() if one.type is int)
        _require_choice(origin, "note_size", size, whole)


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
    for item in list(signature_of(function).parameters.values())[skip:]:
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
