"""Run an experiment's trials, and check their itemsets against each other."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from hui_framework.compose.asking import SHAPES
from hui_framework.compose.config import require_exact
from hui_framework.data.database import Database, in_own_units
from hui_framework.errors import InputError, count_of
from hui_framework.experiments.design import Experiment
from hui_framework.experiments.digest import hashes_of_lines, read_blocks
from hui_framework.experiments.journal import Journal
from hui_framework.experiments.pairings import Difference, Pairing
from hui_framework.experiments.trial import OK, Measurement, Trial
from hui_framework.io.spmf.writer import item_numbers
from hui_framework.jit import Array
from hui_framework.support.files import scratch_folder

_EXAMPLES = 3
_MOST_LISTED = 50_000_000  # itemsets; larger results are compared by digest and count alone


@dataclass(frozen=True)
class Turn:
    """One run that is still to be measured."""

    pairing: Pairing
    trial: Trial
    key: str


Bench = Callable[[Iterator[Turn]], Iterator[tuple[Turn, Measurement]]]


class Runner:
    """`cluster` measures turns elsewhere, several at a time."""

    def __init__(
        self,
        experiment: Experiment,
        journal: Journal,
        on_run: Callable[[int, int, str], None],
        cluster: Bench | None = None,
    ) -> None:
        self.experiment, self._journal, self._on_run = experiment, journal, on_run
        self._cluster = cluster
        self.reused = self.measured = 0

    def run(self) -> list[Pairing]:
        experiment = self.experiment
        groups = [
            [
                Pairing(workload, contestant, experiment.end_to_end)
                for contestant in experiment.contestants
            ]
            for workload in experiment.workloads
        ]
        turns = self._turns(groups)
        here = ((turn, turn.pairing.contestant.measure(turn.trial)) for turn in turns)
        for turn, measurement in self._cluster(turns) if self._cluster else here:
            turn.pairing.add(measurement)
            self.measured += 1
            if measurement.status != "crashed":  # that may have been the machine's doing
                self._journal.put(turn.key, asdict(measurement), turn.pairing.title)
        for group in groups:
            self._cross_check([pairing for pairing in group if pairing.is_ok])
        return [pairing for group in groups for pairing in group]

    def _turns(self, groups: list[list[Pairing]]) -> Iterator[Turn]:
        """Repeats are interleaved, so that a slow spell of the machine hits everyone alike."""
        repeats = range(self.experiment.repeats)
        order = [(pairing, repeat) for group in groups for repeat in repeats for pairing in group]
        for done, (pairing, repeat) in enumerate(order):
            if pairing.runs and not pairing.is_ok:
                continue
            self._on_run(done, len(order), pairing.title)
            key = self._key(pairing, repeat, *["on a cluster"] * bool(self._cluster))
            if refusal := _refusal(pairing):
                pairing.add(Measurement("refused", refusal))
            elif saved := self._journal.get(key):
                self.reused += 1
                pairing.add(Measurement(**saved))
            else:
                yield Turn(pairing, self._trial(pairing), key)

    def _trial(self, pairing: Pairing) -> Trial:
        workload, experiment = pairing.workload, self.experiment
        path, amount = workload.dataset.path, workload.amount
        if pairing.contestant.jar and workload.dataset.spmf_path:
            path, amount = workload.dataset.spmf_path, workload.value
        query = {workload.keyword: amount, **workload.asked}
        trial = Trial(path, query, experiment.threads, experiment.limits, experiment.end_to_end)
        return replace(trial, columns=workload.dataset.columns)

    def _key(self, pairing: Pairing, *more: object) -> str:
        trial = replace(self._trial(pairing), data=Path())
        return Journal.key(
            pairing.workload.dataset.digest, pairing.contestant.fingerprint, trial, more
        )

    def _cross_check(self, pairings: list[Pairing]) -> None:
        exact = [pairing for pairing in pairings if not pairing.contestant.is_lossy]
        for pairing in exact:
            if len({run.digest for run in pairing.runs}) > 1:
                pairing.disagreement = "gave different itemsets from one repeat to the next."
        if not exact:
            return
        votes = Counter(pairing.last.digest for pairing in exact)
        # An unsound rule only ever loses itemsets, and its ablations must not outvote the rest.
        reference = max(
            exact,
            key=lambda pairing: (
                pairing.contestant.is_built_in,
                pairing.last.itemsets,
                pairing.last.score,
                votes[pairing.last.digest],
            ),
        )
        for pairing in pairings:
            same = pairing.last.digest == reference.last.digest
            difference = None if same else self._difference(pairing, reference)
            if pairing.contestant.is_lossy:
                missing = difference.missing if difference else 0
                pairing.recall = 1 - missing / max(reference.last.itemsets or 0, 1)
            # Among the top K, or in a shape, a lossy rule's losses make room for other itemsets.
            excused = pairing.contestant.is_lossy and not (
                difference
                and difference.extra
                and pairing.workload.keyword != "top"
                and not pairing.workload.asked.keys() & SHAPES
            )
            if difference and not excused:
                pairing.disagreement = _describe(difference)

    def _difference(self, pairing: Pairing, reference: Pairing) -> Difference:
        key = self._key(
            pairing, "difference", reference.contestant.fingerprint, reference.contestant.name
        )
        if saved := self._journal.get(key):
            return Difference(**saved)
        ours, theirs = pairing.last.itemsets or 0, reference.last.itemsets or 0
        difference = Difference(
            reference.contestant.name, max(theirs - ours, 0), max(ours - theirs, 0)
        )
        with scratch_folder() as folder:
            paths = Path(folder, "ours.txt"), Path(folder, "theirs.txt")
            trials = (
                one.contestant.measure(replace(self._trial(one), writes=True, keep=path))
                for one, path in zip((pairing, reference), paths, strict=True)
            )
            if max(ours, theirs) <= _MOST_LISTED and all(run.status == OK for run in trials):
                database = pairing.workload.dataset.database
                difference.extra, difference.extra_examples = _only_in(*paths, database)
                difference.missing, difference.missing_examples = _only_in(*paths[::-1], database)
        self._journal.put(key, asdict(difference), f"{pairing.title}: difference")
        return difference


def _refusal(pairing: Pairing) -> str:
    try:
        if pairing.contestant.algorithm:
            require_exact(pairing.contestant.algorithm, pairing.workload.dataset.database)
    except InputError as error:
        return error.message
    return ""


def _only_in(path: Path, other: Path, database: Database) -> tuple[int, list[str]]:
    """How many of a file's itemsets the other lacks, and the shortest few."""
    nothing: list[Array] = [np.array([2**63 - 1])]
    known = np.sort(np.concatenate(nothing + list(map(hashes_of_lines, read_blocks(other)))))
    count, examples = 0, list[bytes]()
    for block in read_blocks(path):
        hashes = hashes_of_lines(block)
        lone = np.flatnonzero(known[np.searchsorted(known, hashes)] != hashes)
        count += len(lone)
        if len(lone) and len(examples) < 1000:
            lines = [line for line in block.splitlines() if b"#" in line]
            examples += [lines[index] for index in lone[:1000]]
    label_of = dict(zip(item_numbers(database.labels).tolist(), database.labels, strict=True))

    def shown(line: bytes) -> str:
        numbers = sorted(map(int, line.partition(b"#")[0].split()))
        utility = in_own_units(int(line.split(b":")[-1]), database.places)
        return "{" + ", ".join(label_of.get(n, str(n)) for n in numbers) + f"}}: {utility}"

    return count, [shown(line) for line in sorted(examples, key=len)[:_EXAMPLES]]


def _describe(difference: Difference) -> str:
    def part(verb: str, count: int, clause: str, examples: list[str]) -> str:
        such = f", such as {'; '.join(examples)}" if examples else ""
        return f"{verb} {count_of(count, 'itemset')} that {difference.reference} {clause}{such}"

    parts = [part("misses", difference.missing, "finds", difference.missing_examples)] * bool(
        difference.missing
    )
    parts += [part("reports", difference.extra, "does not", difference.extra_examples)] * bool(
        difference.extra
    )
    return (", and ".join(parts) or f"does not give the itemsets of {difference.reference}") + "."
