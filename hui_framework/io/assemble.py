"""Join what a reader parsed into one exact database."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hui_framework.database import Database
from hui_framework.errors import InputError
from hui_framework.jit import Array, Bytes, Int32s, Int64s, Record, kernel
from hui_framework.parallel import for_each

LARGEST_TOTAL = 2**63 - 2  # leaves room for a threshold just above it
MOST_PLACES = 18
MOST_ITEMS = 20_000_000
LONGEST_BASKET = 1_000_000
MOST_CELLS = 2**31 - 2**16  # the search numbers them in 32 bits


@dataclass
class Part:
    """Consecutive transactions. A cell's utility is `digits / 10**places`."""

    ends: Array  # int64: where each transaction's cells end
    codes: Array  # int32: the reader's own numbers for items
    digits: Array  # int64
    places: Array  # uint8, or empty when all are whole numbers


class _Copy(Record):
    ends: Int64s
    codes: Int32s
    digits: Int64s
    places: Bytes
    item_of: Int32s  # by code
    powers: Int64s  # by a cell's places: its factor
    last_cell: Int32s  # by item: one past where it was last put
    offset: int
    out_ends: Int64s
    items: Int32s
    utilities: Int64s
    gains: int
    losses: int


@kernel
def _copy_part(job: _Copy) -> int:
    """Number the items, scale the utilities, sum repeats. Returns the cells, or -1 on overflow."""
    codes, digits, places, item_of = job.codes, job.digits, job.places, job.item_of
    items, utilities, last_cell, powers = job.items, job.utilities, job.last_cell, job.powers
    scaled = powers[0] > 1
    size = cell = volume = net = 0
    for row in range(len(job.ends)):
        first, end = size, job.ends[row]
        while cell < end:
            item, utility = item_of[codes[cell]], digits[cell]
            if scaled:
                power = powers[places[cell] if len(places) else 0]
                if abs(utility) > LARGEST_TOTAL // power:
                    return -1
                utility *= power
            if abs(utility) > LARGEST_TOTAL - volume:
                return -1
            volume += abs(utility)
            net += utility
            if last_cell[item] > first:
                earlier = utilities[last_cell[item] - 1]
                utilities[last_cell[item] - 1] = earlier + utility
                volume -= abs(earlier) + abs(utility) - abs(earlier + utility)
            else:
                items[size], utilities[size] = item, utility
                size += 1
                last_cell[item] = size
            cell += 1
        job.out_ends[row] = job.offset + size
    job.losses = (volume >> 1) - (net >> 1)
    job.gains = volume - job.losses
    return size


def label_order(label: str) -> tuple[bool, int, str, str]:
    """Whole numbers by value, then words by code point."""
    if label.isascii() and label.isdigit():
        digits = label.lstrip("0")
        return False, len(digits), digits, label
    return True, 0, "", label


def number_items(labels: Sequence[str]) -> tuple[list[str], Array]:
    """The distinct labels in order, and each given label's number."""
    require_few_items(len(unique := set(labels)), "The data")
    distinct = sorted(unique, key=label_order)
    number = {label: index for index, label in enumerate(distinct)}
    return distinct, np.array([number[label] for label in labels], np.int32)


def distinct_names(codes: Sequence[str], names: Sequence[str]) -> list[str]:
    """Two items of one name stay two items: each gets its code after the name."""
    owners = Counter(name for _, name in set(zip(codes, names, strict=True)))
    return [
        f"{name} ({code})" if owners[name] > 1 and name != code else name
        for code, name in zip(codes, names, strict=True)
    ]


def too_large(source: str, places: int = 0) -> InputError:
    counted = f", counted in units of {places} decimal places," if places else ""
    return InputError(
        f"{source}: the utilities{counted} add up to more than the limit on totals, "
        f"{LARGEST_TOTAL:,} (64 bits). Use a larger unit or fewer decimal places."
    )


def require_few_cells(count: int, source: str) -> None:
    if count > MOST_CELLS:
        raise InputError(
            f"{source}: more than the limit of {MOST_CELLS:,} item occurrences on one machine. "
            "Mine it as partitioned Parquet, with --scheduler."
        )


def require_few_items(count: int, source: str) -> None:
    if count > MOST_ITEMS:
        raise InputError(
            f"{source}: more than the limit of {MOST_ITEMS:,} distinct items. Is the item column "
            "the right one?"
        )


def assemble(
    parts: list[Part], labels: Sequence[str], item_of: Array, source: str, threads: int
) -> Database:
    """`item_of` gives each code's index in `labels`. Parts are released as they are copied."""
    places = max((int(part.places.max(initial=0)) for part in parts), default=0)
    rows = np.cumsum([0, *(len(part.ends) for part in parts)]).tolist()
    cells = np.cumsum([0, *(len(part.codes) for part in parts)]).tolist()
    require_few_cells(cells[-1], source)
    starts = np.zeros(rows[-1] + 1, np.int64)
    items, utilities = np.empty(cells[-1], np.int32), np.empty(cells[-1], np.int64)
    waiting = dict(enumerate(parts))
    parts.clear()

    def copy(index: int) -> tuple[int, int, int]:
        job = _Copy(
            **vars(waiting.pop(index)),
            item_of=item_of,
            powers=10 ** np.arange(places, -1, -1),
            last_cell=np.zeros(len(labels), np.int32),
            offset=cells[index],
            out_ends=starts[rows[index] + 1 :],
            items=items[cells[index] :],
            utilities=utilities[cells[index] :],
        )
        return _copy_part(job), job.gains, job.losses

    copied = for_each(copy, range(len(waiting)), threads)
    sizes, gains, losses = (list(column) for column in zip((0, 0, 0), *copied, strict=True))
    if min(sizes) < 0 or sum(gains) + sum(losses) > LARGEST_TOTAL:
        raise too_large(source, places)
    end = 0
    for index, size in enumerate(sizes[1:]):
        if gap := cells[index] - end:  # left by repeated items
            for array in (items, utilities):
                array[end : end + size] = array[end + gap : end + gap + size]
            starts[rows[index] + 1 : rows[index + 1] + 1] -= gap
        end += size
    database = Database(
        starts=starts,
        items=items[:end],
        utilities=utilities[:end],
        labels=labels,
        places=places,
        gains=sum(gains),
        losses=sum(losses),
        source=source,
    )
    if end > LONGEST_BASKET and (longest := database.longest) > LONGEST_BASKET:
        name = database.transaction_name(int(np.diff(starts).argmax()))
        raise InputError(
            f"{source}: transaction {name} has {longest:,} items, over the limit of "
            f"{LONGEST_BASKET:,}. Are the transactions told apart rightly?"
        )
    return database
