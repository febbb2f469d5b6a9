"""Seeded synthetic shops, for benchmarks and experiments."""

from dataclasses import dataclass

import numpy as np

from hui_framework.data.assemble import Part, assemble
from hui_framework.data.database import Database
from hui_framework.data.limits import MOST_CELLS
from hui_framework.errors import InputError
from hui_framework.jit import Array

_CHUNK_CELLS = 1 << 20
_BUNDLE_SIZE = 4


@dataclass(frozen=True)
class Shape:
    """Items are drawn by popularity, alone or in planted bundles, and no basket holds one twice.

    Unit profits are log-normal up to 1,000 and quantities run from 1 to 5, as in the FHN paper.
    """

    transactions: int = 10_000
    items: int = 1_000
    length: float = 10  # the mean; lengths are Poisson
    losses: float = 0.0  # the share of items that sell at a loss
    returns: float = 0.0  # the share of lines whose sign is flipped, so that items have both
    skew: float = 0.7  # the Zipf exponent of popularity; 0 is uniform
    bundles: float = 0.5  # the share of lines that come from bundles
    seed: int = 0

    def __post_init__(self) -> None:
        limits = {
            "transactions": (1, MOST_CELLS // max(self.length, 1) // 2),
            "items": (1, 10**7),
            "length": (1, self.items),
            "skew": (0, 3),
            "seed": (0, 2**63),
            **dict.fromkeys(("losses", "returns", "bundles"), (0, 1)),
        }
        for name, (least, most) in limits.items():
            if not least <= (value := getattr(self, name)) <= most:
                raise InputError(f"--{name} must be from {least} to {most:,.0f}, not {value:g}.")


def generate(shape: Shape) -> Database:
    random = np.random.default_rng(shape.seed)
    profits = np.clip(random.lognormal(3, 1, shape.items), 1, 1000).astype(np.int64)
    profits[random.permutation(shape.items)[: round(shape.losses * shape.items)]] *= -1
    popularity = random.permutation(np.arange(1.0, shape.items + 1) ** -shape.skew)
    popularity /= popularity.sum()
    bundles = random.choice(shape.items, (max(shape.items // 5, 1), _BUNDLE_SIZE), p=popularity)
    parts, chunk = [], max(1, int(_CHUNK_CELLS // shape.length))
    for first in range(0, shape.transactions, chunk):
        count = min(chunk, shape.transactions - first)
        lengths = np.clip(random.poisson(shape.length, count), 1, shape.items)
        codes = _fill_baskets(random, lengths, popularity, bundles, shape.bundles)
        utilities = profits[codes] * random.integers(1, 6, len(codes))
        utilities[random.random(len(codes)) < shape.returns] *= -1
        parts.append(Part(lengths.cumsum(), codes, utilities, np.empty(0, np.uint8)))
    used = np.zeros(shape.items, bool)
    for part in parts:
        used[part.codes] = True
    labels = list(map(str, (np.flatnonzero(used) + 1).tolist()))
    return assemble(parts, labels, used.cumsum(dtype=np.int32) - 1, "generated data", 1)


def _fill_baskets(
    random: np.random.Generator, lengths: Array, popularity: Array, bundles: Array, share: float
) -> Array:
    """The items of each basket in turn, ascending."""
    items, baskets = len(popularity), np.arange(len(lengths))
    owners = np.repeat(baskets, random.binomial(lengths // _BUNDLE_SIZE, share))
    chosen = (random.random(len(owners)) ** 2 * len(bundles)).astype(np.int64)
    cells = _distinct((owners[:, None] * items + bundles[chosen]).ravel())
    while (missing := lengths - np.bincount(cells // items, minlength=len(lengths))).any():
        owners = np.repeat(baskets, missing)
        drawn = owners * items + random.choice(items, len(owners), p=popularity)
        cells = _distinct(np.concatenate([cells, drawn]))
        popularity = 0.8 * popularity + 0.2 / items  # or a nearly full basket would never fill
    return (cells % items).astype(np.int32)


def _distinct(values: Array) -> Array:
    values = np.sort(values)
    distinct: Array = values[np.diff(values, prepend=-1) != 0]
    return distinct
