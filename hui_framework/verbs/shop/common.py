"""What the advice commands share."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from hui_framework.data.database import Database
from hui_framework.errors import InputError
from hui_framework.io.formats import with_any_date
from hui_framework.jit import Array
from hui_framework.runs.reading import Data
from hui_framework.verbs.judged import read_to_judge

DEFAULT_LIFT, DEFAULT_SIGNIFICANCE = 1.5, 0.05
FEWEST_ORDERS = 30
NOT_WHY = "Sales show what goes together, not why: try a change before you rely on it."


def read_orders(data: Data, threads: int | None, table: dict[str, Any]) -> Database:
    database = read_to_judge(data, with_any_date(table) | {"threads": threads}, "This command")
    require_enough(len(database), f"{database.source} has")
    return database


def require_enough(orders: int, whose: str) -> None:
    if orders < FEWEST_ORDERS:
        raise InputError(
            f"{whose} too few orders to tell a pattern from chance: {orders}, where it takes at "
            f"least {FEWEST_ORDERS}."
        )


def column_of(data: Database, name: str, option: str) -> Array:
    if name not in data.columns:
        raise InputError(f"{option} needs each order's {name}. Name its column with --{name}.")
    return data.columns[name]


def require_tests(min_lift: Any, significance: Any) -> None:
    if not (isinstance(min_lift, int | float) and 1 <= min_lift < 1e9):
        raise InputError(f"--min-lift takes a number of at least 1, not {min_lift!r}.")
    if not (isinstance(significance, int | float) and 0 < significance <= 1):
        raise InputError(
            f"--significance takes a number above 0 and up to 1, not {significance!r}."
        )


def named(data: Database, heading: str, items: Sequence[int] | Array) -> dict[str, Any]:
    """A column of the items' labels, and one of their codes if they have labels."""
    code = "code" if heading == "item" else f"{heading}_code"
    names = {heading: data.labels} | ({code: data.codes} if data.codes else {})
    return {
        key: pa.array(own, pa.large_string()).take(pa.array(items, pa.int64()))
        for key, own in names.items()
    }
