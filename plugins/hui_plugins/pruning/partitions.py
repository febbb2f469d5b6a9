"""HUP-Miner's two ways to save a join (Krishnamoorthy, 2015)."""

from hui_framework import Database, Frame, Node, bound, pruning
from hui_framework.kit import let_joins_abort


def partition_size(data: Database, partitions: int = 2) -> int:
    return -(-len(data) // max(partitions, 1))


def partition_utilities(node: Node, size: int) -> None:
    sums = node.notes
    for row in node.transaction_rows:
        partition = row.transaction // size
        # At least 1, as it also says that the itemset occurs there.
        sums[partition] = max(sums[partition] + max(row.utility + row.remaining, 0), 1)


@bound(
    scope="item",
    signs="any",
    prepare=partition_size,
    note=partition_utilities,
    note_size="partitions",
    checked=False,
)
def pu_prune(node: Node, size: int) -> int:
    """Before Px is joined with Py: all that Px can reach in the partitions where Py occurs."""
    own, other, total = node.parent_notes, node.sibling_notes, 0
    for partition in range(len(own)):
        total += own[partition] * (other[partition] > 0)
    return total if len(own) else node.threshold


@pruning(scope="item", moment="frame", needs=["join-abort"], signs="any", checked=False)
def la_prune(frame: Frame) -> None:
    """Give a join up once the rows of Px that lack y put the threshold out of reach."""
    let_joins_abort(frame)
