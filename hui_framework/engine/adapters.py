"""Wrap a plugin's function as a kernel with the signature that the steps call.

A rule is compiled alone, inside a loop over a frame's candidates, and called by address. So a new
rule compiles nothing else, and a new combination or parameter value compiles nothing at all.
"""

from collections.abc import Callable
from typing import Any

from hui_framework.compose.components import Rule
from hui_framework.engine.found import count_required
from hui_framework.engine.frames import Frame, RuleCall, give_back, note_borrowed
from hui_framework.engine.judging import as_float
from hui_framework.engine.node import Node, RowList, turn_to
from hui_framework.jit import Int64s, Record
from hui_framework.jit.layouts import TupleOf
from hui_framework.jit.primitives import (
    FLOAT,
    as_number,
    as_truth,
    as_value,
    float_bits,
    record_at,
    unpack,
)

Function = Callable[..., Any]


def _by_truth(answer: Any, frame: Frame, threshold: int, ceiling: Int64s, slot: int) -> bool:
    return as_truth(answer)


def _by_bound(answer: Any, frame: Frame, threshold: int, ceiling: Int64s, slot: int) -> bool:
    return bool(as_number(answer) < threshold)


def _by_subtree_bound(
    answer: Any, frame: Frame, threshold: int, ceiling: Int64s, slot: int
) -> bool:
    """The bound is kept, as the threshold may have risen by the time of the branch's turn."""
    if threshold <= as_number(answer) < ceiling[slot]:
        ceiling[slot] = as_number(answer)
    return bool(as_number(answer) < threshold)


def _by_level(answer: Any, frame: Frame, threshold: int, ceiling: Int64s, slot: int) -> bool:
    first, second = as_value(answer)
    return as_float(first, second) < frame.level


def _begin_measure(frame: Frame, rule: RuleCall) -> bool:
    """Whether a rule about a measure can speak here.

    Under --include the data is narrowed, so a node is a true itemset only once it has those items.
    """
    query = frame.query
    frame.asked = query.measures[rule.measure]
    return query.required_count == 0 or count_required(query, frame.prefix) == query.required_count


def candidate_filter(function: Function, layout: TupleOf, rule: Rule, borrows: bool) -> Function:
    """`borrows` says that a node's fields take memory, which is given back after each."""
    later_only, of_measure = rule.scope == "subtree", rule.of is not None
    by_bound = _by_level if of_measure else _by_subtree_bound if later_only else _by_bound
    drops = by_bound if rule.kind == "bound" else _by_truth

    def drop_candidates(frame: Frame, call: RuleCall) -> None:
        if of_measure and not _begin_measure(frame, call):
            return
        arguments = unpack(call.arguments, layout)
        node = record_at(frame.worker.node, Node)
        node._frame, node._later_only = frame, later_only
        live, ceiling = frame.live, frame.measures.ceiling
        threshold = frame.next_threshold if later_only else frame.threshold
        before_node = note_borrowed(frame) if borrows else frame.worker.scratch
        kept = 0
        for slot in live:
            node._slot = slot
            if borrows:
                turn_to(node, slot)
            dropped = drops(function(node, *arguments), frame, threshold, ceiling, slot)
            live[kept] = slot
            kept += not dropped
            if borrows:
                give_back(frame, before_node)
        frame.live = live[:kept]

    return drop_candidates


def candidate_notes(function: Function, layout: TupleOf) -> Function:
    def take_notes(frame: Frame, call: RuleCall) -> None:
        arguments = unpack(call.arguments, layout)
        node = record_at(frame.worker.node, Node)
        node._frame, node._later_only = frame, True
        before_node = note_borrowed(frame)
        for slot in frame.live:
            turn_to(node, slot)
            function(node, *arguments)
            give_back(frame, before_node)

    return take_notes


def measure_value(function: Function, layout: TupleOf) -> Function:
    def evaluate(frame: Frame, call: RuleCall) -> None:
        node = record_at(frame.worker.node, Node)
        node._frame, node._later_only = frame, False
        turn_to(node, 0)
        first, second = as_value(function(node, *unpack(call.arguments, layout)))
        if second == FLOAT and first >> 52 & 0x7FF == 0x7FF:
            raise ValueError("a measure must be a finite number")
        frame.measures.key[0], frame.measures.key[1] = first, second

    return evaluate


def candidate_keys(function: Function, layout: TupleOf) -> Function:
    def set_keys(frame: Frame, rule: RuleCall) -> None:
        arguments = unpack(rule.arguments, layout)
        node = record_at(frame.worker.node, Node)
        node._frame, node._later_only = frame, False
        key, negative = frame.measures.key, frame.root.negative
        negatives_last, query = frame.plan.negatives_last, frame.query
        for slot in frame.live:
            turn_to(node, slot)
            bits = float_bits(as_number(function(node, *arguments)))
            # Integers that sort as the floats do, with room at both ends.
            key[slot] = (bits ^ ((bits >> 63) & (2**63 - 1))) >> 2
            if negatives_last and negative[frame.offered[slot]]:
                key[slot] += 2**62
            if frame.depth < query.required_count and query.leading[frame.offered[slot]]:
                key[slot] = -(2**62)

    return set_keys


def frame_rule(function: Function, layout: TupleOf, of_measure: bool) -> Function:
    def ask(frame: Frame, rule: RuleCall) -> bool:
        if of_measure and not _begin_measure(frame, rule):
            return False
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
