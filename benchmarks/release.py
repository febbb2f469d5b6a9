"""Time default commands against those of another installed hui, such as an earlier release.

python benchmarks/release.py DATA OTHER_HUI [--only REGEX] [--inputs DIR]
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from common import heading, row

OURS = str(Path(sys.executable).with_name("hui"))
GENERATED = {
    "short-baskets": "--transactions 1000000 --items 100000 --length 8 --seed 11",
    "half-dense": "--transactions 150000 --items 300 --length 40 --seed 12",
    "other-sparse": "--transactions 300000 --items 8000 --length 14 --losses 0.2 --seed 13",
    "other-half-dense": "--transactions 60000 --items 180 --length 30 --losses 0.1 --seed 14",
    "other-dense": "--transactions 4000 --items 45 --length 22 --seed 15",
}
WORKLOADS = [
    ("chess", "--min-utility 350000"),
    ("mushroom", "--min-utility 100000"),
    ("chess_negative", "--min-utility 5200000"),
    ("mushroom_negative", "--min-utility 640000"),
    ("other-dense", "--min-utility 1.5%"),
    ("bms", "--min-utility 2000000"),
    ("ecommerce", "--min-utility 2700000"),
    ("foodmart", "--min-utility 1000"),
    ("retail", "--min-utility 21000"),
    ("retail_negative", "--min-utility 12000"),
    ("fruithut", "--min-utility 1000"),
    ("short-baskets", "--min-utility 0.001%"),
    ("other-sparse", "--min-utility 0.005%"),
    ("synthetic", "--min-utility 1200000"),
    ("half-dense", "--min-utility 0.5%"),
    ("other-half-dense", "--min-utility 0.7%"),
    ("chess", "--min-utility 350000 --stream"),
    ("retail", "--top 1000"),
    ("mushroom", "--min-utility 20000 --closed"),
    ("chess", "--min-utility 550000 -a fhm"),
    ("retail", "--min-utility 21000 -a d2hup"),
    ("retail", "--min-utility 21000 -a efim"),
]


@dataclass
class Timing:
    work: float  # reading, mining and writing
    whole: float
    megabytes: float
    itemsets: int
    digest: str
    phases: dict[str, float]


def run(hui: str, data: Path, options: str, **environment: str) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        output, stats = Path(folder, "out.txt"), Path(folder, "stats.json")
        command = [hui, "mine", data, *shlex.split(options), "-o", output, "--stats", stats]
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
        whole, report = time.perf_counter() - started, json.loads(stats.read_text())
        text = output.read_bytes()
    text = b"".join(sorted(text.splitlines())) if "--stream" in options else text
    seconds, digest = report["seconds"], hashlib.sha256(text).hexdigest()
    work = seconds["read"] + seconds["mine"] + seconds["write"]
    return Timing(
        work, whole, report["peak_memory_bytes"] / 1e6, report["itemsets"], digest, seconds
    )


def best_of(options: argparse.Namespace, data: Path, query: str) -> list[Timing]:
    """The two programs take turns, so that both meet the same load on the machine."""
    pairs = [
        [run(hui, data, query) for hui in (OURS, options.other)] for _ in range(options.repeats + 1)
    ]
    if len({one.digest for pair in pairs for one in pair}) > 1:
        sys.exit(f"The outputs for {data.name} {query} differ.")
    bests = []
    for runs in zip(*pairs[1:], strict=True):  # the first may have compiled
        bests.append(min(runs, key=lambda one: one.work))
        bests[-1].whole = min(one.whole for one in runs)
    return bests


def pair(ours: float, other: float, digits: int) -> tuple[str, str]:
    return f"{ours:.{digits}f} / {other:.{digits}f}", f"{other / ours:.1f}x"


def workloads(options: argparse.Namespace) -> None:
    heading("Workloads", "Workload", "Itemsets", "Seconds", "Ratio", "Whole process", "Peak MB")
    for name, query in WORKLOADS:
        if not re.search(options.only, f"{name} {query}"):
            continue
        data = (options.inputs if name in GENERATED else options.data) / f"{name}.txt"
        if not data.exists():
            subprocess.run([OURS, "generate", *GENERATED[name].split(), "-o", data], check=True)
        ours, other = best_of(options, data, query)
        row(
            f"{name} `{query}`",
            f"{ours.itemsets:,}",
            *pair(ours.work, other.work, 3),
            pair(ours.whole, other.whole, 2)[0],
            pair(ours.megabytes, other.megabytes, 0)[0],
            *([{key: round(value * 1e3) for key, value in ours.phases.items()}] * options.phases),
        )


def start_up(options: argparse.Namespace) -> None:
    heading("Start-up", "Command", "Seconds", "Ratio")
    text, table = options.inputs / "tiny.txt", options.inputs / "tiny.csv"
    text.write_text("1 2 3:6:1 2 3\n1 3:5:2 3\n2 3:4:1 3\n")
    table.write_text("order,item,utility\n1,a,2\n1,b,3\n2,a,1\n2,c,4\n")
    firsts: dict[str, list[float]] = {OURS: [], options.other: []}
    for hui in [*firsts] * 3:
        with tempfile.TemporaryDirectory() as cache:
            firsts[hui].append(run(hui, text, "", HUI_CACHE_DIR=cache).whole)
    row("the first run ever", *pair(min(firsts[OURS]), min(firsts[options.other]), 1))
    options.repeats *= 4
    for label, data in (("a tiny SPMF file", text), ("a tiny CSV file", table)):
        ours, other = best_of(options, data, "")
        row(label, *pair(ours.whole, other.whole, 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("other", help="the other hui's program")
    parser.add_argument("--only", default="", help="a pattern for workloads, or start-up")
    parser.add_argument("--inputs", type=Path, help="a folder to keep the generated data in")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--phases", action="store_true", help="show our milliseconds by phase")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options.inputs = options.inputs or Path(folder)
        workloads(options)
        if re.search(options.only, "start-up"):
            start_up(options)


if __name__ == "__main__":
    main()
