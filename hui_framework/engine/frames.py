"""The records that a search, a structure and the rules share.

A frame is one visited itemset, the *prefix*, with its *candidates*: the items that may be added.
Until a frame is arranged, a candidate is known by its *slot*, which is its position in the parent
frame. Once arranged, it has a *position* of its own, and the frame never changes again.
"""

from typing import TYPE_CHECKING, Any

from hui_framework.compose.fields import FIELDS, ROW_LISTS
from hui_framework.data.bitmaps import Bitmaps, RowBits
from hui_framework.engine.memory import Arena, Buffer, copy_state, take
from hui_framework.jit import Bytes, Int32s, Int64s, Lanes, Record, Records
from hui_framework.jit.primitives import read_only, read_shared, record_at

if TYPE_CHECKING:
    from hui_framework.engine.node import Node

# Bits of `frame.wanted`.
UTILITY, SUPPORT, POSITIVE_UTILITY, REMAINING, SUBTREE_UTILITY, LOCAL_UTILITY, TWU, ROWS = (
    1 << bit for bit in range(len(FIELDS) + 1)
)


def wanted_bits(names: frozenset[str] | set[str]) -> int:
    return sum(1 << bit for bit, name in enumerate(FIELDS) if name in names) + ROWS * bool(
        names & ROW_LISTS
    )


class Measures(Record):
    """Columns, by slot, for the frame being built. `Node` says what each one means."""

    utility: Int64s
    support: Int64s
    positive_utility: Int64s
    remaining: Int64s
    subtree_utility: Int64s
    local_utility: Int64s
    twu: Int64s
    key: Int64s  # what the order sorts by
    ceiling: Int64s  # the lowest subtree bound
    position: Int64s  # set before `arrange`


class SparseRows(Record):
    """Rows of cells, and for each position the rows that hold it.

    Row `r` has the cells from `starts[r]` to `starts[r + 1]`, by ascending position.
    """

    starts: Int32s
    positions: Int32s
    utilities: Lanes
    first_holder: Int32s  # by position, into `holders`
    holders: Int32s


class Root(Record):
    """The database, cut down to the items that survived at the root. Row `t` is transaction `t`."""

    rows: SparseRows
    items: Int32s  # by position
    position: Int32s  # by item
    negative: Bytes  # by item: it has losses and no gains
    gain: Int64s  # by transaction: its positive utilities, dropped items included
    total_gain: int
    # The database itself, and its bitmaps if anything reads a node's transactions.
    data_starts: Int64s
    data_items: Int32s
    data_utilities: Int64s
    bitmaps: Bitmaps


class RuleCall(Record):
    address: int
    arguments: Int64s
    pruned: int
    measure: int  # for a rule about a measure: its place in `QueryRecord.measures`
    note_start: int  # its part of each node's notes
    note_end: int


class Limit(Record):
    """The least or the most that a measure may be."""

    numerator: int
    denominator: int  # 0: there is no limit
    nearest: float


class MeasureCall(Record):
    """A measure of the query. All threads share it."""

    code: RuleCall
    least: Limit
    most: Limit
    level: float  # no value below it is wanted. It errs a little low, and rises under --rank
    column: int  # among the values that are reported, or -1
    falls: bool
    reads_twu: bool


class Plan(Record):
    """The code to call for a frame. The root has a plan of its own."""

    project: int
    measure: int
    arrange: int
    rows: int
    before: Records[RuleCall]  # item rules, by the moment when their fields are known
    measured: Records[RuleCall]
    arranged: Records[RuleCall]
    remeasure: Records[RuleCall]
    order: Records[RuleCall]  # empty: keep the parent's order
    shortcuts: Records[RuleCall]
    subtree: Records[RuleCall]
    itemset: Records[RuleCall]
    itemset_before: Records[RuleCall]  # those of `itemset` that read no measure
    notes: Records[RuleCall]
    note_size: int  # words for each node
    noted: int  # the bits of `frame.wanted` that taking notes needs
    notes_fields: bool  # whether the notes begin with the node's own fields, for its children
    rows_are_transactions: bool  # one each, with its number
    negatives_last: bool


class Branch(Record):
    """A candidate that is to be extended."""

    position: int
    utility: int
    support: int
    ceiling: int


class Found(Record):
    """Reported itemsets, each stored as its difference from the one before."""

    stream: Buffer
    values: Buffer  # of the measures, four to a value
    count: int
    volume: int  # the sum of their lengths
    longest: int
    shared: int  # leading items of the path that are as they were at the last report


class Tie(Record):
    """The K-th best itemset so far, once many others have tied with it. It never changes."""

    utility: int
    items: Int32s  # ascending


class QueryRecord(Record):
    """The query, as compiled code reads it from `frame.query`. All threads share it."""

    thresholds: Int64s  # by depth; they may rise
    tie: Int64s  # one value: the address of the latest `Tie`
    futile_support: int  # no itemset that is this rare reaches the threshold. It may rise
    min_support: int
    min_length: int
    max_length: int
    required: Bytes  # by item: every itemset must hold it
    required_count: int
    leading: Bytes  # required items with losses. They come first, as no bound counts a later loss
    batch_count: int  # how many itemsets a thread may report before it pauses
    measures: Records[MeasureCall]  # those that can turn an itemset away come first
    column_count: int
    judge: int  # the address of `judging.judge`


class Holders(Record):
    """For each length, the transactions of the itemset that was last asked about."""

    rows: Records[RowBits]
    items: Int32s
    known: int  # how many lengths
    memory: Arena
    marks: Records[Arena]
    is_held: Bytes  # by item, while rows are listed
    scratch: Int64s


class Worker(Record):
    """One thread's state."""

    root: Root
    frames: Records[Frame]  # by depth
    path: Int32s  # the current itemset, in the order that its items were added
    found: Found
    stack: Arena  # released when a frame is left
    scratch: Arena  # released when the next frame is begun
    empty_scratch: Arena
    slots: Int32s  # room for `frame.live`
    marks: Int32s  # see marks.py
    marked: Int32s
    marked_count: int
    place: Int32s  # by item: its position in the frame, if `frame.items` agrees
    query: QueryRecord
    interrupt: Int64s  # one value: return to Python
    holders: Holders
    judged: Frame  # stands for a whole itemset while its measures are computed
    node: int  # the address of the `Node` that rules see
    depth: int
    floor: int  # the depth where the current task began
    building: int  # the depth of the frame that was begun last
    running: int  # the address of the plugin code that was called last
    nodes: int
    candidates: int
    joins: int
    aborted: int  # candidates that the structure dropped by itself
    done: int  # units of progress
    foreseen: int  # the bits of `frame.wanted` that any frame may ask for
    tallies: Int64s  # see tallies.py
    clock: int  # the address of a function that gives nanoseconds


class Frame(Record):
    """A visited itemset, the prefix, with its candidates. docs/structures.md lists the fields."""

    worker: Worker
    root: Root
    query: QueryRecord
    parent: Frame
    plan: Plan
    measures: Measures
    table: int  # the address of the structure's record for this depth
    depth: int  # the length of the prefix
    position: int  # of the prefix's last item, in the parent
    utility: int  # of the prefix
    support: int
    least_utility: int  # a rule may set it, if it knows that nothing below the prefix needs less
    asked: MeasureCall  # the measure that the running rule is about
    wanted: int  # bits: the fields that anything will read
    rule: RuleCall  # the one that was called last
    may_drop: bool  # False while a frame is rebuilt from candidates that are already chosen
    abort_rule: int  # the address of the `RuleCall` that lets joins be given up, or 0
    notes: Int64s  # by position, `plan.note_size` words each
    round: int  # how many times it has been measured before
    offered: Int32s  # by slot: the item
    live: Int32s  # the slots still in play
    items: Int32s  # by position: the item
    branches: Records[Branch]
    cursor: int  # the next branch
    mark: Arena  # the stack as it was before this frame

    @property
    def item(self) -> int:
        """The prefix's last item."""
        return int(self.offered[self.position])

    @property
    def prefix(self) -> Int32s:
        """The prefix's items, in the order that they were added."""
        return read_only(self.worker.path[: self.depth])

    @property
    def threshold(self) -> int:
        """The least utility that a candidate must have."""
        return max(read_shared(self.query.thresholds, self.depth), self.least_utility)

    @property
    def next_threshold(self) -> int:
        """The least utility that an extension of a candidate must have."""
        return max(read_shared(self.query.thresholds, self.depth + 1), self.least_utility)

    @property
    def foreseen(self) -> int:
        """The bits of `wanted` that this frame, or any below it, may be asked for."""
        return self.worker.foreseen

    @property
    def _worker(self) -> Worker:
        return self.worker

    @property
    def level(self) -> float:
        """For a rule about a measure: the least value that is wanted. It may rise."""
        return self.asked.level


def last_of_top(query: QueryRecord) -> tuple[int, Int32s]:
    """The utility and the items of an itemset that the top K must beat; or 0 and no items."""
    tie = record_at(read_shared(query.tie, 0), Tie)
    return tie.utility, tie.items


def keep(frame: Frame, count: int, element: type[Any]) -> Any:
    """A span of `count` values of the type `element`. It lasts as long as `frame`."""
    return take(frame.worker.stack, count, element)


def borrow(frame: "Frame | Node", count: int, element: type[Any]) -> Any:  # noqa: UP037
    """A span of `count` values of the type `element`. It lasts until the frame after `frame`.

    A measure passes its node, and the span then lasts until it returns.
    """
    return take(frame._worker.scratch, count, element)


def note_borrowed(frame: Frame) -> Arena:
    """Where borrowing has got to, for `give_back`."""
    note: Arena = borrow(frame, 1, Arena)[0]
    copy_state(frame.worker.scratch, note)
    return note


def give_back(frame: Frame, note: Arena) -> None:
    """Release all that was borrowed since the note was taken."""
    copy_state(note, frame.worker.scratch)
