"""Wrap a plugin's function as a kernel with the signature that the steps call.

A rule is compiled alone, inside a loop over a frame's candidates, and called by address. So a new
rule compiles nothing else, and a new combination or parameter value compiles nothing at all.
"""

from collections.abc import Callable
from typing import Any

from hui_framework.engine.frames import Frame, RuleCall, borrow
from hui_framework.engine.memory import Arena, copy_state
from hui_framework.engine.node import Node, RowList
from hui_framework.jit import Record
from hui_framework.jit.layouts import TupleOf
from hui_framework.jit.primitives import float_bits, record_at, unpack

Function = Callable[..., Any]


def candidate_filter(
    function: Function, layout: TupleOf, is_bound: bool, later_only: bool, reads_rows: bool
) -> Function:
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
            answer = function(node, *arguments)
            if is_bound:
                dropped = answer < threshold
                if later_only and answer < ceiling[slot]:
                    ceiling[slot] = answer if answer > 0 else 0
            else:
                dropped = bool(answer)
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
        key, negative = frame.measures.key, frame.worker.root.negative
        negatives_last = frame.plan.negatives_last
        for slot in frame.live:
            node._slot = slot
            bits = float_bits(function(node, *arguments))
            # Integers that sort as the floats do, with room above them for the negative items.
            key[slot] = (bits ^ ((bits >> 63) & (2**63 - 1))) >> 2
            if negatives_last and negative[frame.offered[slot]]:
                key[slot] += 2**62

    return set_keys


def frame_rule(function: Function, layout: TupleOf) -> Function:
    def ask(frame: Frame, rule: RuleCall) -> bool:
        return bool(function(frame, *unpack(rule.arguments, layout)))

    return ask


def structure_step(method: Function, table: type[Record]) -> Function:
    def step(frame: Frame) -> None:
        method(record_at(frame.table, table), record_at(frame.parent.table, table), frame)

    return step


def structure_load(method: Function, table: type[Record]) -> Function:
    def load(frame: Frame) -> None:
        method(record_at(frame.table, table), frame)

    return load


def structure_rows(method: Function, table: type[Record]) -> Function:
    def list_rows(frame: Frame, out: RowList) -> None:
        method(record_at(frame.table, table), frame, out)

    return list_rows
