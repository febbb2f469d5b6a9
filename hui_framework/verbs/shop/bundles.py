"""`hui.bundles`: distinct sets of items that sell together beyond chance."""

from collections import Counter
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from hui_framework.data.by_item import ByItem
from hui_framework.data.chance import LONGEST_JUDGED, expected_in
from hui_framework.data.database import EPOCH, Database, in_own_units
from hui_framework.data.lookup import as_labels
from hui_framework.data.query import DEFAULT_TOP, Amount, Level
from hui_framework.data.selection import select
from hui_framework.data.uplift import FEWEST_ORDERS
from hui_framework.errors import InputError, count_of
from hui_framework.io.arrow import amounts, item_lists
from hui_framework.io.captions import Caption, settings_of
from hui_framework.runs.reading import Data
from hui_framework.runs.table import Table
from hui_framework.support.arguments import is_given, whole_number
from hui_framework.verbs.shop.choosing import Bundle, Wanted, choose
from hui_framework.verbs.shop.common import (
    DEFAULT_LIFT,
    DEFAULT_SIGNIFICANCE,
    NOT_WHY,
    column_of,
    read_orders,
    require_enough,
    require_tests,
)
from hui_framework.verbs.shop.groups import SEASONS, Groups, groups_of

DEFAULT_SURPLUS = "0.01%"
_READING = (
    "The support is the number of orders that hold all of a bundle's items, and the utility is "
    "what those items earn there. The lift is how many times as often as by chance they sell "
    "together, and the surplus is the part of the utility that chance does not explain."
)


def bundles(
    data: Data,
    *,
    top: int = DEFAULT_TOP,
    max_length: int = 4,
    min_lift: float = DEFAULT_LIFT,
    significance: float = DEFAULT_SIGNIFICANCE,
    max_repeats: int = 2,
    min_surplus: Amount | None = None,
    min_support: Amount | None = None,
    min_customers: int | None = None,
    exclude: Any = (),
    holdout: str | date | None = None,
    per: str | None = None,
    threads: int | None = None,
    **table: Any,
) -> Table:
    """Find the bundles that sell together beyond chance, by what that excess is worth.

    Args:
        data: Paths, a data frame, a `Database`, or a list of `{item: utility}` dicts.
        top: How many bundles to give.
        max_length: The most items in a bundle.
        min_lift: How many times as often as by chance a bundle must sell, at least.
        significance: The risk of any false bundle of one length. 1 turns that test off.
        max_repeats: How many bundles an item may be in.
        min_surplus: The least surplus, as a number or a share such as "1%". By default the search
            goes down to 0.01% of all gains, and stops earlier if it would take very long.
        min_support: The fewest orders, or a share of them.
        min_customers: The fewest different customers. It needs the column `customer`.
        exclude: The item, or the items, that no bundle may hold.
        holdout: A day. Bundles are chosen on the orders before it, and scored on the rest.
        per: "month", "quarter" or a column. It adds each bundle's value in each such group.
        threads: How many threads to use. By default it is one for each core.
        **table: The options of `hui.read`, for a sales table.
    """
    asked = {"min_support": min_support, "min_customers": min_customers, "exclude": exclude}
    require_tests(min_lift, significance)
    if not 2 <= whole_number(max_length, "--max-length") <= LONGEST_JUDGED:
        raise InputError(
            f"A bundle has 2 to {LONGEST_JUDGED} items, so --max-length cannot be {max_length}."
        )
    if per is not None and per not in SEASONS and not isinstance(data, Database):
        if is_given(table.get("period")):
            raise InputError("Give --per or --period, not both.")
        table["period"] = per
    whole = read_orders(data, threads, table)
    groups = None if per is None else groups_of(whole, per)
    earlier, later = (whole, None) if holdout is None else _split(whole, holdout)
    if min_customers is not None:
        column_of(whole, "customer", "--min-customers")
    wanted = Wanted(
        whole_number(top, "--top"),
        max_length,
        whole_number(max_repeats, "--max-repeats"),
        0 if min_customers is None else whole_number(min_customers, "--min-customers"),
        Level.parse(min_support or 1, "--min-support").least(len(earlier)),
        min_lift,
        significance,
        Level.parse(
            DEFAULT_SURPLUS if min_surplus is None else min_surplus, "--min-surplus"
        ).threshold(earlier),
        min_surplus is None,
        as_labels(exclude),
        threads,
    )
    chosen, reached = choose(earlier, wanted)
    columns, notes = _columns(earlier, chosen), []
    if later is not None:
        supports, lifts = _supports_and_lifts(later, chosen)
        columns["holdout_support"] = np.array(supports, np.int64)
        columns["holdout_lift"] = pa.array(lifts, pa.float64())
        kept = sum(
            count >= FEWEST_ORDERS and (lift or 0) >= min_lift
            for count, lift in zip(supports, lifts, strict=True)
        )
        notes.append(
            f"The bundles were chosen on the {len(earlier):,} orders before {holdout}, and the "
            f"utility, support and surplus are from those. In the {len(later):,} from then on, "
            f"{kept} of the {len(chosen)} keep a lift of {min_lift:g} on at least {FEWEST_ORDERS} "
            "orders."
        )
    side_by_side = _side_by_side(whole, chosen, groups, [*columns, "pattern"]) if groups else {}
    asked |= {"holdout": holdout, "per": per, "min_lift": min_lift, "max_length": max_length}
    if groups and chosen:
        notes.append(
            f"Under each {per} is what the bundle earns for every thousand orders of that {per}. "
            f"A steady bundle sells alike in all of them, and a {groups.uneven} one mostly in some."
        )
    caption = Caption(
        f"{count_of(len(chosen), 'bundle sells', 'bundles sell')} together beyond chance",
        _READING,
        notes + _on_too_few(chosen, wanted, reached, whole.places) + [NOT_WHY] * bool(chosen),
        settings_of(whole, asked | {"significance": significance}),
        chart=["surplus"],
        shares=["largest_order_share"],
        shaded=list(side_by_side)[1:],
        estimates=["surplus", *list(side_by_side)[1:]],
    )
    return Table(columns | side_by_side, caption)


def _split(data: Database, holdout: str | date) -> tuple[Database, Database]:
    try:
        day = date.fromisoformat(str(holdout)[:10] if isinstance(holdout, date) else str(holdout))
    except ValueError:
        raise InputError(f"--holdout takes a day such as 2024-09-01, not {holdout!r}.") from None
    days = column_of(data, "date", "--holdout")
    is_earlier, period = days < (day - EPOCH).days, settings_of(data, {})["Period"]
    for side, count in (("before", is_earlier.sum()), ("from", (~is_earlier).sum())):
        require_enough(int(count), f"The orders run from {period}, so the time {side} {day} has")
    earlier, later = (select(data, np.flatnonzero(side)) for side in (is_earlier, ~is_earlier))
    return earlier, later


def _columns(data: Database, chosen: list[Bundle]) -> dict[str, Any]:
    starts = np.cumsum([0, *(len(one.items) for one in chosen)])
    items = np.array([item for one in chosen for item in one.items], np.int32)
    gains = [one.utilities.clip(0) for one in chosen]
    columns = {
        "items": item_lists(starts, items, data.labels),
        **({"codes": item_lists(starts, items, data.codes)} if data.codes else {}),
        "utility": amounts(
            np.array([one.utilities.sum() for one in chosen], np.int64), data.places
        ),
        "support": np.array([len(one.rows) for one in chosen], np.int64),
        "lift": np.array([one.lift for one in chosen]),
        "surplus": amounts(np.array([one.surplus for one in chosen]), data.places),
        "largest_order_share": np.array([own.max() / own.sum() for own in gains]),
    }
    if "customer" in data.columns:
        columns["customers"] = np.array([one.customers(data) for one in chosen], np.int64)
    return columns


def _on_too_few(chosen: list[Bundle], wanted: Wanted, reached: int, places: int) -> list[str]:
    if len(chosen) == wanted.top:
        return []
    advice = "Lower --min-surplus or --min-lift, or raise --significance, to see more."
    if reached > wanted.min_surplus:
        advice = "Looking lower could take very long. To do it anyway, give --min-surplus."
    uses = Counter(item for one in chosen for item in one.items)
    overlaps = (
        f", apart from any that would put an item in more than {wanted.max_repeats} (--max-repeats)"
    )
    return [
        f"No {'other ' * bool(chosen)}bundle sells together beyond chance with a surplus of at "
        f"least {in_own_units(reached, places):,}{overlaps * (wanted.max_repeats in uses.values())}"
        f". {advice}"
    ]


def _supports_and_lifts(
    data: Database, chosen: list[Bundle]
) -> tuple[list[int], list[float | None]]:
    """A lift is None where chance would give no order either."""
    by_item = ByItem(data)
    expected = (expected_in(data, np.array(one.items)) for one in chosen)
    supports = [len(by_item.together(one.items)[0]) for one in chosen]
    return supports, [
        support / mean if mean else None for support, mean in zip(supports, expected, strict=True)
    ]


def _side_by_side(
    data: Database, chosen: list[Bundle], groups: Groups, taken: list[str]
) -> dict[str, Any]:
    by_item = ByItem(data)
    orders = [by_item.together(one.items) for one in chosen]
    values = np.array([groups.per_thousand(*own) for own in orders]).reshape(-1, len(groups.names))
    return {"pattern": pa.array([groups.pattern(rows) for rows, _ in orders], pa.string())} | {
        name + " (group)" * (name in taken): amounts(values[:, index], data.places)
        for index, name in enumerate(groups.names)
    }
