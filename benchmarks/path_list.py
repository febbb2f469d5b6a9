"""The paths that `paths.py` times. Each feature belongs here, once for each of its interfaces."""

import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

import hui_framework as hui

BASKETS = 100_000  # of about ten lines each, in the large input
LEVEL = "--min-utility 0.05%"
ITEMSETS = 200_000  # in the large result

Task = Callable[[], object]
PATHS: dict[str, Callable[[float], Task]] = {}  # given the scale, each sets up what is timed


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
command(f"mine data.txt {LEVEL} --at-least lift=1.5 --max-length 4")
command(f"mine data.txt {LEVEL} --at-most average-period=5000")
command("mine dated.csv --period day --at-least on-shelf-share=0.001 --min-support 0.02%")
command("mine data.txt --skyline")
command(f"mine bare.csv --no-header --transaction 1 --item 2 --utility 3 {LEVEL}")
command(f"mine lists.txt --count {LEVEL}")
command("mine wide.csv --wide --top 1000")
command(f"mine shopify.csv {LEVEL}")
command(
    "mine shopify.csv --transaction Name --item 'Lineitem sku' --utility 'Lineitem price' "
    f"--discount-rate 'Lineitem discount' {LEVEL}"
)
command(f"mine dated.csv --transaction client --transaction day --item item {LEVEL}")
command(f"mine dated.csv --where day>=2024-05-01 {LEVEL}")
command("mine data.txt --taxonomy tree.txt --min-utility 0.2%")
command("mine data.csv --count --min-utility 0.05%")
command(f"mine data.csv --products products.csv --where department!=d3 {LEVEL}")
command("mine data.csv --products products.csv --levels aisle,department --min-utility 2%")
for name in ("bundles", "offers", "leaders"):
    command(f"{name} dated.csv")
command("bundles dated.csv --date day --holdout 2024-05-01 --per month -o out.html")
command("bundles dated.csv --products products.csv --where department=d0")
command("bundles dated.csv --customer client --min-customers 5 -o out.xlsx")
command("offers dated.csv --date day --customer client --later 30d")
command(f"mine data.txt {LEVEL} --stream")
command("mine data.txt --format table")
command(f"mine dense.txt --top {{n:{ITEMSETS}}}")
command(f"mine dense.txt --top {{n:{ITEMSETS}}} --show average-utility")
command("describe data.txt --time-limit 100")
command("explain data.txt {best}")
command("explain data.csv {item} -o out.csv")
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
for label, verb in {
    'hui.mine(rank="bond")': lambda data: hui.mine(data, min_utility="0.05%", rank="bond"),
    "hui.mine(minimal=True)": lambda data: hui.mine(data, min_utility="0.05%", minimal=True),
    "hui.mine(skyline=True)": lambda data: hui.mine(data, skyline=True),
    "hui.describe": lambda data: hui.describe(data),
    "hui.explain": lambda data: hui.explain(data, data.labels[:1]),
    "hui.bundles": lambda data: hui.bundles(data).to_pandas(),
    'hui.bundles(per="month")': lambda data: hui.bundles(data, per="month").to_pandas(),
    "hui.offers": lambda data: hui.offers(data).to_pandas(),
    'hui.offers(later="30d")': lambda data: hui.offers(data, later="30d").to_pandas(),
    "hui.leaders": lambda data: hui.leaders(data).to_pandas(),
}.items():
    python(f"`{label}`", lambda _: hui.read("dated.csv", date="day", customer="client"), verb)
for label, options in {
    'products, where="department!=d3"': {"products": "products.csv", "where": "department!=d3"},
    "products, levels": {"products": "products.csv", "levels": ["aisle", "department"]},
    "count=True": {"count": True},
}.items():
    python(
        f"`hui.read({label})` of pandas",
        lambda scale: table(scale).to_pandas(),
        lambda frame, options=options: hui.read(frame, **options),
    )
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
