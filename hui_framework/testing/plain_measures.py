"""Compute a measure as plain Python, on nodes that are made by brute force."""

from collections.abc import Iterable
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

import numpy as np

from hui_framework.compose.algorithm import Choice
from hui_framework.compose.components import Measure
from hui_framework.data.database import Database
from hui_framework.data.mappings import as_mappings
from hui_framework.data.query import Query
from hui_framework.engine.program import Preparer, blame


def as_number(value: Any) -> Fraction | float:
    """What a measure or one of its bounds returned."""
    if isinstance(value, tuple):
        return Fraction(int(value[0]), int(value[1]))
    return float(value) if isinstance(value, float | np.floating) else Fraction(int(value))


class PlainMeasure:
    def __init__(self, choice: Choice[Measure], database: Database, query: Query) -> None:
        self.measure = measure = choice.component
        self.arguments = tuple(choice.values[name] for name in measure.own_parameters())
        if measure.prepare:
            prepared = Preparer(database, query, query.threshold)(choice, measure.prepare)
            self.arguments = (prepared, *self.arguments)
        self._gains = database.transaction_gains().tolist()
        self._rows = as_mappings(database)

    def __call__(self, items: Iterable[int]) -> Fraction | float:
        """Its value for items that occur together."""
        try:
            return as_number(self.measure.py_func(self._node(list(items)), *self.arguments))
        except Exception as error:
            raise blame(self.measure, error) from error

    def _node(self, items: list[int]) -> SimpleNamespace:
        rows = [
            SimpleNamespace(
                transaction=number,
                utility=sum(row[item] for item in items),
                positive_utility=sum(max(row[item], 0) for item in items),
                weight=1,
                remaining=0,
                items=np.empty(0, np.int32),
                utilities=np.empty(0, np.int64),
            )
            for number, row in enumerate(self._rows)
            if row.keys() >= set(items)
        ]
        return SimpleNamespace(
            item=items[-1],
            items=np.array(items, np.int32),
            length=len(items),
            utility=sum(row.utility for row in rows),
            support=len(rows),
            twu=sum(self._gains[row.transaction] for row in rows),
            transactions=np.array([row.transaction for row in rows], np.int32),
            rows=rows,
            transaction_rows=rows,
            scratch=np.zeros(len(self._rows) // 64 + 1, np.int64),
        )
