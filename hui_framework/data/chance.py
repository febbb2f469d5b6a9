"""What chance would give, judged among baskets of like size. Large baskets hold everything."""

import math
from dataclasses import dataclass

import numpy as np

from hui_framework.jit import Array

PAYS, DOES_NOT_PAY, CANNOT_TELL = "pays", "does not pay", "cannot tell"
LONGEST_JUDGED = 16  # items: every way to split a bundle is tried

_GROWTH = 1.3  # from one class of sizes to the next
_FEWEST_ORDERS = 10
_LEAST_MATCHED = 0.8  # of an item's orders


def size_classes(sizes: Array) -> Array:
    """0 for no items. Each of the first six sizes has a class of its own."""
    classes = np.log(np.maximum(sizes, 1)) / math.log(_GROWTH)
    return np.where(sizes > 0, classes.astype(np.int64) + 1, 0)


def expected_support(held: Array, length: int, sizes: Array) -> float:
    """The most that two independent parts of a bundle would give, over all ways to split it.

    For each transaction, `held` has a bit for each of the bundle's items that it holds.
    """
    classes, whole = size_classes(sizes), 2**length - 1
    counts = np.bincount(classes << length | held, minlength=(classes.max() + 1) << length)
    counts = counts.reshape(-1, whole + 1)
    for bit in range(length):  # from "exactly these items" to "at least these"
        halves = counts.reshape(len(counts), -1, 2, 1 << bit)
        halves[:, :, 0] += halves[:, :, 1]
    if length == 1:
        return float(counts[:, 1].sum())
    together = counts / np.maximum(counts[:, :1], 1) * counts[:, ::-1]
    return float(together.sum(axis=0)[1:whole].max())


def poisson_tail(count: int, mean: float) -> float:
    """The chance of at least `count`, or 1 where that is no more than the mean."""
    if count <= mean:
        return 1.0
    first = math.exp(count * math.log(mean) - mean - math.lgamma(count + 1))
    later = np.cumprod(mean / np.arange(count + 1, count + 20 + 8 * math.isqrt(count)))
    return first * (1 + float(later.sum()))


@dataclass(frozen=True)
class Uplift:
    """What the rest of an item's orders earns beyond like orders, with a 95% interval."""

    value: float
    margin: float  # infinite with too few orders to judge

    def verdict(self, loss: float) -> str:
        if self.value - self.margin > loss:
            return PAYS
        return DOES_NOT_PAY if self.value + self.margin < loss else CANNOT_TELL


def uplift(has_item: Array, rest: Array, other_lines: Array) -> Uplift:
    """Each array is by transaction. `rest` is what its `other_lines` earn."""
    classes = size_classes(other_lines)

    def total(values: Array | bool, among: Array) -> Array:
        return np.bincount(classes, values * among)

    own_count, peer_count = total(True, has_item), total(True, ~has_item)
    is_matched = peer_count > 1
    is_matched[0] = True  # with no other line, there is nothing to compare
    # By the line, as the orders of a class that hold any one item are among its larger ones.
    peer_lines = np.maximum(total(other_lines, ~has_item), 1)
    excess = rest - (total(rest, ~has_item) / peer_lines)[classes] * other_lines
    value = float(total(excess, has_item)[is_matched].sum())
    matched = int(own_count[is_matched].sum())
    if matched < max(_FEWEST_ORDERS, _LEAST_MATCHED * own_count.sum()):
        return Uplift(value, math.inf)
    peer_variance = (total(excess**2, ~has_item) / np.maximum(peer_count - 1, 1))[is_matched]
    own = excess[has_item & is_matched[classes]]
    # Sales have long tails. A few orders may miss theirs, or rest on one, so take the wider spread.
    variance = max(matched * float(own.var(ddof=1)), float(own_count[is_matched] @ peer_variance))
    variance += float((own_count**2 / np.maximum(peer_count, 1))[is_matched] @ peer_variance)
    return Uplift(value, (1.96 + 2.7 / (matched - 1)) * math.sqrt(variance))  # near Student's t
