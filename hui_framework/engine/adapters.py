"""Wrap a plugin's function as a kernel with the signature that the steps call.

A rule is compiled alone, inside a loop over a frame's candidates, and called by address. So a new
rule compiles nothing else, and a new combination or parameter value compiles nothing at all.
"""

from collections.abc import Callable
from typing import Any

from hui_framework.engine.frames import Frame, RuleCall, borrow
from hui_framework.engine.memory import Arena, copy_state
from hui_framework.engine.node import Node, RowList
from hui_framework.jit import Int64s, Record
from hui_framework.jit.layouts import TupleOf
from hui_framework.jit.primitives import as_number, as_truth, float_bits, record_at, unpack

Function = Callable[..., Any]


def _by_truth(answer: Any, threshold: int, ceiling: Int64s, slot: int) -> bool:
    return as_truth(answer)


def _by_bound(answer: Any, threshold: int, ceiling: Int64s, slot: int) -> bool:
    return bool(as_number(answer) < threshold)


def _by_subtree_bound(answer: Any, threshold: int, ceiling: Int64s, slot: int) -> bool:
    """The bound is kept, as the threshold may have risen by the time of the branch's turn."""
    if threshold <= as_number(answer) < ceiling[slot]:
        ceiling[slot] = as_number(answer)
    return bool(as_number(answer) < threshold)


def candidate_filter(
    function: Function, layout: TupleOf, is_bound: bool, later_only: bool, reads_rows: bool
) -> Function:
    decide = _by_truth if not is_bound else _by_subtree_bound if later_only else _by_bound

    def drop_candidates(frame: Frame, rule: RuleCall) -> None:
        arguments = unpack(rule.arguments, layout)
        node = record_at(frame.worker.node, Node)
        node._frame, node._later_only = frame, later_only
        live, threshold, ceiling = frame.live, frame.threshold, frame.measures.ceiling
        scratch = before_rows = frame.worker.scratch
        if reads_rows:
            before_rows = borrow(frame, 1, Arena)[0]
            copy_state(scratch, before_rows)
        kept = 0
        for slot in live:
            node._slot, node._listed = slot, False
            dropped = decide(function(node, *arguments), threshold, ceiling, slot)
            live[kept] = slot
            kept += not dropped
            if reads_rows:
                copy_state(before_rows, scratch)
        frame.live = live[:kept]

    return drop_candidates


def candidate_keys(function: Function, layout: TupleOf) -> Function:
    def set_keys(frame: Frame, rule: RuleCall) -> None:
        arguments = unpack(rule.arguments, layout)
        node = record_at(frame.worker.node, Node)
        node._frame = frame
        key, negative = frame.measures.key, frame.root.negative
        negatives_last, query = frame.plan.negatives_last, frame.query
        for slot in frame.live:
            node._slot = slot
            bits = float_bits(as_number(function(node, *arguments)))
            # Integers that sort as the floats do, with room at both ends.
            key[slot] = (bits ^ ((bits >> 63) & (2**63 - 1))) >> 2
            if negatives_last and negative[frame.offered[slot]]:
                key[slot] += 2**62
            if frame.depth < query.required_count and query.leading[frame.offered[slot]]:
                key[slot] = -(2**62)

    return set_keys


def frame_rule(function: Function, layout: TupleOf) -> Function:
    def ask(frame: Frame, rule: RuleCall) -> bool:
        return as_truth(function(frame, *unpack(rule.arguments, layout)))

    return ask


def structure_step(method: Function, table: type[Record], verifies: bool) -> Function:
    def step(frame: Frame) -> None:
        method(record_at(frame.table, table), record_at(frame.parent.table, table), frame)
        if verifies:  # the steps that follow check no index
            for slot in frame.live:
                if not frame.position < slot < len(frame.offered):
                    raise IndexError("frame.live holds a slot that is no later candidate")

    return step


def structure_load(method: Function, table: type[Record]) -> Function:
    def load(frame: Frame) -> None:
        method(record_at(frame.table, table), frame)

    return load


def structure_rows(method: Function, table: type[Record]) -> Function:
    def list_rows(frame: Frame, out: RowList) -> None:
        method(record_at(frame.table, table), frame, out)

    return list_rows
