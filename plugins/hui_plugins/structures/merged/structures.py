"""The two structures. Folded rows are merged projections that turn dense where that pays."""

from hui_framework import Frame, structure
from hui_framework.jit.simd import WIDTH
from hui_framework.kit import RowList, Structure
from hui_plugins.structures.merged import dense, sparse
from hui_plugins.structures.merged.table import Table

_MOST_LANES = 2**30  # they are numbered in 32 bits


class MergedProjection(Table):
    """A sparse copy of the node's transactions, equal ones merged into one, as in EFIM."""

    def load(self, frame: Frame) -> None:
        self.sparse = frame.root.rows

    def project(self, parent: Table, frame: Frame) -> None:
        sparse.project(self, parent, frame)

    def measure(self, parent: Table, frame: Frame) -> None:
        sparse.measure(self, frame)

    def arrange(self, parent: Table, frame: Frame) -> None:
        sparse.drop_dead_cells(self, frame)
        sparse.arrange(self, frame)

    def rows(self, frame: Frame, out: RowList) -> None:
        sparse.list_rows(self, frame, out)


class FoldedRows(MergedProjection):
    """Merged rows that become vectors once the share `density` of their lanes is in use."""

    density: float = 0.1

    def project(self, parent: Table, frame: Frame) -> None:
        if parent.width:
            dense.project(self, parent, frame)
            return
        sparse.project(self, parent, frame)
        self.picked_lanes = self.picked_lanes[:0]
        lanes = self.cell_row_count * (len(frame.offered) - frame.position)
        # Most candidates are still to be dropped, so this takes a higher density.
        if 3 * self.density * lanes <= len(self.cell_slots) and lanes <= _MOST_LANES:
            dense.spread_cells(self, frame)

    def measure(self, parent: Table, frame: Frame) -> None:
        if len(self.picked_lanes):
            dense.measure(self, frame)
        else:
            sparse.measure(self, frame)

    def arrange(self, parent: Table, frame: Frame) -> None:
        if len(self.picked_lanes):
            dense.arrange_lanes(self, frame)
        else:
            sparse.drop_dead_cells(self, frame)
            width = dense.width_for(len(frame.live))
            lanes = width * self.cell_row_count
            too_empty = width > WIDTH and len(self.cell_slots) < self.density * lanes
            if too_empty or lanes > _MOST_LANES:
                sparse.arrange(self, frame)
                return
            dense.arrange_cells(self, frame)
        dense.fold(self, frame)

    def rows(self, frame: Frame, out: RowList) -> None:
        if self.width:
            dense.list_rows(self, frame, out)
        else:
            sparse.list_rows(self, frame, out)


def _register(table: type[Table], *provides: str) -> Structure:
    return structure(
        measured=["support", "local_utility"],
        arranged=["utility", "positive_utility", "remaining", "subtree_utility"],
        provides=["remeasure", "dynamic-order", "every-candidate", *provides],
        signs="any",
        narrow=True,
        checked=False,
    )(table)


MERGED_PROJECTION = _register(MergedProjection)
FOLDED_ROWS = _register(FoldedRows, "lanes")
