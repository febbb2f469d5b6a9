"""`hui.check`: run a plugin against brute force and a trusted algorithm, and shrink any failure."""

import os
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from hui_framework.compose.config import Settings, require_exact
from hui_framework.compose.registry import PluginSource, is_built_in
from hui_framework.data.database import Database
from hui_framework.data.mappings import as_mappings, read_mappings
from hui_framework.engine.program import Program
from hui_framework.runs.reading import Data, read
from hui_framework.testing import cases as making
from hui_framework.testing.cases import Case
from hui_framework.testing.compositions import Subject, Target, subjects_of
from hui_framework.testing.counterexample import Fault, describe
from hui_framework.testing.judging import PATIENCE, Outcome, kth_utility, try_case
from hui_framework.testing.measure_faults import describe_measure, try_measure
from hui_framework.testing.shrinking import shrink
from hui_framework.testing.tightness import tightness
from hui_framework.testing.verdict import Verdict

DEFAULT_CASES = int(os.environ.get("HUI_CHECK_CASES") or 1000)
_SMALL_FOR_EACH_LARGER = 6
_SMALL_ENOUGH = 3  # transactions; with more, a few other failures are shrunk too
_MOST_SHRUNK = 4
_MOST_TOO_SLOW = 12  # cases; past that, only the shapes with short rows are tried
_TOPS = (1, 1, 4, 25, 200)  # a larger case has about so many itemsets
_OWN_QUERIES: tuple[tuple[int, dict[str, Any]], ...] = (
    *((top, {}) for top in (1, 30, 1000)),
    (100, {"top": 100}),
    (100, {"max_length": 3}),
)
_OWN_PATIENCE = 5.0  # seconds


def check(
    target: Target,
    *,
    plugins: Iterable[PluginSource] = (),
    set: Settings = (),
    cases: int = DEFAULT_CASES,
    seed: int = 0,
    data: Data | None = None,
    **table: Any,
) -> list[Verdict]:
    """Test a plugin or an algorithm on random data. Returns a verdict for each component.

    Args:
        target: A component or its name, a module, a `.py` file, or an algorithm.
        plugins: Further files, modules or objects that the target needs.
        set: Values for its parameters, as a dict or as "NAME.PARAMETER=VALUE" texts.
        cases: How many small databases to try for each component. A sixth as many larger ones
            and other kinds of query follow.
        seed: Another number gives other databases.
        data: Your own data to check on too, as `hui.mine` takes it.
        **table: The options of `hui.read`, for that data.
    """
    subjects = subjects_of(target, tuple(plugins), set)
    own = None if data is None else read(data, **table)
    return [check_subject(subject, cases, seed, own) for subject in subjects]


def check_subject(subject: Subject, cases: int, seed: int, own: Database | None = None) -> Verdict:
    checking = _Checking(subject, seed)
    checking.small_cases(cases)
    if subject.groups:
        checking.larger_cases(cases // _SMALL_FOR_EACH_LARGER)
        if own is not None:
            checking.own_data(own)
    return checking.concluded()


class _Checking:
    def __init__(self, subject: Subject, seed: int) -> None:
        self._subject, self._seed, self._verdict = subject, seed, Verdict(subject.title)
        self._verdict.is_of_measure = bool(subject.measure)
        self._faults: list[tuple[Program, Case, Fault]] = []
        self._found = self._expected = 0
        first = None
        self._groups = {
            name: [first := Program(algorithm, linked_as=first) for algorithm in algorithms]
            for name, algorithms in subject.groups.items()
        }

    def small_cases(self, cases: int) -> None:
        for name, programs in self._groups.items():
            count = -(-cases // len(self._groups))
            self._verdict.compositions += min(count, len(programs))
            for index in range(count):
                program = programs[(index + self._number(name, -1)) % len(programs)]
                losses = not program.algorithm.unfit_for_losses() and index % 5 in (1, 3, 4)
                # Small ones first: they fail as readily, and shrink further.
                rows, items = (4, 5) if index < count // 3 else (12, 8)
                case = making.random_case(self._number(name, index), losses, items, rows)
                if index >= count // 3 and index % 7 == 0:  # past 32 bits
                    case = case.scaled(2**33 + 1)
                elif index % 7 == 3 and self._takes_any_query(program):
                    case = Case(case.transactions, 1, {"top": 1 + index % 4})
                self._verdict.cases += 1
                self._verdict.with_losses |= losses
                if self._note(program, case, self._attempt(program, case)).fault:
                    is_small = len(self._faults[-1][1].transactions) <= _SMALL_ENOUGH
                    if is_small or len(self._faults) == _MOST_SHRUNK:
                        return
            if self._faults:
                return

    def _takes_any_query(self, program: Program) -> bool:
        return not self._subject.measure and not program.algorithm.lossy_rules()

    def larger_cases(self, count: int) -> None:
        for index, program in enumerate(self._able_programs(count)):
            if self._faults:
                return
            if case := self._larger_case(program, index):
                self._verdict.larger_cases += self._note(
                    program, case, self._attempt(program, case)
                ).is_judged

    def _larger_case(self, program: Program, index: int) -> Case | None:
        """Of every three, one has a plain threshold, one another query, and one is also small."""
        algorithm, number = program.algorithm, self._number("larger", index)
        losses = not algorithm.unfit_for_losses() and number % 2 == 0
        is_quick = "shortcuts" in algorithm.search.component.provides
        is_quick &= self._verdict.too_slow < _MOST_TOO_SLOW
        shapes = making.SHAPES if is_quick else making.SHORT_SHAPES
        kind = making.QUERY_KINDS[index // 3 % len(making.QUERY_KINDS)]
        if self._subject.guesses:
            kind = "top"
        elif index % 3 == 0 or not self._takes_any_query(program):
            kind = ""
        if index % 3 == 2 and kind:
            rows = making.random_case(number, losses, 8, 12).transactions
        else:
            rows = making.larger_database(number, losses, shapes[index // 3 % len(shapes)])
        query = making.random_query(number, rows, kind) if kind else {}
        if "top" in query:
            return Case(rows, 1, query)
        top = _TOPS[number // 8 % len(_TOPS)]
        threshold = kth_utility(read_mappings(rows, 1), top, query, PATIENCE)
        return Case(rows, threshold, query) if threshold else None

    def own_data(self, data: Database) -> None:
        data.require_no_taxonomy("A check")
        programs = [
            one
            for one in self._able_programs(6)
            if not (data.losses and one.algorithm.unfit_for_losses())
        ]
        require_exact((programs or [*self._able_programs(1)])[0].algorithm, data)
        self._verdict.own_cases = 0
        for index, (top, query) in enumerate(_OWN_QUERIES):
            program = programs[index % len(programs)]
            if self._faults or (query and not self._takes_any_query(program)):
                return
            if threshold := 1 if "top" in query else kth_utility(data, top, query, _OWN_PATIENCE):
                case = Case([], threshold, query)
                outcome = self._attempt(program, case, data, _OWN_PATIENCE)
                case = replace(case, transactions=_as_dicts(data) if outcome.fault else [])
                self._verdict.own_cases += self._note(program, case, outcome).is_judged

    def _able_programs(self, count: int) -> Iterator[Program]:
        """Those with the most rules, as a rule alone is far too slow. Most search depth first."""
        groups = []
        for programs in self._groups.values():
            most = max(len(one.algorithm.rules) for one in programs)
            groups.append([one for one in programs if len(one.algorithm.rules) == most])
        quick = [one for one in groups if "shortcuts" in one[0].algorithm.search.component.provides]
        for index in range(count):
            among = groups if index % 7 == 6 or not quick else quick
            group = among[self._number("group", index) % len(among) if index else 0]
            yield group[self._number("order", index) % len(group)]

    def _number(self, name: str, index: int) -> int:
        return zlib.crc32(f"{self._seed} {name} {index}".encode())

    def _attempt(self, program: Program, case: Case, *own: Any) -> Outcome:
        """`own` is the user's data, and the patience for it."""
        if self._subject.measure:
            return try_measure(program, self._subject.measure, case, *own)
        return try_case(program, case, *own)

    def _note(self, program: Program, case: Case, outcome: Outcome) -> Outcome:
        verdict = self._verdict
        verdict.fired.update(
            {rule: outcome.pruned.get(rule, 0) for rule in self._subject.must_fire}
        )
        verdict.too_slow += not outcome.is_judged
        self._found, self._expected = self._found + outcome.found, self._expected + outcome.expected
        if self._subject.guesses and outcome.guess_share is not None:
            verdict.guesses.append(outcome.guess_share)
        if outcome.fault:
            small = shrink(case, outcome.fault, lambda one: self._attempt(program, one).fault)
            self._faults.append((program, *small))
        return outcome

    def concluded(self) -> Verdict:
        verdict, subject = self._verdict, self._subject
        if self._faults:
            program, case, fault = min(self._faults, key=lambda one: len(one[1].transactions))
            verdict.counterexample = case
            if subject.measure:
                verdict.failure = describe_measure(case, fault)
                return verdict
            # Ten times the utilities leave room for a threshold just below the tie.
            below = replace(case.scaled(10), min_utility=10 * case.min_utility - 1)
            verdict.failure = describe(program, case, fault, not try_case(program, below).fault)
            return verdict
        verdict.untested = [rule for rule in subject.must_fire if not verdict.fired[rule]]
        for program, *_ in list(self._groups.values())[:1]:
            if program.algorithm.lossy_rules():
                verdict.recall = self._found / max(self._expected, 1)
            for rule in program.algorithm.rules:
                is_own = rule.name in subject.must_fire or not is_built_in(rule.component)
                is_bound = rule.component.kind == "bound" and not rule.component.of
                if is_own and is_bound and (ratios := tightness(program, rule)):
                    verdict.tightness[rule.name] = ratios
        return verdict


def _as_dicts(data: Database) -> list[dict[str, int]]:
    return [{data.labels[item]: row[item] for item in row} for row in as_mappings(data)]
