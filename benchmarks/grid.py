"""Time every kind of query on every real data set, to find the ones that hang."""

import argparse
import re
from pathlib import Path
from typing import Any

import hui_framework as hui
from common import heading, row
from hui_framework.errors import TimeLimitError
from hui_framework.jit.kernels import compiler

SETS = (
    *("chess", "mushroom", "bms", "foodmart", "retail", "ecommerce", "synthetic", "fruithut"),
    *("liquor", "chess_negative", "mushroom_negative", "retail_negative", "online_retail"),
)
MEASURES = (
    *("average-utility", "all-confidence", "bond", "occupancy"),
    *("max-period", "average-period", "on-shelf-share"),
)
COMMONEST = "the commonest item"
# Each is a top 20 unless it says otherwise.
QUERIES: list[dict[str, Any]] = [
    {},
    {"top": 10_000},
    *({"max_length": most} for most in (2, 3, 5, 10, 20)),
    {"max_length": 5, "top": 10_000},
    *({"min_length": least} for least in (3, 10)),
    *({"min_support": least} for least in (5, "1%")),
    {"include": COMMONEST},
    {"include": COMMONEST, "closed": True},
    {"closed": True},
    {"closed": True, "top": 1000},
    {"closed": True, "max_length": 5},
    {"maximal": True},
    {"maximal": True, "top": 1000},
    *({"maximal": True, "max_length": most} for most in (2, 3)),
    {"maximal": True, "min_support": "1%"},
    {"minimal": True},
    {"generators": True},
    {"skyline": True},
    {"rank": "average-utility"},
    *({"rank": name, "min_length": 2, "min_support": "1%"} for name in MEASURES[1:4]),
    *({"at_most": {name: 1000}} for name in MEASURES[4:6]),
    {"rank": "on-shelf-share"},
]


def load(folder: Path, name: str) -> hui.Database:
    """Data with no periods is cut into twelve."""
    data = hui.read(next(folder.glob(f"{name}.*")))
    if "period" in data.columns:
        return data
    return data.with_column("period", [12 * row // len(data) for row in range(len(data))])


def as_options(query: dict[str, Any]) -> str:
    def spelt(value: Any) -> str:
        if isinstance(value, dict):
            return "".join(f" {name}={limit}" for name, limit in value.items())
        return "" if value is True else " ITEM" if value == COMMONEST else f" {value}"

    options = (f"--{key.replace('_', '-')}{spelt(value)}" for key, value in query.items())
    return " ".join(options) or "--top 20"


def timed(data: hui.Database, query: dict[str, Any], cap: float) -> str:
    if "include" in query:
        query = query | {"include": data.labels[data.supports().argmax()]}
    started = compiler.clock()
    try:
        hui.mine(data, **query, time_limit=cap, advice=False)
    except TimeLimitError:
        return f"**over {cap:g}**"
    except hui.HuiError:
        return "refused"
    return f"{compiler.clock() - started:.2f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--cap", type=float, default=5, help="seconds for each query")
    parser.add_argument("--only", default="", help="a regular expression for the queries")
    parser.add_argument("--sets", default="", help="a regular expression for the data sets")
    options = parser.parse_args()
    sets = {name: load(options.data, name) for name in SETS if re.search(options.sets, name)}
    heading("Every kind of query on every data set", "Query", *sets)
    for query in QUERIES:
        if re.search(options.only, label := as_options(query)):
            row(f"`{label}`", *(timed(data, query, options.cap) for data in sets.values()))
