"""The two structures. Compact lists are plain ones whose equal rows merge."""

import numpy as np

from hui_framework import Frame, keep, structure
from hui_framework.kit import FIELDS, RowList, Structure
from hui_plugins.structures.lists import compacting, joins
from hui_plugins.structures.lists.rows import list_rows
from hui_plugins.structures.lists.table import Lists


class UtilityList(Lists):
    """One list of (tid, iputil, inutil, rutil) for each candidate, built by joining two others."""

    join_abort: bool = False

    def load(self, frame: Frame) -> None:
        joins.load(self, frame)

    def project(self, parent: Lists, frame: Frame) -> None:
        joins.project(self, parent, frame)

    def measure(self, parent: Lists, frame: Frame) -> None:
        joins.measure(self, parent, frame, self.join_abort)

    def arrange(self, parent: Lists, frame: Frame) -> None:
        joins.arrange(self, frame)

    def rows(self, frame: Frame, out: RowList) -> None:
        list_rows(self, frame, out)


class CompactUtilityList(Lists):
    """Utility lists in which transactions that hold the same candidates share a tuple (HMiner)."""

    def load(self, frame: Frame) -> None:
        joins.load(self, frame)
        self.weights = keep(frame, len(self.gains), np.int32)
        self.weights[:] = 1

    def project(self, parent: Lists, frame: Frame) -> None:
        joins.project(self, parent, frame)
        self.weights = joins.taken(frame, parent.weights, parent.lists[frame.position].rows)

    def measure(self, parent: Lists, frame: Frame) -> None:
        joins.measure(self, parent, frame, False)
        weights = self.weights
        for slot in frame.live:
            support = 0
            for row in self.joined[slot].rows:
                support += weights[row]
            frame.measures.support[slot] = support

    def arrange(self, parent: Lists, frame: Frame) -> None:
        if len(frame.live) > 1:  # else nothing is joined below
            compacting.compact(self, frame)
        joins.arrange(self, frame)

    def rows(self, frame: Frame, out: RowList) -> None:
        list_rows(self, frame, out)


def _register(table: type[Lists], *provides: str) -> Structure:
    return structure(
        measured=set(FIELDS) - {"twu"},
        provides=["join-abort", *provides],
        signs="any",
        narrow=True,
        checked=False,
    )(table)


ALL = _register(UtilityList, "transactions"), _register(CompactUtilityList)
