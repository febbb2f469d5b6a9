"""From the options of a query to a `Query`, checked against the algorithm and then the data."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from math import ceil, floor
from typing import Any

from hui_framework.compose.algorithm import Algorithm
from hui_framework.compose.components import Measure, Rule
from hui_framework.data.database import Catalog
from hui_framework.data.lookup import as_labels, item_groups, items_named
from hui_framework.data.query import DEFAULT_TOP, Amount, AskedMeasure, Level, Query
from hui_framework.errors import InputError, count_of
from hui_framework.support.arguments import UNLIMITED, as_flag, as_list, whole_number

type Limits = Mapping[Any, Any] | Iterable[str] | None  # {"bond": 0.3}, or "bond=0.3"

SHAPES = ("closed", "maximal", "minimal", "generators", "skyline")
QUERY_OPTIONS = (
    *("min_utility", "top", "min_support", "min_length", "max_length", "include", "exclude"),
    *("include_any", "at_least", "at_most", "rank", "show", *SHAPES),
)
_LARGEST = 2**63 - 1
_MOST_GROUPS = 62  # they are bits of a word


def measures_among(options: Mapping[str, Any]) -> list[Rule]:
    """The decorated objects that stand for a measure's name, and the rules written beside them."""
    given = (options.get(key) for key in ("at_least", "at_most", "rank", "show"))
    named = (
        one for some in given for one in (some if isinstance(some, Mapping) else as_list(some))
    )
    measures = [one for one in named if isinstance(one, Measure)]
    return measures + [
        rule
        for measure in measures
        for rule in list(measure.py_func.__globals__.values())
        if isinstance(rule, Rule) and rule.of == measure.name
    ]


def parse_query(
    algorithm: Algorithm,
    *,
    min_utility: Amount | None = None,
    top: int | None = None,
    min_support: Amount | None = None,
    min_length: int | None = None,
    max_length: int | None = None,
    include: Any = (),
    exclude: Any = (),
    include_any: Any = (),
    at_least: Limits = None,
    at_most: Limits = None,
    rank: Any = None,
    show: Any = (),
    **shapes: Any,
) -> Callable[[Catalog], Query]:
    """Check the options as far as that needs no data. The function returned does the rest."""
    utility = None if min_utility is None else Level.parse(min_utility, "--min-utility")
    support = Level.parse(1 if min_support is None else min_support, "--min-support")
    if not support.is_percent and support.value.denominator > 1:
        raise InputError(
            "--min-support takes a number of transactions, or a share such as 2%, "
            f"not {min_support}."
        )
    shapes = {name: as_flag(given, f"--{name}") for name, given in shapes.items()}
    measures, ranked_by = _asked_measures(algorithm, at_least, at_most, rank, show)
    is_open = min_utility is None and not at_least and not shapes.get("skyline")
    top = DEFAULT_TOP if top is None and is_open else top
    unbound = Query(
        top=None if top is None else whole_number(top, "--top"),
        min_length=1 if min_length is None else whole_number(min_length, "--min-length"),
        max_length=UNLIMITED if max_length is None else whole_number(max_length, "--max-length"),
        rank=None if ranked_by == "utility" else ranked_by,
        **shapes,
    )
    included, excluded = as_labels(include), as_labels(exclude)
    if unbound.min_length > unbound.max_length:
        raise InputError(f"--min-length {min_length} is above --max-length {max_length}.")
    if len(included) > unbound.max_length:
        count = count_of(len(included), "item")
        raise InputError(f"--include names {count}, but --max-length is {max_length}.")
    if len(chosen := [name for name in SHAPES if shapes.get(name)]) > 1:
        raise InputError(f"Give --{chosen[0]} or --{chosen[1]}, not both.")

    def for_data(database: Catalog) -> Query:
        groups = item_groups(database, included, "--include")
        groups += filter(None, [items_named(database, as_labels(include_any), "--include-any")])
        if len(groups := list(dict.fromkeys(groups))) > _MOST_GROUPS + sum(
            len(one) == 1 for one in groups
        ):
            raise InputError(f"--include takes at most {_MOST_GROUPS} names of several items.")
        required = tuple(group[0] for group in groups if len(group) == 1)
        banned = items_named(database, excluded, "--exclude")
        if both := set(required) & set(banned):
            name = database.labels[min(both)]
            raise InputError(f"The item {name!r} is given to both --include and --exclude.")
        query = replace(
            unbound,
            threshold=utility.threshold(database) if utility else 1,
            min_support=support.least(len(database)),
            include=required,
            include_any=tuple(group for group in groups if len(group) > 1),
            is_cross_level=database.parents is not None,
            exclude=banned,
            measures=tuple(_scaled(measure, database.places) for measure in measures),
        )
        query = _with_own_limits(query, database)
        query = replace(
            query, is_lenient=query.threshold <= max(database.gains // len(database), 1)
        )
        return replace(query, is_filtered=bool(algorithm.result_filters(query)))

    return for_data


def _asked_measures(
    algorithm: Algorithm, at_least: Limits, at_most: Limits, rank: Any, show: Any
) -> tuple[list[AskedMeasure], str | None]:
    asked: dict[str, AskedMeasure] = {}

    def ask(given: Any, option: str) -> Measure:
        measure = algorithm.measure(getattr(given, "name", given), option).component
        asked.setdefault(measure.name, AskedMeasure(measure.name, measure.money))
        return measure

    if len(ranks := [ask(given, "--rank").name for given in as_list(rank)]) > 1:
        raise InputError("--rank is given twice, and takes only one measure.")
    for limits, option, side, stricter in (
        (at_least, "--at-least", "least", max),
        (at_most, "--at-most", "most", min),
    ):
        for name, given in limit_pairs(limits, option):
            measure = ask(name, option)
            value, before = _value(given, measure, option), asked[measure.name]
            earlier = getattr(before, side)
            limit: dict[str, Any] = {side: value if earlier is None else stricter(value, earlier)}
            asked[measure.name] = replace(before, **limit)
    for given in as_list(show):
        ask(given, "--show")
    for one in asked.values():
        if one.least is not None and one.most is not None and one.least > one.most:
            raise InputError(f"The limit of --at-least on {one.name} is above that of --at-most.")
    return list(asked.values()), ranks[0] if ranks else None


def limit_pairs(limits: Limits, option: str) -> Iterator[tuple[Any, Any]]:
    if isinstance(limits, Mapping):
        yield from limits.items()
        return
    for text in as_list(limits):
        name, equals, value = str(text).partition("=")
        if not equals:
            raise InputError(
                f"{option} takes a measure and a value, such as bond=0.3, not {text!r}."
            )
        yield name.strip(), value


def _value(given: Any, measure: Measure, option: str) -> Fraction:
    low, high = measure.values
    text = str(given).strip()
    is_share = text.endswith("%") and high == 1
    try:
        if len(text) > 40 or len(text.lower().partition("e")[2]) > 3:
            raise ValueError
        value = Fraction(text.removesuffix("%") if is_share else text) / (100 if is_share else 1)
    except ValueError, ZeroDivisionError:
        raise InputError(f"{option} takes a number for {measure.name}, not {text!r}.") from None
    if isinstance(given, float) and float(simple := value.limit_denominator(10**6)) == given:
        value = simple  # 1 / 3 stands for a third
    if not low <= value <= high:
        span = f"is at least {low:g}" if high == float("inf") else f"lies from {low:g} to {high:g}"
        span = f"is at most {high:g}" if low == float("-inf") else span
        raise InputError(f"{option} cannot take {text} for {measure.name}, which {span}.")
    return value


def _scaled(measure: AskedMeasure, places: int) -> AskedMeasure:
    unit = 10**places if measure.is_money else 1
    least, most = (None if one is None else one * unit for one in (measure.least, measure.most))
    if any(one and max(abs(one.numerator), one.denominator) > _LARGEST for one in (least, most)):
        raise InputError(f"The limit on {measure.name} has more digits than 64 bits hold.")
    return replace(measure, least=least, most=most)


def _with_own_limits(query: Query, database: Catalog) -> Query:
    """The search keeps to limits on utility, support and length by itself, and faster."""
    measures = []
    for one in query.measures:
        if one.least is not None and one.name in ("utility", "support", "length"):
            field = {"utility": "threshold"}.get(one.name, f"min_{one.name}")
            most = database.gains + 1 if one.name == "utility" else UNLIMITED
            limit: dict[str, Any] = {field: max(getattr(query, field), min(ceil(one.least), most))}
            query, one = replace(query, **limit), replace(one, least=None)
        if one.most is not None and one.name == "length":
            query = replace(query, max_length=min(query.max_length, floor(one.most)))
            one = replace(one, most=None)
        if one.name != "utility" or one.is_limited:
            measures.append(one)
    return replace(query, measures=tuple(measures))
