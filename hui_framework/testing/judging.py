"""Run one case, and compare its result with brute force or with a trusted algorithm."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from hui_framework.compose.asking import SHAPES, parse_query
from hui_framework.compose.config import DEFAULT_ALGORITHM, load_algorithm
from hui_framework.compose.registry import is_built_in
from hui_framework.data.database import Database
from hui_framework.data.mappings import read_mappings
from hui_framework.data.query import Query
from hui_framework.engine.answering import Answering, local_runs
from hui_framework.engine.program import Program
from hui_framework.errors import InputError, LimitError, PluginError
from hui_framework.io.result_layout import ResultLayout
from hui_framework.jit.kernels import CompileError, compiler
from hui_framework.runs.result import Result
from hui_framework.testing.cases import Case
from hui_framework.testing.counterexample import Fault
from hui_framework.testing.oracle import brute_force_query

TRUSTED = DEFAULT_ALGORITHM
PATIENCE = 0.09  # seconds for one run
_MOST_ITEMSETS = 20_000
_MOST_SUBSETS = 4000  # for brute force

Found = list[tuple[frozenset[str], tuple[Any, int]]]  # with their utilities and supports


@dataclass
class Outcome:
    fault: Fault | None = None
    is_judged: bool = True  # False if a run took too long, or the query did not apply
    pruned: dict[str, int] = field(default_factory=dict)
    found: int = 0
    expected: int = 0
    guess_share: float | None = None  # of the true threshold of a top-K query


@cache
def _trusted() -> Program:
    algorithm = load_algorithm(TRUSTED)
    own = tuple(choice for choice in algorithm.on_call if is_built_in(choice.component))
    return Program(replace(algorithm, on_call=own))


def answered(
    program: Program, data: Database, query: Query, patience: float
) -> tuple[Result, Answering]:
    """On one thread, with utilities in the smallest unit. Past its patience, a `LimitError`."""
    started = compiler.clock()

    def watch(_: object) -> None:
        if compiler.clock() - started > patience:
            raise LimitError

    answering = Answering(
        local_runs(program, data, query, 1), query, 1, _MOST_ITEMSETS, None, watch
    )
    layout = ResultLayout(data.labels, 0, measures=query.measures)
    return Result(answering.answer(), layout, {}), answering


def _mined(
    program: Program, data: Database, options: dict[str, Any], patience: float
) -> tuple[Found, Answering]:
    data = replace(data, places=0)
    query = parse_query(program.algorithm, **options)(data)
    result, answering = answered(program, data, query, patience)
    return [(frozenset(one.items), (one.utility, one.support)) for one in result], answering


def kth_utility(data: Database, top: int, query: dict[str, Any], patience: float) -> int | None:
    """The threshold at which a query has about `top` itemsets, if that is quick to tell."""
    limits = {key: value for key, value in query.items() if key not in (*SHAPES, "rank")}
    try:
        found = _mined(_trusted(), data, {**limits, "top": top}, patience)[0]
    except LimitError, InputError:
        return None
    return int(found[-1][1][0]) if found else 1


def is_small(case: Case) -> bool:
    return sum(2 ** min(len(row), 20) for row in case.transactions) <= _MOST_SUBSETS


def try_case(
    program: Program, case: Case, data: Database | None = None, patience: float = PATIENCE
) -> Outcome:
    """With `data`, the case's own transactions are not read."""
    # Ties at the top go by label, and brute force compares those as text.
    is_forced = data is None and is_small(case) and case.query.keys() <= {"top"}
    is_forced &= not case.query or not any(
        item.isdigit() for row in case.transactions for item in row
    )
    data = read_mappings(case.transactions, 1) if data is None else data
    options = {"min_utility": case.min_utility, **case.query}
    try:
        if is_forced:
            best = brute_force_query(case.transactions, **options)
            expected = {frozenset(items): (utility, support) for items, utility, support in best}
        else:
            expected = dict(_mined(_trusted(), data, options, patience)[0])
        listed, answering = _mined(program, data, options, 60 if is_forced else patience)
    except CompileError:
        raise
    except PluginError as error:
        return Outcome(Fault("error", message=error.message))
    except LimitError, InputError:
        if is_forced:
            raise
        return Outcome(is_judged=False)
    outcome = Outcome(None, True, answering.pruned, len(listed), len(expected))
    if "first_threshold" in answering.details and len(expected) == case.query.get("top"):
        least = min(utility for utility, _ in expected.values())
        outcome.guess_share = answering.details["first_threshold"] / least
    outcome.fault = _fault(listed, expected, bool(program.algorithm.lossy_rules()))
    return outcome


def _fault(
    listed: Found, expected: dict[frozenset[str], tuple[Any, int]], is_lossy: bool
) -> Fault | None:
    found = dict(listed)
    wrong = [items for items in found if found[items] != expected.get(items)]
    lost = set() if is_lossy else expected.keys() - found.keys()
    # Under --top or a shape, one that is lost makes room for others, which are not the cause.
    if lost and not any(items in expected for items in wrong):
        return Fault("lost", min(lost, key=lambda items: (len(items), sorted(items))))
    if wrong:
        return Fault("wrong", worst := min(wrong, key=sorted), reported=found[worst])
    if len(found) < len(listed):
        return Fault("repeated", Counter(items for items, _ in listed).most_common(1)[0][0])
    return None
