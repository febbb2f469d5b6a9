"""The steps that build one frame. Every search is made of these."""

import numpy as np

from hui_framework.engine.found import report, set_path
from hui_framework.engine.frames import ROWS, Branch, Frame, RuleCall, borrow, keep
from hui_framework.engine.marks import clear_marks, mark
from hui_framework.engine.memory import copy_state
from hui_framework.engine.rows import sort_distinct
from hui_framework.jit import Int32s, Records
from hui_framework.jit.primitives import bit_length, call, outlined

_NO_CEILING = 2**63 - 1


def enter(parent: Frame, position: int, wanted: int) -> Frame:
    """Begin the frame of one of the parent's candidates. The structure lists its candidates."""
    worker = parent.worker
    frame = worker.frames[parent.depth + 1]
    worker.building = frame.depth
    copy_state(worker.stack, frame.mark)
    copy_state(worker.empty_scratch, worker.scratch)
    set_path(worker, parent.depth, parent.items[position])
    frame.position, frame.offered = position, parent.items
    frame.wanted, frame.round, frame.cursor = wanted | frame.plan.noted, 0, 0
    frame.may_drop, frame.abort_rule = False, 0
    frame.least_utility, frame.support = parent.least_utility, 0
    frame.branches, frame.live = frame.branches[:0], worker.slots[:0]
    _call_structure(frame, frame.plan.project)
    return frame


def leave(frame: Frame) -> None:
    """Release the memory of a frame and of all below it."""
    copy_state(frame.mark, frame.worker.stack)


@outlined
def settle(frame: Frame) -> None:
    """Measure the candidates, drop those that item rules reject, and arrange the rest."""
    worker, plan = frame.worker, frame.plan
    frame.may_drop = True
    worker.nodes += 1
    worker.candidates += len(frame.live)
    apply_rules(frame, plan.before)
    worker.joins += len(frame.live)
    if len(frame.live):
        _call_structure(frame, plan.measure)
        _drop_absent(frame)
    dropped = apply_rules(frame, plan.measured)
    while dropped and len(frame.live) and _any_fires(frame, plan.remeasure):
        frame.round += 1
        _call_structure(frame, plan.measure)
        dropped = apply_rules(frame, plan.measured)
        plan.remeasure[0].pruned += dropped
    frame.round = 0
    if len(frame.live) > 1:
        for order in plan.order:
            _call_rule(frame, order)
        _sort(frame, len(plan.order) > 0)
    _arrange(frame)
    while apply_rules(frame, plan.arranged):
        _arrange(frame)


@outlined
def rebuild(frame: Frame) -> None:
    """In place of `settle`, after `restrict`: take the candidates as given, and ask no rule."""
    if len(frame.live):
        _call_structure(frame, frame.plan.measure)
        _sort(frame, True)
    _arrange(frame)
    if frame.plan.note_size:
        _take_notes(frame, frame.live)


def restrict(frame: Frame, items: Int32s) -> None:
    """Keep only the candidates among `items`. `rebuild` puts them in that order."""
    marks, live, key = clear_marks(frame), frame.live, frame.measures.key
    for index in range(len(items)):
        mark(frame, items[index], index + 1)
    kept = 0
    for slot in live:
        live[kept] = slot
        key[slot] = marks[frame.offered[slot]] << 32
        kept += key[slot] != 0
    frame.live = live[:kept]


@outlined
def conclude(frame: Frame) -> None:
    """Report a settled frame's itemsets, and choose the branches to extend."""
    if len(frame.live) == 0 or take_shortcut(frame):
        return
    report_candidates(frame)
    choose_branches(frame)


def take_shortcut(frame: Frame) -> bool:
    """Ask the shortcuts. Returns whether one has reported everything below the prefix."""
    for shortcut in frame.plan.shortcuts:
        if _call_rule(frame, shortcut):
            shortcut.pruned += 1
            return True
    return False


def report_candidates(frame: Frame) -> None:
    """Report the candidates that reach the threshold, unless an itemset rule objects."""
    live, measures, threshold = frame.live, frame.measures, frame.threshold
    high, count = borrow(frame, len(live), np.int32), 0
    for slot in live:
        high[count] = slot
        count += measures.utility[slot] >= threshold
    frame.live = high[:count]
    apply_rules(frame, frame.plan.itemset)
    for slot in frame.live:
        set_path(frame.worker, frame.depth, frame.offered[slot])
        report(frame.worker, frame.depth + 1, measures.utility[slot], measures.support[slot])
    frame.live = live


def choose_branches(frame: Frame) -> None:
    """Fill `frame.branches` with the candidates that no subtree rule rules out."""
    measures, slots = frame.measures, frame.live
    if frame.plan.note_size:  # the rules below overwrite `frame.live`
        slots = borrow(frame, len(frame.live), np.int32)
        for position in range(len(slots)):
            slots[position] = frame.live[position]
    frame.live = frame.live[: max(len(frame.live) - 1, 0)]  # nothing follows the last
    apply_rules(frame, frame.plan.subtree)
    if frame.plan.note_size and len(frame.live):
        _take_notes(frame, slots)
    frame.branches = keep(frame, len(frame.live), Branch)
    for index in range(len(frame.live)):
        slot, branch = frame.live[index], frame.branches[index]
        branch.position, branch.ceiling = measures.position[slot], measures.ceiling[slot]
        branch.utility, branch.support = measures.utility[slot], measures.support[slot]


@outlined
def _take_notes(frame: Frame, slots: Int32s) -> None:
    """Keep what the children of these candidates will read. They are all the frame's, in order."""
    size, measures, live = frame.plan.note_size, frame.measures, frame.live
    notes = frame.notes = keep(frame, size * len(slots), np.int64)
    notes[:] = 0
    for position in range(len(slots) if frame.plan.notes_fields else 0):
        slot, own = slots[position], notes[size * position :]
        own[0], own[1] = measures.utility[slot], measures.support[slot]
        own[2], own[3] = measures.positive_utility[slot], measures.remaining[slot]
        own[4], own[5] = measures.subtree_utility[slot], measures.local_utility[slot]
    frame.live = slots
    for rule in frame.plan.notes:
        _call_rule(frame, rule)
    frame.live = live


def apply_rules(frame: Frame, rules: Records[RuleCall]) -> int:
    """Let each rule drop candidates from `frame.live`. Returns how many went."""
    at_first = len(frame.live)
    for rule in rules:
        before = len(frame.live)
        if before:
            _call_rule(frame, rule)
            if frame.round == 0:  # later rounds are credited to the rule that asked for them
                rule.pruned += before - len(frame.live)
    return at_first - len(frame.live)


def _any_fires(frame: Frame, rules: Records[RuleCall]) -> bool:
    for rule in rules:
        if _call_rule(frame, rule):
            return True
    return False


def _call_rule(frame: Frame, rule: RuleCall) -> int:
    frame.worker.running, frame.rule = rule.address, rule
    return call(rule.address, frame, rule)


def _call_structure(frame: Frame, method: int) -> None:
    frame.worker.running = method
    call(method, frame)


def _drop_absent(frame: Frame) -> None:
    live, support, futile = frame.live, frame.measures.support, frame.query.futile_support
    kept = 0
    for slot in live:
        live[kept] = slot
        kept += support[slot] > futile
    frame.live = live[:kept]


def _sort(frame: Frame, by_key: bool) -> None:
    """The slot takes the place of a key's lowest bits, and so breaks ties."""
    live, key = frame.live, frame.measures.key
    slot_bits = (1 << bit_length(len(frame.offered))) - 1
    keys, ordered = borrow(frame, len(live), np.int64), borrow(frame, len(live), np.int64)
    for index in range(len(live)):
        keys[index] = (key[live[index]] & ~slot_bits if by_key else 0) | live[index]
    sort_distinct(keys, ordered)
    for index in range(len(live)):
        live[index] = ordered[index] & slot_bits


def _arrange(frame: Frame) -> None:
    live, offered, measures = frame.live, frame.offered, frame.measures
    items = frame.items = keep(frame, len(live), np.int32)
    position_of, ceiling = measures.position, measures.ceiling
    for position in range(len(live)):
        slot = live[position]
        items[position], position_of[slot], ceiling[slot] = offered[slot], position, _NO_CEILING
    if frame.wanted & ROWS:
        for position in range(len(live)):
            frame.worker.place[items[position]] = position
    if len(live):
        _call_structure(frame, frame.plan.arrange)
