"""Make and release one thread's state."""

import time
from typing import Any

import numpy as np

from hui_framework.compose.algorithm import Choice
from hui_framework.compose.components import Structure
from hui_framework.data.bitmaps import RowBits
from hui_framework.data.database import Database
from hui_framework.data.query import Query
from hui_framework.engine.frames import (
    Found,
    Frame,
    Holders,
    Measures,
    Plan,
    QueryRecord,
    Root,
    Worker,
)
from hui_framework.engine.memory import Arena, Buffer, Chunk, free_after, free_buffer
from hui_framework.engine.node import Node, RowList
from hui_framework.engine.tallies import new_table
from hui_framework.errors import PluginError
from hui_framework.jit import Array, Record, Records, kernel
from hui_framework.jit.kernels import PythonEntry
from hui_framework.jit.layouts import TupleOf, fields_of
from hui_framework.jit.primitives import address_of
from hui_framework.jit.simd import WIDTH
from hui_framework.support.arguments import UNLIMITED

_NO_ARGUMENTS = TupleOf(tuple, ())


class Workspace:
    """Owns the memory that a `Worker` record points to."""

    def __init__(
        self,
        root: Root,
        structure: Choice[Structure],
        prepared: dict[str, Any],
        root_plan: Plan,
        plan: Plan,
        query: QueryRecord,
        judged_plan: Plan | None,
    ) -> None:
        """`judged_plan` is None if no measure runs, and no rule reads a node's transactions."""
        room = len(root.position) + 2 * WIDTH
        self.root_plan, self.plan = root_plan, plan
        self.frames = frames = Records(Frame, len(query.thresholds))
        self.interrupt = np.zeros(1, np.int64)
        self.found = Found(stream=Buffer(), values=Buffer())
        self._chunks = Chunk(), Chunk(), Chunk()
        self._marks = Records(Arena, len(frames))
        self._tables = _tables(structure, prepared, len(frames))
        self.tallies, self._clock = new_table(), PythonEntry(time.perf_counter_ns, _NO_ARGUMENTS)
        self._measures = Measures(
            **{name: np.zeros(room, np.int64) for name in fields_of(Measures)}
        )
        self._node = Node(_list=RowList())
        self.worker = Worker(
            root=root,
            frames=frames,
            path=np.zeros(len(frames), np.int32),
            found=self.found,
            stack=Arena(chunk=self._chunks[0]),
            scratch=Arena(chunk=self._chunks[1]),
            empty_scratch=Arena(chunk=self._chunks[1]),
            slots=np.zeros(room, np.int32),
            marks=np.zeros(room, np.int32),
            marked=np.zeros(room, np.int32),
            place=np.zeros(room, np.int32),
            query=query,
            interrupt=self.interrupt,
            node=address_of(self._node),
            tallies=self.tallies,
            clock=self._clock.address,
        )
        frames.column("worker")[:] = address_of(self.worker)
        frames.column("root")[:] = address_of(root)
        frames.column("query")[:] = address_of(query)
        frames.column("parent")[:] = np.roll(frames.addresses(), 1)
        frames.column("plan")[:] = address_of(self.plan)
        frames.column("measures")[:] = address_of(self._measures)
        frames.column("table")[:] = self._tables.addresses()
        frames.column("depth")[:] = np.arange(len(frames))
        frames.column("mark")[:] = self._marks.addresses()
        frames[0].plan = self.root_plan
        if judged_plan:
            self._equip_for_measures(root, query, judged_plan)

    def _equip_for_measures(self, root: Root, query: QueryRecord, plan: Plan) -> None:
        depths = len(self.frames)
        self.worker.holders = Holders(
            rows=Records(RowBits, depths),
            items=np.zeros(depths, np.int32),
            memory=Arena(chunk=self._chunks[2]),
            marks=Records(Arena, depths),
            is_held=np.zeros(len(root.position), np.uint8),
            scratch=np.zeros(len(root.gain) // 64 + 1, np.int64),
        )
        fields = Measures(**{name: np.zeros(2, np.int64) for name in fields_of(Measures)})
        worker = Worker.at(address_of(self.worker))  # not the owner, which would make a cycle
        self.worker.judged = Frame(
            worker=worker, root=root, query=query, plan=plan, measures=fields, mark=Arena()
        )

    def share_root(self, built: Frame) -> None:
        """An arranged frame never changes, so all workers read the same root."""
        own = self.frames[0]
        own.items, own.table, own.notes = built.items, built.table, built.notes

    def release(self) -> None:
        _release(*self._chunks, self.found)


def query_record(
    query: Query, database: Database, thresholds: Array, tie: Array, with_measures: bool
) -> QueryRecord:
    required, loses = np.zeros((2, database.item_count), np.uint8)
    if query.include and database.losses:
        loses[database.items[database.utilities < 0]] = 1
    required[list(query.include)] = 1
    loses |= with_measures  # a measure can prune only once an itemset has all the required items
    return QueryRecord(
        thresholds=thresholds,
        tie=tie,
        min_support=query.min_support,
        min_length=max(query.min_length, len(query.include)),
        max_length=query.max_length,
        required=required,
        leading=required & loses,
        required_count=len(query.include),
        # Small batches let the threshold rise promptly.
        batch_count=max(query.top // 2, 16) if query.top and query.can_rise else UNLIMITED,
    )


def _tables(structure: Choice[Structure], prepared: dict[str, Any], count: int) -> Records[Record]:
    tables = Records(structure.component.table, count)
    try:
        for name, value in (structure.values | prepared).items():
            setattr(tables[0], name, value)
    except (AttributeError, TypeError, ValueError) as error:
        component = structure.component
        raise PluginError(
            f"{component.origin}: the prepare of {component} must return a dict of values for its "
            f"fields: {error}"
        ) from None
    tables.words[1:] = tables.words[0]
    return tables


@kernel
def _release(stack: Chunk, scratch: Chunk, holders: Chunk, found: Found) -> None:
    free_after(stack)
    free_after(scratch)
    free_after(holders)
    free_buffer(found.stream)
    free_buffer(found.values)
