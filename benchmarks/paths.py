"""Time every feature through every interface, on tiny and large inputs and at ten times the size.

Prints the table of docs/performance.md. All the data is generated here.
"""

import argparse
import gzip
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import hui_framework as hui

SCALES = {"tiny": 0.0002, "large": 1, "tenfold": 10}
BASKETS = 100_000  # of about ten lines each, in the large input
LEVEL = "--min-utility 0.05%"
ITEMSETS = 200_000  # in the large result
INTERRUPTED = [
    "mine many.csv -a fhn --closed -o out.txt",
    "mine data.xlsx -o out.html",
    "mine dense.txt --top 2000000 -o out.parquet",
]

Task = Callable[[], object]
PATHS: dict[str, Callable[[float], Task]] = {}  # given the scale, each sets up what is timed


def make_inputs(scale: float) -> None:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.csv

    from hui_framework.data.synthetic import Shape, generate
    from hui_framework.io.arrow import lines_table

    def shop(baskets: float, **shape: Any) -> hui.Database:
        shape = {"items": 7000, "length": 10, "skew": 0.6, "seed": 31} | shape
        shape["length"] = min(shape["length"], 4) if scale < 1 else shape["length"]
        return generate(Shape(max(int(baskets * scale), 5), **shape))

    data = shop(BASKETS, losses=0.15, returns=0.01)
    for name in ("data.txt", "data.csv", "data.parquet"):
        hui.convert(data, name)
    hui.convert(shop(BASKETS), "gains.txt")
    hui.convert(shop(BASKETS / 10, losses=0.15), "data.xlsx")
    hui.convert(shop(BASKETS, items=max(int(BASKETS * scale), 50), skew=0.3), "many.txt")
    hui.convert("many.txt", "many.csv")
    hui.convert(generate(Shape(3000, 40, 18, seed=31)), "dense.txt")
    Path("data.csv.gz").write_bytes(gzip.compress(Path("data.csv").read_bytes(), 1))
    Path("words.txt").write_text(re.sub(r"(?m)^[^:]*", _as_words, Path("data.txt").read_text()))
    lines = lines_table(data)
    cents = pc.utf8_lpad(pc.bit_wise_and(lines["utility"], 63).cast(pa.string()), 2, "0")
    export = {
        "Order": pc.binary_join_element_wise("B", lines["transaction"].cast(pa.string()), "-"),
        "SKU": lines["item"],
        "Name": pc.binary_join_element_wise("Käse", lines["item"].cast(pa.string()), " "),
        "Qty": pc.add(pc.bit_wise_and(lines["transaction"], 3), 1),
        "Price": pc.binary_join_element_wise(
            lines["utility"].cast(pa.string()), ",", cents, " €", ""
        ),
    }
    pyarrow.csv.write_csv(pa.table(export), "export.csv", pyarrow.csv.WriteOptions(delimiter=";"))
    Path("profits.csv").write_text("item,profit\n" + "".join(f"{n},1.5\n" for n in data.labels))
    judged = lines if scale >= 1 else lines_table(shop(10 * BASKETS, losses=0.15))  # enough orders
    orders = judged["transaction"].cast(pa.int32())
    days = pc.add(pc.bit_wise_and(pc.multiply(orders, 37), 255), 19_723)  # from 2024-01-01
    dated = judged.append_column("day", days.cast(pa.int32()).cast(pa.date32()))
    pyarrow.csv.write_csv(dated.append_column("client", pc.divide(orders, 4)), "dated.csv")
    products = "".join(f"{n},a{int(n) % 700},d{int(n) % 20}\n" for n in data.labels)
    Path("products.csv").write_text("item,aisle,department\n" + products)
    Path("best").write_text(" ".join(hui.mine(data, top=1, min_length=2, advice=False)[0].items))


def _as_words(match: re.Match[str]) -> str:
    return "sku" + match[0].replace(" ", " sku") if match[0] else ""


def command(line: str) -> None:
    """`{n}` is a size that grows with the scale, and `{best}` the items of a bundle."""
    from hui_framework.cli.main import main

    def set_up(scale: float) -> Task:
        best = Path("best").read_text().split()
        words = line.format(best=" ".join(best), item=best[0], n=_Scaled(scale))

        def task() -> None:
            for made in Path().glob("new.*"):
                made.unlink()
            if main(shlex.split(words)):
                raise SystemExit(f"hui {words} failed.")

        return task

    shown = re.sub(r"\{n:(\d+)\}", r"\1", line).format(best="ITEM...", item="ITEM")
    PATHS[f"`hui {shown}`"] = set_up


class _Scaled(float):
    def __format__(self, size: str) -> str:
        return str(max(int(int(size) * self), 1))


for name in ("data.txt", "words.txt", "many.txt", "data.csv", "many.csv", "data.csv.gz"):
    command(f"mine {name} {LEVEL}")
for name in ("data.parquet", "data.xlsx", "export.csv --label Name"):
    command(f"mine {name} {LEVEL} --min-support 0.02%")
command(f"mine export.csv --profits profits.csv {LEVEL}")
for name in ("efim", "fhn", "huiniv-mine"):
    command(f"mine data.txt -a {name} {'--min-utility 0.3%' if 'iv' in name else LEVEL}")
for name in ("fhm", "hui-miner", "d2hup", "two-phase"):
    command(f"mine gains.txt -a {name} {'--min-utility 0.3%' if 'two' in name else LEVEL}")
for query in ("--closed", "--maximal", "--min-support 0.05%", "--min-length 3", "--max-length 2"):
    command(f"mine data.txt {LEVEL} {query}")
for query in (f"{LEVEL} --include {{item}}", f"{LEVEL} --exclude {{item}}", "--top 1000"):
    command(f"mine data.txt {query}")
for query in ("--minimal", "--generators", "--include-any {item}"):
    command(f"mine data.txt {LEVEL} {query}")
for name in ("average-utility", "all-confidence", "bond", "occupancy", "max-period", "surplus"):
    command(f"mine data.txt {LEVEL} --max-length 4 --rank {name}")
for name in ("hup-miner", "hminer", "up-growth", "up-growth-plus", "ihup"):
    command(f"mine gains.txt -a {name} {LEVEL if 'miner' in name else '--min-utility 0.3%'}")
command("mine data.txt --skyline")
command("mine data.csv --count --min-utility 0.05%")
command(f"mine data.csv --products products.csv --where department!=d3 {LEVEL}")
command("mine data.csv --products products.csv --levels aisle,department --min-utility 2%")
for name in ("bundles", "offers", "leaders"):
    command(f"{name} dated.csv")
command("bundles dated.csv --date day --holdout 2024-05-01 --per month -o out.html")
command("offers dated.csv --date day --customer client --later 30d")
command(f"mine data.txt {LEVEL} --stream")
command("mine data.txt --format table")
command(f"mine dense.txt --top {{n:{ITEMSETS}}}")
command("describe data.txt --time-limit 100")
command("explain data.txt {best}")
for name in ("out.txt", "out.csv", "out.parquet"):
    command(f"convert data.txt -o {name}")
command(f"generate --transactions {{n:{BASKETS}}}")
command(f"compare data.txt -a fold -a efim {LEVEL} --repeats 1")
command("check fhn --cases {n:300}")
command("trace ../tiny/data.txt --min-utility 5%")
for name in ("algorithms", "plugins", "new bound new"):
    command(name)


def python(label: str, prepare: Callable[[float], Any], use: Callable[[Any], object]) -> None:
    PATHS[label] = lambda scale: (lambda given: lambda: use(given))(prepare(scale))


def table(_: float) -> Any:
    import pyarrow.parquet

    return pyarrow.parquet.read_table("data.parquet")


def polars_frame(_: float) -> Any:
    import polars

    return polars.read_parquet("data.parquet")


def baskets(_: float, unit: float = 1) -> list[dict[int, float]]:
    rows = hui.read("data.txt").transactions()
    return [dict(zip(items.tolist(), (own * unit).tolist(), strict=True)) for items, own in rows]


def result_of(count: int) -> Callable[[float], hui.Result]:
    return lambda scale: hui.mine("dense.txt", top=max(int(count * scale), 5), advice=False)


python("`hui.read` of Arrow", table, hui.read)
python("`hui.read` of pandas", lambda scale: table(scale).to_pandas(), hui.read)
python("`hui.read` of Polars", polars_frame, hui.read)
python("`hui.read` of dicts", baskets, hui.read)
python("`hui.read` of dicts of floats", lambda scale: baskets(scale, 0.01), hui.read)
python("`hui.mine` of a `Database`", lambda _: hui.read("data.txt"), hui.mine)
for name in ("to_arrow", "to_pandas", "to_polars"):
    python(f"`result.{name}()`", result_of(ITEMSETS), getattr(hui.Result, name))
python("`list(result)`", result_of(ITEMSETS), list)
for name, count in {
    "txt": 0,
    "jsonl": 0,
    "csv": 0,
    "parquet": 0,
    "xlsx": 20_000,
    "html": 5000,
}.items():
    python(
        f"`result.write` of {count or ITEMSETS:,} as .{name}",
        result_of(count or ITEMSETS),
        lambda result, name=name: result.write(f"out.{name}"),
    )


def python_seconds(task: Task) -> float:
    """An estimate: the lines of Python that it runs, at the price of those in a simple loop."""
    lines = 0

    def count(*_: object) -> Any:
        nonlocal lines
        lines += 1
        return count

    threading.settrace(count)
    sys.settrace(count)
    task()
    sys.settrace(None)
    return lines * timeit.timeit("x.append(str(len(x)))", "x = []", number=10**5) / 10**5


def measure_here(label: str, scale: str) -> dict[str, float]:
    from hui_framework.runs.stats import peak_memory_bytes

    task = PATHS[label](SCALES[scale])
    seconds = [timeit.timeit(task, "import gc; gc.enable()", number=1)]
    peak = peak_memory_bytes()
    while scale != "tiny" and (len(seconds) < 2 or (len(seconds) < 7 and sum(seconds) < 8)):
        seconds.append(timeit.timeit(task, "import gc; gc.enable()", number=1))
    in_python = python_seconds(task) if scale == "large" else 0
    return {"seconds": min(seconds), "peak": peak, "python": in_python}


def measure(label: str, folder: Path, scale: str) -> dict[str, float]:
    started = time.perf_counter()
    call = [sys.executable, Path(__file__).resolve(), "--child", label, scale]
    done = subprocess.run(
        call, cwd=folder / scale, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    if done.returncode:
        sys.exit(f"{label}, {scale}: {done.stderr.decode()}")
    return json.loads(done.stderr.splitlines()[-1]) | {"process": time.perf_counter() - started}


def report(folder: Path, pattern: str) -> None:
    from common import heading, row

    for scale, factor in SCALES.items():
        if not (folder / scale).exists():
            (folder / scale).mkdir(parents=True)
            os.chdir(folder / scale)
            make_inputs(factor)
    columns = "Tiny, s", "Large, s", "Tenfold, s", "Time", "Peak MB", "Memory", "Python"
    heading("Every path", "Path", *columns)
    for label in filter(re.compile(pattern).search, PATHS):
        _, tiny, large, tenfold = (measure(label, folder, scale) for scale in ("tiny", *SCALES))
        row(
            label,
            f"{tiny['process']:.2f}",
            *(f"{run['seconds']:.3f}" for run in (large, tenfold)),
            f"{tenfold['seconds'] / large['seconds']:.1f}x",
            f"{tenfold['peak'] / 1e6:,.0f}",
            f"{tenfold['peak'] / large['peak']:.1f}x",
            f"{min(large['python'] / large['seconds'], 1):.0%}",
        )

    if re.search(pattern, "Ctrl-C"):
        heading("Ctrl-C at 20 moments of a run on the tenfold input", "Command", "Longest wait, s")
        for line in INTERRUPTED:
            row(f"`hui {line}`", f"{longest_wait(line, folder / 'tenfold'):.2f}")


def longest_wait(line: str, folder: Path) -> float:
    call, waits = [sys.executable, "-m", "hui_framework", *line.split()], []
    quiet: dict[str, Any] = {
        "cwd": folder,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    whole = timeit.timeit(lambda: subprocess.run(call, check=True, **quiet), number=1)
    for moment in range(1, 21):
        with subprocess.Popen(call, **quiet) as process:
            time.sleep(whole * moment / 21)
            process.send_signal(signal.SIGINT)
            waits.append(timeit.timeit(process.wait, number=1))
        if process.returncode not in (0, 130, -signal.SIGINT):
            sys.exit(f"{line}: Ctrl-C ended it with status {process.returncode}")
    return max(waits)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="paths whose label matches")
    parser.add_argument("--inputs", type=Path, help="keep the generated files here, to reuse them")
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        print(json.dumps(measure_here(*options.child)), file=sys.stderr)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            report((options.inputs or Path(scratch)).resolve(), options.only)
