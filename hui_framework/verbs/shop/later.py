"""--later: pair what a customer buys for the first time with what they buy in the days after."""

import re
from dataclasses import replace

import numpy as np

from hui_framework.data.assemble import Part, assemble
from hui_framework.data.chance import size_classes
from hui_framework.data.database import Database
from hui_framework.data.limits import require_few_cells
from hui_framework.data.selection import select
from hui_framework.errors import InputError
from hui_framework.jit import Int32s, Int64s, Record, kernel
from hui_framework.verbs.shop.common import column_of, require_enough

_COARSE = 2.0  # the growth of classes, which here have several sides


def days_in(window: str | int) -> int:
    parts = re.fullmatch(r"(\d{1,4}) ?(d|days?|w|weeks?|)", str(window).strip().lower())
    if not parts or not int(parts[1]):
        raise InputError(f"--later takes a time such as 30d or 4w, not {window!r}.")
    return int(parts[1]) * (7 if parts[2].startswith("w") else 1)


class _Trips(Record):
    """Orders by customer, and then by day."""

    starts: Int64s
    items: Int32s
    utilities: Int64s
    customers: Int64s
    later_starts: Int64s  # by trip: the cells of the trips in the days after it
    later_ends: Int64s
    last_buyer: Int64s  # by item
    ends: Int64s
    first_counts: Int64s
    new_items: Int32s  # empty while they are only counted
    new_utilities: Int64s


def with_later_items(data: Database, days: int) -> Database:
    """A row for each trip with a first purchase. Item `n + item_count` is item `n`, bought later.

    Only a first purchase counts, so that one loyal customer cannot make a pattern.
    """
    customers, dates = (column_of(data, name, "--later") for name in ("customer", "date"))
    rows = np.flatnonzero(customers >= 0)
    require_enough(len(rows), f"{data.source}, where its customers are known, has")
    trips = select(data, rows[np.lexsort((dates[rows], customers[rows]))])
    moments = trips.columns["customer"] << 32 | (trips.columns["date"] - dates.min())
    job = _Trips(starts=trips.starts, items=trips.items, utilities=trips.utilities)
    job.customers = trips.columns["customer"].astype(np.int64)
    job.later_starts, job.later_ends = trips.starts[
        np.searchsorted(moments, [moments, moments + days], "right")
    ]
    job.ends, job.first_counts = ends, first_counts = np.zeros((2, len(trips)), np.int64)
    job.last_buyer = np.full(data.item_count, -1)
    _pair(job)
    require_few_cells(int(ends[-1]), f"{data.source} with --later")
    job.new_items, job.new_utilities = items, utilities = (
        np.empty(ends[-1], np.int32),
        np.empty(ends[-1], np.int64),
    )
    job.last_buyer[:] = -1
    _pair(job)
    is_kept, numbers = first_counts > 0, np.arange(2 * data.item_count, dtype=np.int32)
    part = Part(ends[is_kept], items, utilities, np.empty(0, np.uint8))
    paired = assemble([part], list(map(str, numbers.tolist())), numbers, data.source, 1)
    # Like is set against like: by the trip's size, the customer's trips, and a window cut short.
    own = trips.columns["customer"]
    now, often = (size_classes(sizes, _COARSE) for sizes in (first_counts, np.bincount(own)[own]))
    classes = (now * 64 + often) * 2 + (trips.columns["date"] + days > dates.max())
    return replace(paired, columns={"class": classes[is_kept]})


@kernel
def _pair(job: _Trips) -> None:
    items, new_items, size = job.items, job.new_items, 0
    for trip in range(len(job.ends)):
        first = size
        for item in items[job.starts[trip] : job.starts[trip + 1]]:
            if job.last_buyer[item] != job.customers[trip]:
                job.last_buyer[item] = job.customers[trip]
                if len(new_items):
                    new_items[size], job.new_utilities[size] = item, 0
                size += 1
        job.first_counts[trip] = size - first
        for cell in range(job.later_starts[trip], job.later_ends[trip] * (size > first)):
            if len(new_items):
                new_items[size] = len(job.last_buyer) + items[cell]
                job.new_utilities[size] = job.utilities[cell]
            size += 1
        job.ends[trip] = size
