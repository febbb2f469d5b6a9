"""Measure and report any itemsets that a search names, with no frames."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import numpy as np

from hui_framework.compose.asking import SHAPES
from hui_framework.compose.components import Component
from hui_framework.data.query import Query
from hui_framework.engine.found import report, set_path
from hui_framework.engine.frames import Worker
from hui_framework.engine.rows import find_cell, holders_of
from hui_framework.errors import InputError, PluginError
from hui_framework.jit import Array, Bytes, Int32s, Int64s, Lanes, kernel


class Evaluator:
    def __init__(
        self,
        worker: Worker,
        lanes: Array,
        query: Query,
        search: Component,
        on_pause: Callable[[], None],
    ) -> None:
        """`lanes` are the utilities of the root's rows, in their own width."""
        if shapes := [name for name in SHAPES if getattr(query, name)]:
            raise InputError(
                f"{search} names its itemsets one by one, so it cannot do --{shapes[0]}."
            )
        self._worker, self._search, self._on_pause = worker, search, on_pause
        self._lanes = lanes
        self._reported: set[frozenset[int]] = set()

    def __call__(self, itemsets: Iterable[Sequence[int]], reports: bool) -> tuple[Array, Array]:
        worker, root = self._worker, self._worker.root
        sets = [frozenset(map(int, items)) for items in itemsets]
        items = np.fromiter(chain.from_iterable(sets), np.int64)
        if len(unknown := np.setdiff1d(items, root.items)):
            raise PluginError(
                f"{self._search.origin}: {self._search} named the item {unknown[0]}, which is not "
                "among run.root.items."
            )
        starts = np.cumsum([0, *map(len, sets)])
        utilities, supports = np.zeros((2, len(sets)), np.int64)
        packed = items.astype(np.int32)
        _evaluate(worker, self._lanes, starts, packed, utilities, supports)
        is_new = np.zeros(len(sets), np.uint8)
        for index in np.flatnonzero(reports & (utilities >= worker.query.thresholds[0])):
            is_new[index] = sets[index] not in self._reported
            self._reported.add(sets[index])
        _report(worker, starts, packed, utilities, supports, is_new)
        self._on_pause()
        return utilities, supports


@kernel
def _evaluate(
    worker: Worker, lanes: Lanes, starts: Int64s, items: Int32s, utilities: Int64s, supports: Int64s
) -> None:
    rows, position = worker.root.rows, worker.root.position
    for index in range(len(utilities)):
        own = items[starts[index] : starts[index + 1]]
        holders = rows.holders[: len(rows.holders) * (len(own) > 0)]
        for item in own:
            if len(holders_of(rows, position[item])) <= len(holders):
                holders = holders_of(rows, position[item])
        for row in holders:
            utility = cell = 0
            for item in own:
                cell = find_cell(rows, row, position[item])
                if cell < 0:
                    break
                utility += lanes[cell]
            utilities[index] += utility * (cell >= 0)
            supports[index] += cell >= 0
    worker.joins += len(utilities)


@kernel
def _report(
    worker: Worker,
    starts: Int64s,
    items: Int32s,
    utilities: Int64s,
    supports: Int64s,
    chosen: Bytes,
) -> None:
    for index in range(len(chosen)):
        if chosen[index]:
            length = starts[index + 1] - starts[index]
            for place in range(length):
                set_path(worker, place, items[starts[index] + place])
            report(worker, length, utilities[index], supports[index])
