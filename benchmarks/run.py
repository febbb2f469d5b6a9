"""Time hui against SPMF and against its own targets. Prints the tables of docs/performance.md."""

import csv
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.csv

import hui_framework as hui
import release
from common import expected_count, heading, megabytes, middle, parse_options, row, spmf_jar
from hui_framework.data.synthetic import Shape, generate
from hui_framework.experiments.processes import Limits
from hui_framework.experiments.trial import OK, Measurement, Trial, measure_hui, measure_spmf
from hui_framework.io.spmf.writer import write_spmf
from hui_framework.support.parallel import thread_count

# Data set, threshold, and those of SPMF's algorithms that can be its fastest there.
FASTEST = [
    ("chess", 350_000, ["EFIM"]),
    ("mushroom", 100_000, ["EFIM"]),
    ("bms", 2_000_000, ["EFIM"]),
    ("retail", 21_000, ["D2HUP"]),
    ("ecommerce", 2_700_000, ["D2HUP"]),
    ("synthetic", 1_200_000, ["D2HUP", "ULB-Miner"]),
    ("chess_negative", 5_200_000, ["FHN"]),
    ("mushroom_negative", 640_000, ["FHN"]),
    ("retail_negative", 12_000, ["FHN"]),
]
SAME = {
    "FHM": [("chess", 550_000), ("mushroom", 200_000), ("retail", 21_000)],
    "FHN": [("chess_negative", 6_800_000), ("mushroom_negative", 1_700_000)],
    "D2HUP": [("chess", 500_000), ("mushroom", 100_000), ("retail", 21_000)],
    "HUINIV-Mine": [("mushroom_negative", 6_000_000), ("retail_negative", 400_000)],
    "EFIM": [("chess", 350_000), ("mushroom", 100_000)],
}
# Ours, SPMF's, a workload, and SPMF's further arguments.
BASELINES = [
    ("up-growth", "UPGrowth", "retail", 160_000, []),
    ("up-growth-plus", "UPGrowth+", "retail", 160_000, []),
    ("ihup", "IHUP", "retail", 400_000, []),
    ("hup-miner", "HUP-Miner", "chess", 550_000, ["2"]),
    ("hminer", "HMiner", "chess", 350_000, []),
    ("hminer", "HMiner", "retail", 21_000, []),
]
TOP = [
    *(
        (name, 1000)
        for name in ("chess", "mushroom", "retail", "chess_negative", "retail_negative")
    ),
    *((name, 100) for name in ("bms", "ecommerce")),
]
SHAPES = {
    "1,000,000 baskets, 100,000 items": (Shape(1_000_000, 100_000, 10, skew=0.5), "0.001%"),
    "150,000 baskets of 40, 300 items": (Shape(150_000, 300, 40), "0.5%"),
    "30 baskets of 2,000, losses": (Shape(30, 10_000, 2000, losses=0.2), None),
    "5,000,000 baskets, losses": (Shape(5_000_000, 5000, 8, losses=0.2), "0.01%"),
}
HEADLINE = "chess", "mushroom", "retail", "synthetic"
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+bmi,+bmi2,+lzcnt,+popcnt"}
CATEGORIES = [
    (Shape(30_000, 2000, 8, seed=21), 0.005),
    (Shape(100_000, 5000, 5, seed=22), 0.002),
]
COLUMNS = "hui, s", "SPMF, s", "Ratio", "Ratio, 1 thread", "Whole process, s", "Peak MB"
CORES = thread_count(None)


def trial_for(options: Namespace, name: str, **query: Any) -> Trial:
    return Trial(options.data / f"{name}.txt", query, CORES, writes=True)


def in_turns(options: Namespace, *entries: tuple[Any, Trial]) -> list[Measurement]:
    """Interleaved, so that a slow spell of the machine hits every entry alike."""
    loaded = [(hui.load_algorithm(source), trial) for source, trial in entries]
    rounds = [[measure_hui(*entry) for entry in loaded] for _ in range(options.repeats)]
    return [middle(list(runs)) for runs in zip(*rounds, strict=True)]


def peer(options: Namespace, name: str, trial: Trial) -> Measurement:
    trial = replace(trial, limits=Limits(options.cap))
    runs = [measure_spmf(spmf_jar(options), name, trial)]
    if runs[0].status == OK and runs[0].work_seconds(True) < 4:  # short runs vary the most
        runs += [measure_spmf(spmf_jar(options), name, trial) for _ in range(2)]
        return middle(runs)
    if runs[0].status not in (OK, "timeout"):
        sys.exit(f"SPMF's {name} failed: {runs[0].reason}")
    return runs[0]


def duel(
    options: Namespace,
    algorithm: str,
    rivals: list[str],
    trial: Trial,
    asked: str,
    label: str,
    arguments: list[str] | None = None,
) -> None:
    """`arguments` are SPMF's, if it takes more than the query's first number."""
    ours, alone = in_turns(options, (algorithm, trial), (algorithm, replace(trial, threads=1)))
    if expected_count(options.data, trial.data.stem, asked) not in (None, ours.itemsets):
        sys.exit(f"{algorithm} found {ours.itemsets} itemsets in {label}, which is wrong.")
    numbers = arguments or list(trial.query.values())[:1]
    for_spmf = replace(trial, query={str(place): one for place, one in enumerate(numbers)})
    runs = {name: peer(options, name, for_spmf) for name in rivals}
    name, theirs = min(runs.items(), key=lambda run: run[1].work_seconds(True) or options.cap)
    done = theirs.status == OK
    seconds = theirs.work_seconds(True) if done else options.cap - 1  # less the JVM's start
    over, at_least = ("", "") if done else ("over ", "at least ")
    differs = done and (theirs.itemsets != ours.itemsets or theirs.digest != ours.digest)
    # The top K may differ in ties, and the programs for measures write other lines.
    differs = differs and not (
        ("top" in trial.query or arguments) and theirs.itemsets == ours.itemsets
    )
    note = f", finds {theirs.itemsets:,} of {ours.itemsets:,}" if differs else ""
    row(
        label,
        name + note,
        f"{ours.work_seconds(True):.3f}",
        f"{over}{seconds:.1f}",
        *(f"{at_least}{seconds / run.work_seconds(True):,.0f}x" for run in (ours, alone)),
        f"{ours.process_seconds:.2f} / {over}{theirs.process_seconds or options.cap:.1f}",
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
    cases = [(*case, {}) for case in FASTEST if case[0] in HEADLINE] + [(*FASTEST[0], AVX2)]
    for name, least, (rival, *_), processor in cases:
        trial = trial_for(options, name, min_utility=least)
        asked = trial.data, "--min-utility", least
        work, whole, _ = command_times(options, *asked, **processor)
        streamed, _, _ = command_times(options, *asked, "--stream", **processor)
        theirs = peer(options, rival, trial)
        if theirs.status != OK:
            sys.exit(f"SPMF's {rival} did not finish on {name}. Raise --cap.")
        seconds = theirs.work_seconds(True)
        row(
            f"{name} {least}" + ", AVX2 only" * bool(processor),
            rival,
            f"{seconds:.1f}",
            *(f"{ours:.2f} s, {seconds / ours:.0f}x" for ours in (work, streamed)),
            f"{whole:.2f} s, {theirs.process_seconds / whole:.0f}x",
        )


def fastest(options: Namespace) -> None:
    heading("fold against SPMF's fastest", "Workload", "Rival", *COLUMNS)
    for name, least, rivals in FASTEST:
        trial = trial_for(options, name, min_utility=least)
        duel(options, "fold", rivals, trial, f"--min-utility {least}", f"{name} {least}")


def same(options: Namespace) -> None:
    heading("Each algorithm against SPMF's build of it", "Workload", "Algorithm", *COLUMNS)
    for rival, workloads in SAME.items():
        for name, least in workloads:
            trial = trial_for(options, name, min_utility=least)
            duel(
                options, rival.lower(), [rival], trial, f"--min-utility {least}", f"{name} {least}"
            )


def baselines(options: Namespace) -> None:
    heading("The baselines against SPMF's builds", "Workload", "Algorithm", *COLUMNS)
    for ours, rival, name, least, more in BASELINES:
        trial, label = trial_for(options, name, min_utility=least), f"{name} {least}"
        duel(options, ours, [rival], trial, f"--min-utility {least}", label, [str(least), *more])


def threads(options: Namespace) -> None:
    heading(
        "Two threads against one", "Workload", "Algorithm", "1 thread, s", "2 threads, s", "Ratio"
    )
    searching = {"extends": "fold", "pruning": ["irrelevant-items", "subset-table"]}
    for name, least, algorithm, label in (
        ("chess", 350_000, "fold", "fold"),
        ("synthetic", 1_200_000, "fold", "fold"),
        ("bms", 2_000_000, "fold", "fold"),
        ("bms", 2_000_000, searching, "fold without subset-sum and row-sets"),
        ("bms", 1_996_000, "fold", "fold"),
    ):
        trial = trial_for(options, name, min_utility=least)
        runs = in_turns(options, *((algorithm, replace(trial, threads=count)) for count in (1, 2)))
        one, two = (run.work_seconds(True) for run in runs)
        row(f"{name} {least}", label, f"{one:.3f}", f"{two:.3f}", f"{one / two:.2f}x")


def rule(options: Namespace) -> None:
    heading("A user's rule that never prunes", "Workload", "fold, s", "Item scope", "Subtree scope")
    plugins = [str(Path(__file__).with_name("idle_rules.py"))]
    rules = hui.load_algorithm("fold").as_document()["pruning"]
    variants = [
        {"extends": "fold", "plugins": plugins, "pruning": [*rules, extra]}
        for extra in ("idle-item", "idle-subtree")
    ]
    for name, least, _ in FASTEST:
        trial = trial_for(options, name, min_utility=least)
        runs = in_turns(options, *((algorithm, trial) for algorithm in ("fold", *variants)))
        plain, *others = (run.work_seconds(True) for run in runs)
        row(f"{name} {least}", f"{plain:.3f}", *(f"{other / plain - 1:+.0%}" for other in others))


def top(options: Namespace) -> None:
    heading(
        "Top-K against a run told the final threshold", "Workload", "Top-K, s", "Told, s", "Ratio"
    )
    for name, count in TOP:
        trial = trial_for(options, name, top=count)
        told = replace(trial, query={"min_utility": hui.mine(trial.data, top=count)[-1].utility})
        ours, base = (
            run.work_seconds(True) for run in in_turns(options, ("fold", trial), ("fold", told))
        )
        row(f"{name} top {count}", f"{ours:.3f}", f"{base:.3f}", f"{ours / base:.1f}x")


def queries(options: Namespace) -> None:
    heading("Top-K and closed against SPMF", "Workload", "Rival", *COLUMNS)
    for name in ("chess", "mushroom", "retail"):
        trial = trial_for(options, name, top=1000)
        duel(options, "fold", ["THUI"], trial, "--top 1000", f"{name} top 1000")
    trial = trial_for(options, "mushroom", min_utility=20_000, closed=True)
    duel(
        options,
        "fold",
        ["EFIM-Closed"],
        trial,
        "--min-utility 20000 --closed",
        "mushroom 20000 closed",
    )


def measures(options: Namespace) -> None:
    heading("Measures and minimal itemsets against SPMF", "Workload", "Rival", *COLUMNS)
    with (options.data / "expected-measures.csv").open() as file:
        cases = [case for case in csv.DictReader(file) if case["spmf"]]
    for case in cases:
        name, asked = Path(case["file"]).stem, case["options"]
        given = (option.split() for option in asked.split("--")[1:])
        query = {key.replace("-", "_"): value[0] if value else True for key, *value in given}
        trial, label = trial_for(options, name, **query), f"{name} `{asked}`"
        duel(options, "fold", [case["spmf"]], trial, asked, label, case["spmf_arguments"].split())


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
        done = theirs.status == OK
        seconds = theirs.work_seconds(True) if done else options.cap - 1
        agrees = theirs.itemsets in (None, count)
        row(
            f"{shape.transactions:,} baskets, {shape.items:,} items, at {share:.1%}",
            f"{count:,}" + ("" if agrees else f"; FEACP finds {theirs.itemsets:,}"),
            f"{ours:.3f}",
            f"{'' if done else 'over '}{seconds:.1f}",
            f"{'' if done else 'at least '}{seconds / ours:,.0f}x",
        )


def constraints(options: Namespace) -> None:
    """Each is tried where it barely narrows the result, which is where it can only cost."""
    labels = (
        "min-support",
        "min-length",
        "max-length, loose",
        "max-length, median",
        "include",
        "exclude",
    )
    heading("Time with a constraint, against none", "Workload", *labels)
    for name, least, _ in FASTEST:
        trial = trial_for(options, name, min_utility=least)
        result = hui.mine(trial.data, min_utility=least, advice=False)
        lengths, uses = np.diff(result.columns.starts), np.bincount(result.columns.items)
        narrowed = (
            {"min_support": 2},
            {"min_length": 2},
            {"max_length": int(lengths.max()) - 1},
            {"max_length": int(np.median(lengths))},
            {"include": result.labels[uses.argmax()]},
            {"exclude": result.labels[uses.argmin()]},
        )
        entries = (("fold", replace(trial, query=trial.query | more)) for more in ({}, *narrowed))
        plain, *others = (run.work_seconds(True) for run in in_turns(options, *entries))
        row(f"{name} {least}", *(f"{other / plain - 1:+.0%}" for other in others))


def shapes(options: Namespace) -> None:
    heading("Large inputs and outputs", "Data", "File MB", "Itemsets", "fold, s", "Peak MB")

    def report(label: str, path: Path, least: Any) -> None:
        trial = Trial(path, {"min_utility": least}, CORES, writes=True)
        (run,) = in_turns(Namespace(repeats=1), ("fold", trial))
        size, seconds = path.stat().st_size / 1e6, run.work_seconds(True)
        row(label, f"{size:,.1f}", f"{run.itemsets:,}", f"{seconds:.2f}", megabytes(run))

    report("mushroom 20000", options.data / "mushroom.txt", 20_000)
    for label, (shape, least) in SHAPES.items():
        with tempfile.NamedTemporaryFile(suffix=".txt") as file:
            database = generate(shape)
            write_spmf(database, file)
            file.flush()
            least = least or max(int(own[own > 0].sum()) for _, own in database.transactions()) - 3
            del database
            report(f"{label}, at {least}", Path(file.name), least)


def tables(options: Namespace) -> None:
    heading("Sales tables", "Task", "Seconds")
    retail = [sys.executable, "-m", "hui_framework", "mine", options.data / "online_retail.csv.gz"]

    def median_of(task: Callable[[], object]) -> float:
        return statistics.median(timeit.repeat(task, number=1, repeat=options.repeats + 1)[1:])

    seconds = median_of(lambda: subprocess.run(retail, check=True, capture_output=True))
    row("`hui mine online_retail.csv.gz --top 20`, whole process", f"{seconds:.2f}")
    with tempfile.TemporaryDirectory() as folder:
        path, database = (
            Path(folder, "lines.csv"),
            generate(Shape(1_000_000, 20_000, 10, losses=0.2)),
        )
        hui.convert(replace(database, places=2), path)
        ours = median_of(
            lambda: hui.read(path, transaction="transaction", item="item", utility="utility")
        )
        theirs = median_of(
            lambda: (
                pyarrow.csv.read_csv(path)
                .group_by(["transaction", "item"])
                .aggregate([("utility", "sum")])
            )
        )
    row("`hui.read` of 10 million order lines", f"{ours:.2f}")
    row("Arrow's own scan and group-by of that file", f"{theirs:.2f}")


def start(options: Namespace) -> None:
    heading("Start-up", "Command", "Seconds")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tiny.txt").write_text("1 2:5:2 3\n2:4:4\n")
        mine = [sys.executable, "-m", "hui_framework", "mine", "tiny.txt", "--min-utility", "1"]

        def timed(command: list[str]) -> float:
            started, env = time.perf_counter(), os.environ | {"HUI_CACHE_DIR": folder}
            subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)
            return time.perf_counter() - started

        row("`hui mine` on a tiny file, the first run ever", f"{timed(mine):.2f}")
        for label, command in (
            ("the same, warm", mine),
            ('`python -c "import numba"`', [sys.executable, "-c", "import numba"]),
        ):
            row(label, f"{statistics.median(timed(command) for _ in range(9)):.2f}")


SECTIONS = {
    section.__name__: section
    for section in (
        headline,
        fastest,
        same,
        baselines,
        threads,
        rule,
        top,
        queries,
        measures,
        categories,
        constraints,
        shapes,
        tables,
        start,
    )
}

if __name__ == "__main__":
    chosen = parse_options(__doc__, list(SECTIONS))
    for section in chosen.only:
        SECTIONS[section](chosen)
