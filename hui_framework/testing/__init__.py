"""Check plugins against brute force, and trace their searches."""

from collections.abc import Callable, Iterable
from typing import Any

lazy import pytest

from hui_framework.compose.asking import QUERY_OPTIONS, measures_among, parse_query
from hui_framework.compose.config import (
    DEFAULT_ALGORITHM,
    AlgorithmSource,
    Settings,
    load_algorithm,
    require_exact,
)
from hui_framework.compose.registry import PluginSource
from hui_framework.data.query import Amount
from hui_framework.engine.program import Program
from hui_framework.runs.reading import Data, read
from hui_framework.support.arguments import as_list
from hui_framework.testing.checking import DEFAULT_CASES, check, check_subject
from hui_framework.testing.compositions import Subject, Target, subjects_of
from hui_framework.testing.trace_views import SearchTree
from hui_framework.testing.tracing import record_search

__all__ = ["check", "plugin_tests", "trace"]


def trace(
    data: Data,
    *,
    min_utility: Amount | None = None,
    algorithm: AlgorithmSource = DEFAULT_ALGORITHM,
    plugins: PluginSource | Iterable[PluginSource] = (),
    set: Settings = (),
    **options: Any,
) -> SearchTree:
    """Record the search of small data: each candidate, its measures and the rule that cut it.

    Args:
        data: Paths, a data frame, a `Database`, or a list of `{item: utility}` dicts.
        min_utility: The least utility to report, as a number or as a share such as "2%".
        algorithm: An algorithm's name, a YAML file, or a dict with the keys of one.
        plugins: Python files, modules or decorated objects that hold further components.
        set: Changes to the algorithm, as a dict or as "KEY=VALUE" texts.
        **options: The rest of the query, as `hui.mine` takes it, and the options of `hui.read`.
    """
    asked = {key: options.pop(key) for key in QUERY_OPTIONS if key in options}
    chosen = load_algorithm(algorithm, [*as_list(plugins), *measures_among(asked)], set)
    query_for = parse_query(chosen, min_utility=min_utility, **asked)
    database = read(data, **options)
    require_exact(chosen, database)
    return SearchTree(record_search(Program(chosen), database, query_for(database)))


def plugin_tests(*targets: Target, cases: int = DEFAULT_CASES) -> Callable[[Subject], None]:
    """Make the checks into pytest cases: `test_rules = plugin_tests(my_module)`.

    A rule that never fires is skipped, with that as the reason.

    Args:
        *targets: What to check, as `hui.check` takes it.
        cases: How many random databases to try for each component.
    """
    subjects = [subject for target in targets for subject in subjects_of(target, (), ())]

    @pytest.mark.parametrize("subject", subjects, ids=lambda subject: subject.title)
    def test(subject: Subject) -> None:
        verdict = check_subject(subject, cases, seed=0)
        if not verdict.passed:
            pytest.fail(str(verdict), pytrace=False)
        if verdict.untested:
            pytest.skip(str(verdict))

    return test
