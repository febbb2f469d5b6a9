"""`hui.check`: run a plugin against brute force, and shrink any failure."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from hui_framework.compose.config import Settings
from hui_framework.compose.registry import PluginSource
from hui_framework.data.mappings import read_mappings
from hui_framework.data.query import Query
from hui_framework.engine.answering import Answering, local_runs
from hui_framework.engine.program import Program
from hui_framework.errors import PluginError, count_of
from hui_framework.io.result_layout import ResultLayout
from hui_framework.jit.kernels import CompileError
from hui_framework.runs.result import Result
from hui_framework.testing.cases import Case, random_case
from hui_framework.testing.compositions import Subject, Target, subjects_of
from hui_framework.testing.counterexample import Fault, describe
from hui_framework.testing.measure_faults import describe_measure, try_measure
from hui_framework.testing.oracle import brute_force
from hui_framework.testing.shrinking import shrink

DEFAULT_CASES = 2000
_SMALL_ENOUGH = 3  # transactions; with more, a few other failures are shrunk too
_MOST_SHRUNK = 4


@dataclass
class Verdict:
    """What a check found about one plugin or algorithm. It prints as a report."""

    subject: str
    compositions: int = 0
    cases: int = 0
    with_losses: bool = False
    fired: Counter[str] = field(default_factory=Counter)
    untested: list[str] = field(default_factory=list)  # rules that never fired
    recall: float | None = None  # of a lossy rule
    counterexample: Case | None = None
    failure: str = ""

    @property
    def passed(self) -> bool:
        return not self.failure

    def __str__(self) -> str:
        if self.failure:
            return f"FAILED: {self.subject} {self.failure}"
        signs = "zeros, ties and losses" if self.with_losses else "zeros and ties, but no losses"
        extent = (
            f"{count_of(self.cases, 'database')} with {signs}, in "
            f"{count_of(self.compositions, 'composition')}"
        )
        if self.untested:
            return f"UNTESTED: {self.subject} never fired on {extent}. So nothing was tested."
        if self.recall is not None:
            return (
                f"LOSSY, as declared: {self.subject} found {self.recall:.1%} of the itemsets, and "
                f"no wrong one, on {extent}."
            )
        fired = f" It fired {count_of(sum(self.fired.values()), 'time')}." * bool(self.fired)
        return f"PASSED: {self.subject} matched brute force on {extent}.{fired}"

    __repr__ = __str__


def check(
    target: Target,
    *,
    plugins: Iterable[PluginSource] = (),
    set: Settings = (),
    cases: int = DEFAULT_CASES,
    seed: int = 0,
) -> list[Verdict]:
    """Test a plugin or an algorithm against brute force. Returns a verdict for each component.

    Args:
        target: A component or its name, a module, a `.py` file, or an algorithm.
        plugins: Further files, modules or objects that the target needs.
        set: Values for its parameters, as a dict or as "NAME.PARAMETER=VALUE" texts.
        cases: How many random databases to try for each component.
        seed: Another number gives other databases.
    """
    verdicts: list[Verdict] = []
    for subject in subjects_of(target, tuple(plugins), set):
        is_whole = "as written" in subject.groups
        if not is_whole or all(verdict.passed for verdict in verdicts):
            verdicts.append(check_subject(subject, cases, seed))
    return verdicts


def check_subject(subject: Subject, cases: int, seed: int) -> Verdict:
    verdict, found, expected = Verdict(subject.title), 0, 0
    faults: list[tuple[Program, Case, Fault]] = []
    first = None

    def attempt(
        program: Program, case: Case
    ) -> tuple[Fault | None, dict[str, int], tuple[int, int]]:
        if subject.measure:
            return *try_measure(program, subject.measure, case), (0, 0)
        return _try(program, case)

    for name, algorithms in subject.groups.items():
        programs = [first := Program(algorithm, linked_as=first) for algorithm in algorithms]
        count = max(len(programs), -(-cases // len(subject.groups)))
        verdict.compositions += len(programs)
        for index in range(count):
            program = programs[index % len(programs)]
            losses = not program.algorithm.unfit_for_losses() and index % 5 in (1, 3, 4)
            # Small ones first: they fail as readily, and shrink further.
            rows, items = (4, 5) if index < count // 3 else (12, 8)
            case = random_case(zlib.crc32(f"{seed} {name} {index}".encode()), losses, items, rows)
            if index >= count // 3 and index % 7 == 0:  # past 32 bits
                case = case.scaled(2**33 + 1)
            fault, pruned, counts = attempt(program, case)
            verdict.cases, verdict.with_losses = verdict.cases + 1, verdict.with_losses or losses
            verdict.fired.update({rule: pruned.get(rule, 0) for rule in subject.must_fire})
            found, expected = found + counts[0], expected + counts[1]
            if fault:
                small = shrink(case, fault, lambda smaller: attempt(program, smaller)[0])  # noqa: B023
                faults.append((program, *small))
                if len(small[0].transactions) <= _SMALL_ENOUGH or len(faults) == _MOST_SHRUNK:
                    break
        if faults:
            program, case, fault = min(faults, key=lambda failed: len(failed[1].transactions))
            verdict.counterexample = case
            if subject.measure:
                verdict.failure = describe_measure(case, fault)
                return verdict
            # Ten times the utilities leave room for a threshold just below the tie.
            below = Case(case.scaled(10).transactions, 10 * case.min_utility - 1)
            only_at_tie = not _try(program, below)[0]
            verdict.failure = describe(program, case, fault, only_at_tie)
            return verdict
    verdict.untested = [rule for rule in subject.must_fire if not verdict.fired[rule]]
    if first and first.algorithm.lossy_rules():
        verdict.recall = found / max(expected, 1)
    return verdict


def _try(program: Program, case: Case) -> tuple[Fault | None, dict[str, int], tuple[int, int]]:
    """The first fault, each rule's prunes, and how many itemsets were found of how many."""
    database = read_mappings(case.transactions, 1)
    query = Query(case.min_utility)
    answering = Answering(local_runs(program, database, query, 1), query)
    try:
        result = Result(answering.answer(), ResultLayout(database.labels, 0), {})
    except CompileError:
        raise
    except PluginError as error:
        return Fault("error", message=error.message), {}, (0, 0)
    found = {frozenset(itemset.items): (itemset.utility, itemset.support) for itemset in result}
    expected = brute_force(case.transactions, case.min_utility)
    fault = None
    if wrong := [items for items in found if found[items] != expected.get(items)]:
        fault = Fault("wrong", worst := min(wrong, key=sorted), reported=found[worst])
    elif len(found) < len(result):
        times = Counter(frozenset(itemset.items) for itemset in result)
        fault = Fault("repeated", times.most_common(1)[0][0])
    elif (lost := expected.keys() - found.keys()) and not program.algorithm.lossy_rules():
        fault = Fault("lost", min(lost, key=lambda items: (len(items), sorted(items))))
    return fault, answering.pruned, (len(found), len(expected))
