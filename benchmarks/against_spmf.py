"""Time hui against SPMF, and check that their results agree."""

import csv
import shlex
import statistics
import sys
import tempfile
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import hui_framework as hui
import release
from common import expected_count, heading, megabytes, middle, row, spmf_jar
from hui_framework.data.synthetic import Shape, generate
from hui_framework.experiments.processes import Limits
from hui_framework.experiments.trial import OK, Measurement, Trial, measure_spmf
from hui_framework.jit.machine_code import has_feature
from workloads import FASTEST, in_turns, trial_for

# Ours, SPMF's, a workload, and SPMF's further arguments.
SAME = [
    ("fhm", "FHM", "chess", 550_000),
    ("fhm", "FHM", "retail", 21_000),
    ("fhn", "FHN", "chess_negative", 6_800_000),
    ("fhn", "FHN", "mushroom_negative", 1_700_000),
    ("d2hup", "D2HUP", "chess", 500_000),
    ("d2hup", "D2HUP", "retail", 21_000),
    ("huiniv-mine", "HUINIV-Mine", "mushroom_negative", 6_000_000),
    ("efim", "EFIM", "chess", 350_000),
    ("efim", "EFIM", "mushroom", 100_000),
    ("up-growth", "UPGrowth", "retail", 160_000),
    ("up-growth-plus", "UPGrowth+", "retail", 160_000),
    ("ihup", "IHUP", "retail", 400_000),
    ("hup-miner", "HUP-Miner", "chess", 550_000, "2"),
    ("hminer", "HMiner", "chess", 350_000),
]


AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+bmi,+bmi2,+lzcnt,+popcnt"}


CATEGORIES = [
    (Shape(30_000, 2000, 8, seed=21), 0.005),
    (Shape(100_000, 5000, 5, seed=22), 0.002),
]


COLUMNS = "hui, s", "SPMF, s", "Ratio", "Ratio, 1 thread", "Peak MB"


def peer(options: Namespace, name: str, trial: Trial) -> Measurement:
    trial = replace(trial, limits=Limits(options.cap))
    runs = [measure_spmf(spmf_jar(options), name, trial)]
    if runs[0].status == OK and runs[0].work_seconds(True) < 4:  # short runs vary the most
        runs += [measure_spmf(spmf_jar(options), name, trial) for _ in range(2)]
        return middle(runs)
    if runs[0].status not in (OK, "timeout"):
        sys.exit(f"SPMF's {name} failed: {runs[0].reason}")
    return runs[0]


def fastest_peer(options: Namespace, names: list[str], trial: Trial) -> tuple[str, Measurement]:
    runs = {name: peer(options, name, trial) for name in names}
    return min(runs.items(), key=lambda run: run[1].work_seconds(True) or options.cap)


class Peer:
    """How to show a run of SPMF. One that met the cap gives only a floor."""

    def __init__(self, options: Namespace, run: Measurement) -> None:
        self.is_done = run.status == OK
        self.work = run.work_seconds(True) if self.is_done else options.cap - 1  # less its start
        self.whole = run.process_seconds or options.cap
        self._over = "" if self.is_done else "over "

    def __str__(self) -> str:
        return f"{self._over}{self.work:.1f}"

    def ratio(self, seconds: float, is_whole: bool = False) -> str:
        return f"{self._over}{(self.whole if is_whole else self.work) / seconds:,.0f}x"


def require_expected(options: Namespace, trial: Trial, asked: str, found: int | None) -> None:
    if expected_count(options.data, trial.data.stem, asked) not in (None, found):
        sys.exit(f"We found {found} itemsets in {trial.data.name} {asked}, which is wrong.")


def duel(
    options: Namespace,
    algorithm: str,
    rival: str,
    trial: Trial,
    asked: str,
    arguments: list[str] | None = None,
) -> None:
    """`arguments` are SPMF's, if it takes more than the query's first number."""
    ours, alone = in_turns(options, (algorithm, trial), (algorithm, replace(trial, threads=1)))
    require_expected(options, trial, asked, ours.itemsets)
    numbers = arguments or list(trial.query.values())[:1]
    for_spmf = replace(trial, query={str(place): one for place, one in enumerate(numbers)})
    shown = Peer(options, theirs := peer(options, rival, for_spmf))
    # The top K may differ in ties, and the programs for measures write other lines.
    lines_differ = theirs.digest != ours.digest and not ("top" in trial.query or arguments)
    differs = shown.is_done and (theirs.itemsets != ours.itemsets or lines_differ)
    row(
        f"{trial.data.stem} `{asked}`",
        rival + f", finds {theirs.itemsets or 0:,} of {ours.itemsets:,}" * differs,
        f"{ours.work_seconds(True):.3f}",
        shown,
        *(shown.ratio(run.work_seconds(True)) for run in (ours, alone)),
        f"{megabytes(ours)} / {megabytes(theirs)}",
    )


def command_times(
    options: Namespace, data: Path, *arguments: object, **environment: str
) -> tuple[float, float, int]:
    """Of `hui mine`: the median seconds of work and of the whole process, and the itemsets."""
    line, count = shlex.join(map(str, arguments)), options.repeats + 1  # the first may compile
    _, *runs = (release.run(release.OURS, data, line, **environment) for _ in range(count))
    work = statistics.median(run.work for run in runs)
    return work, statistics.median(run.whole for run in runs), runs[0].itemsets


def headline(options: Namespace) -> None:
    columns = "SPMF, s", "Default", "With `--stream`", "Whole process"
    heading("A default command against SPMF's fastest", "Workload", "Rival", *columns)
    cases = [(*case, {}) for case in FASTEST] + [(*FASTEST[0], AVX2)] * has_feature("avx512f")
    for name, least, rivals, processor in cases:
        trial = trial_for(options, name, min_utility=least)
        asked = trial.data, "--min-utility", least
        work, whole, count = command_times(options, *asked, **processor)
        streamed, _, _ = command_times(options, *asked, "--stream", **processor)
        require_expected(options, trial, f"--min-utility {least}", count)
        rival, theirs = fastest_peer(options, rivals, trial)
        shown = Peer(options, theirs)
        misses = shown.is_done and theirs.itemsets != count
        row(
            f"{name} {least}" + ", AVX2 only" * bool(processor),
            rival + f", finds {theirs.itemsets or 0:,} of {count:,}" * misses,
            shown,
            *(f"{ours:.2f} s, {shown.ratio(ours)}" for ours in (work, streamed)),
            f"{whole:.2f} s, {shown.ratio(whole, is_whole=True)}",
        )


def same(options: Namespace) -> None:
    heading("Each algorithm against SPMF's build of it", "Workload", "Algorithm", *COLUMNS)
    for ours, rival, name, least, *more in SAME:
        trial = trial_for(options, name, min_utility=least)
        arguments = [str(least), *more] if more else None
        duel(options, ours, rival, trial, f"--min-utility {least}", arguments)


def queries(options: Namespace) -> None:
    heading("Other queries against SPMF's programs for them", "Workload", "Rival", *COLUMNS)
    for name in ("chess", "mushroom", "retail"):
        duel(options, "fold", "THUI", trial_for(options, name, top=1000), "--top 1000")
    trial = trial_for(options, "mushroom", min_utility=20_000, closed=True)
    duel(options, "fold", "EFIM-Closed", trial, "--min-utility 20000 --closed")
    with (options.data / "expected-measures.csv").open() as file:
        cases = [case for case in csv.DictReader(file) if case["spmf"]]
    for case in cases:
        name, asked = Path(case["file"]).stem, case["options"]
        given = (option.split() for option in asked.split("--")[1:])
        query = {key.replace("-", "_"): value[0] if value else True for key, *value in given}
        trial = trial_for(options, name, **query)
        duel(options, "fold", case["spmf"], trial, asked, case["spmf_arguments"].split())


def categories(options: Namespace) -> None:
    heading("Across categories against SPMF's FEACP", "Workload", "Itemsets", *COLUMNS[:3])
    for shape, share in CATEGORIES:
        with tempfile.TemporaryDirectory() as folder:
            path, tree = Path(folder, "data.txt"), Path(folder, "tree.txt")
            hui.convert(data := generate(shape), path)
            least, items = int(data.gains * share), sorted(map(int, data.labels))
            aisles = {item: 100_000 + item % (shape.items // 10) for item in items}
            departments = {aisle: 200_000 + aisle % 20 for aisle in aisles.values()}
            tree.write_text("".join(f"{a},{b}\n" for a, b in (aisles | departments).items()))
            ours, _, count = command_times(
                options, path, "--taxonomy", tree, "--min-utility", least
            )
            asked = {"least": least, "tree": tree.name}  # it looks beside the data
            theirs = peer(options, "FEACP", Trial(path, asked, 1))
        agrees, shown = theirs.itemsets in (None, count), Peer(options, theirs)
        row(
            f"{shape.transactions:,} baskets, {shape.items:,} items, at {share:.1%}",
            f"{count:,}" + ("" if agrees else f"; FEACP finds {theirs.itemsets:,}"),
            f"{ours:.3f}",
            shown,
            shown.ratio(ours),
        )


SECTIONS = headline, same, queries, categories
