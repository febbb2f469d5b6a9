"""The limits on data, and the errors past them. docs/mining.md lists them."""

import numpy as np

from hui_framework.data.database import Database
from hui_framework.errors import InputError

LARGEST_TOTAL = 2**63 - 2  # leaves room for a threshold just above it
MOST_PLACES = 18
MOST_ITEMS = 20_000_000
LONGEST_BASKET = 1_000_000
MOST_CELLS = 2**31 - 2**16  # the search numbers them in 32 bits
ALWAYS_UNPACKED, MOST_EXPANSION = 256 * 2**20, 200  # bytes, and a ratio; real data is near 10


def totals_too_large(places: int = 0) -> str:
    counted = f", counted in units of {places} decimal places," if places else ""
    return (
        f"the utilities{counted} add up to more than the limit on totals, "
        f"{LARGEST_TOTAL:,} (64 bits). Use a larger unit or fewer decimal places."
    )


def too_large(source: str, places: int = 0) -> InputError:
    return InputError(f"{source}: {totals_too_large(places)}")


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


def require_short_baskets(database: Database) -> None:
    if len(database.items) > LONGEST_BASKET and (longest := database.longest) > LONGEST_BASKET:
        name = database.transaction_name(int(np.diff(database.starts).argmax()))
        raise InputError(
            f"{database.source}: transaction number {name} has {longest:,} items, over the limit "
            f"of {LONGEST_BASKET:,}. Are the transactions told apart rightly?"
        )


def require_sane_unpacking(packed: int, unpacked: int, name: object) -> None:
    """Refuse the file `name` if it unpacks to so many bytes that it may be a trap."""
    if unpacked > max(ALWAYS_UNPACKED, MOST_EXPANSION * packed):
        raise InputError(
            f"{name} unpacks to more than {MOST_EXPANSION} times its size, which is the limit "
            f"above {ALWAYS_UNPACKED >> 20} MiB. If you trust it, unpack it or save it anew."
        )
