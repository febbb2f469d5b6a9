"""Regroup pieces of data into buckets, with no call holding more than about one piece."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from hui_framework.cluster.connection import Future

_MOST_WAYS = 12  # straight to all buckets would take pieces times buckets calls


@dataclass(frozen=True)
class Shuffle:
    cut: Callable[[Future, range], Future]  # what some buckets need of a piece
    join: Callable[[list[Future]], Future]
    pieces_for: Callable[[range], int]  # how many pieces some buckets fill, at most

    def run(self, pieces: list[Future], buckets: range) -> Iterator[Future]:
        """Each bucket in turn. Work is submitted only as it is asked for. Empties `pieces`."""
        levels = max(1, math.ceil(math.log(len(buckets), _MOST_WAYS)))
        ways = math.ceil(len(buckets) ** (1 / levels))
        bounds = sorted({len(buckets) * way // ways for way in range(ways + 1)})
        parts: dict[range, list[Future]] = {buckets[a:b]: [] for a, b in pairwise(bounds)}
        while pieces:  # piece by piece, so that each comes back from the disk only once
            piece = pieces.pop()
            for some, cuts in parts.items():
                cuts.append(self.cut(piece, some))
        del piece
        for some in list(parts):
            count = 1 if len(some) == 1 else min(len(parts[some]), self.pieces_for(some))
            joined = [self.join(parts[some][first::count]) for first in range(count)]
            del parts[some]
            yield from joined if len(some) == 1 else self.run(joined, some)
