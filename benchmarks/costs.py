"""Time hui against itself: what threads gain, and what rules, queries and size cost."""

import statistics
import subprocess
import sys
import tempfile
import timeit
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.csv

import hui_framework as hui
from common import heading, megabytes, row
from hui_framework.data.synthetic import Shape, generate
from hui_framework.experiments.trial import Trial
from hui_framework.io.spmf.writer import write_spmf
from workloads import CORES, FASTEST, in_turns, trial_for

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


SECTIONS = threads, rule, top, constraints, shapes, tables
