"""Link an algorithm's components to machine code, and lay out the plans that call them."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from hui_framework.compose.algorithm import AFTER_ARRANGING, Algorithm, Choice
from hui_framework.compose.components import Component, Function, Rule
from hui_framework.compose.fields import PARENT_FIELDS
from hui_framework.compose.registry import is_built_in
from hui_framework.data.database import Database
from hui_framework.data.query import Query
from hui_framework.engine import adapters
from hui_framework.engine.frames import SUPPORT, Frame, Plan, RuleCall, wanted_bits
from hui_framework.engine.node import list_transactions
from hui_framework.engine.root import ROOT_ARRANGED, ROOT_MEASURED
from hui_framework.errors import HuiError, InputError, PluginError, plugin_failure
from hui_framework.jit import Records, layouts
from hui_framework.jit.kernels import (
    CompileError,
    Order,
    PythonEntry,
    Variant,
    arguments_of,
    share_out,
)
from hui_framework.jit.primitives import KernelError, WrongAnswerError
from hui_framework.jit.reach import signature_of

_RUNTIME = f"{Path(__file__).parents[1]}{os.sep}"
STAGES = (
    *("before", "measured", "arranged", "remeasure", "order"),
    *("shortcuts", "subtree", "itemset", "notes"),
)
_MOST_NOTES = 1 << 16  # for one node


@dataclass(frozen=True, eq=False)
class Code:
    """One adapter around one function of a component."""

    component: Component
    adapter: Function
    source: Order | PythonEntry

    @cached_property
    def address(self) -> int:
        if isinstance(self.source, PythonEntry):
            return self.source.address
        try:
            return self.source.address()
        except WrongAnswerError as error:
            raise CompileError(f"{self.component.origin}: {self.component} {error}") from None


@dataclass(frozen=True, eq=False)
class Call:
    """A rule with its arguments for one run."""

    choice: Choice[Rule]
    code: Code
    arguments: tuple[Any, ...]
    words: np.ndarray[Any, Any]
    layout: layouts.TupleOf
    measure: int = -1  # as in `RuleCall`

    def with_state(self, state: Any) -> Call:
        """For another thread."""
        at = bool(self.choice.component.prepare)
        arguments = (*self.arguments[:at], state, *self.arguments[at + 1 :])[: len(self.arguments)]
        return replace(self, arguments=arguments, words=layouts.pack(self.layout, arguments))


# A user's plugin may change between runs, so each program looks at its code afresh. These do not.
_built_in: dict[object, Code] = {}


@cache
def _own_order(function: Function, narrow: bool) -> Order:
    return Order(function, arguments_of(function), Variant(narrow))


def _nothing(frame: Frame) -> None:
    """`arrange`, for a structure that has none."""


class Program:
    """An algorithm's code. It can serve any number of runs."""

    def __init__(
        self, algorithm: Algorithm, debug: bool = False, linked_as: Program | None = None
    ) -> None:
        """`linked_as` is a program whose code may be reused."""
        self.algorithm = algorithm
        own = (*algorithm.choices(), *algorithm.on_call)
        self.debug = debug or any(choice.talks for choice in own)
        self._linked: dict[object, Code] = linked_as._linked if linked_as else {}

    def _link(
        self, component: Component, key: object, make: Callable[[], Function], narrow: bool
    ) -> Code:
        if code := _built_in.get((component, key, narrow)):
            self._linked[component, key, narrow] = code
        if (component, key, narrow) not in self._linked:
            adapter = make()
            arguments = arguments_of(adapter)
            if self.debug and component.checked:
                code = Code(component, adapter, PythonEntry(adapter, arguments))
            else:
                variant = Variant(narrow, component.checked)
                code = Code(component, adapter, Order(adapter, arguments, variant))
            self._linked[component, key, narrow] = code
            if is_built_in(component) or component.origin.startswith(_RUNTIME):
                _built_in[component, key, narrow] = code
        return self._linked[component, key, narrow]

    def compile(self) -> None:
        """All that has been linked. Other processes take the built-in code from the far end."""
        waiting = [code for code in self._linked.values() if "address" not in vars(code)]
        own = (code.source for code in reversed(waiting) if code in _built_in.values())
        share_out(order for order in own if isinstance(order, Order))
        for code in waiting:
            code.address  # noqa: B018

    def structure_code(self, narrow: bool, with_rows: bool) -> dict[str, Code]:
        structure = self.algorithm.structure.component
        table = structure.table
        step_adapter = partial(adapters.structure_step, verifies=structure.checked)
        wrappers: dict[str, Function] = {
            "load": adapters.structure_load,
            **dict.fromkeys(("project", "measure", "arrange"), step_adapter),
            "rows": adapters.structure_rows,
        }
        stand_ins: dict[str, Function] = {"arrange": _nothing, "rows": list_transactions}

        def code(step: str) -> Code:
            if method := getattr(table, step, None):
                return self._link(structure, step, lambda: wrappers[step](method, table), narrow)
            return self.stand_in(stand_ins[step], narrow)

        return {step: code(step) for step in wrappers if with_rows or step != "rows"}

    def stand_in(self, function: Function, narrow: bool) -> Code:
        """The code of one of the engine's own functions."""
        if (function, narrow) not in self._linked:
            code = Code(self.algorithm.search.component, function, _own_order(function, narrow))
            self._linked[function, narrow] = code
        return self._linked[function, narrow]

    def call(self, choice: Choice[Any], prepare: Preparer, narrow: bool) -> Call:
        rule = choice.component
        arguments = tuple(choice.values[name] for name in rule.own_parameters())
        members = [layouts.layout_of_value(value) for value in arguments]
        for key, maker in (("state", rule.state), ("prepare", rule.prepare)):
            if maker:
                arguments = (prepare(choice, maker), *arguments)
                try:
                    members.insert(0, layouts.layout_of_value(arguments[0], key == "state"))
                except TypeError as error:
                    message = f"{rule.origin}: what {key} returns cannot be used: {error}."
                    raise PluginError(message) from None
        taken = rule.py_func.__code__.co_argcount - 1  # a note function may take only the first
        arguments, layout = arguments[:taken], layouts.TupleOf(tuple, tuple(members[:taken]))

        def make() -> Function:
            if rule.kind == "order":
                return adapters.candidate_keys(rule.py_func, layout)
            if rule.kind == "note":
                return adapters.candidate_notes(rule.py_func, layout)
            if rule.kind == "measure":
                return adapters.measure_value(rule.py_func, layout)
            if rule.moment != "candidate":
                return adapters.frame_rule(rule.py_func, layout, rule.of is not None)
            borrows = "rows" in choice.reads or choice.needs_transactions
            return adapters.candidate_filter(rule.py_func, layout, rule, borrows)

        # A node is the same in any lane width, so most rules compile once.
        code = self._link(rule, layout, make, narrow and rule.moment != "candidate")
        return Call(choice, code, arguments, layouts.pack(layout, arguments), layout)

    def stages(self, calls: Iterable[Call], at_root: bool) -> dict[str, list[Call]]:
        """Put each rule at the first moment when all that it reads is known."""
        structure = self.algorithm.structure.component
        measured = ROOT_MEASURED if at_root else structure.measured
        known = measured | (ROOT_ARRANGED if at_root else structure.arranged) | AFTER_ARRANGING
        stages: dict[str, list[Call]] = {stage: [] for stage in STAGES}
        for call in calls:
            rule, reads = call.choice.component, call.choice.reads
            if not reads <= known:
                continue
            if rule.kind == "order":
                if at_root or call.choice.values["dynamic"]:
                    stages["order"].append(call)
            elif rule.kind == "note":
                stages["notes"].append(call)
            elif rule.moment in ("shortcut", "remeasure"):
                stages["shortcuts" if rule.moment == "shortcut" else rule.moment].append(call)
            elif rule.scope != "item":
                stages[rule.scope].append(call)
            else:
                stage = "before" if not reads else "measured" if reads <= measured else "arranged"
                stages[stage].append(call)
        stages["itemset"].sort(key=lambda call: bool(call.choice.reads))
        return stages

    def make_plan(self, stages: dict[str, list[Call]], steps: dict[str, int], notes: Notes) -> Plan:
        plan = Plan(**steps, negatives_last=self.algorithm.order.values["negatives_last"])
        plan.note_size, plan.noted, plan.notes_fields = notes.size, notes.wanted, notes.has_fields
        plan.rows_are_transactions = "transactions" in self.algorithm.structure.component.provides
        for stage, calls in stages.items():
            if not calls:
                continue
            records = Records(RuleCall, len(calls))
            for record, call in zip(records, calls, strict=True):
                record.address, record.arguments = call.code.address, call.words
                record.measure = call.measure
                record.note_start, record.note_end = notes.places.get(call.choice.name, (0, 0))
            setattr(plan, stage, records)
        if early := sum(not call.choice.reads for call in stages["itemset"]):
            plan.itemset_before = plan.itemset[:early]
        return plan

    def explain_failure(self, address: int, frame: Frame, calls: list[Call]) -> BaseException:
        """Compiled code gives no traceback, so run the failed step again as Python."""
        for code in self._linked.values():
            if isinstance(code.source, PythonEntry) and code.source.errors:
                return blame(code.component, code.source.errors.pop())
        failed = [code for code in self._linked.values() if code.address == address]
        if not failed or (code := failed[0]).component.kind == "search":
            return PluginError(f"{self.algorithm.search.component} failed in compiled code.")
        rule = [
            RuleCall(arguments=call.words, measure=call.measure)
            for call in calls
            if call.code is code
        ]
        frame = frame.worker.judged if code.component.kind == "measure" else frame
        try:
            code.adapter(frame, *rule)
        except KernelError:  # in the rows that the rule asked for
            code = replace(code, component=self.algorithm.structure.component)
        except Exception as error:
            return blame(code.component, error)
        return PluginError(
            f"{code.component.origin}: {code.component} raised an error when compiled, such as "
            "an index below zero or a division by zero. Mine with --debug to step through it."
        )


class Notes:
    """What each node keeps for its children: its own fields if they read any, then rules' notes."""

    def __init__(self, choices: list[Choice[Rule]]) -> None:
        fields = set[str]().union(*(choice.parent_reads for choice in choices))
        self.has_fields, self.size = bool(fields), len(PARENT_FIELDS) * bool(fields)
        self.places: dict[str, tuple[int, int]] = {}
        for choice in choices:
            if (rule := choice.component).kind == "note":
                size = int(choice.values.get(str(rule.note_size), rule.note_size))
                if not 1 <= size <= _MOST_NOTES:
                    raise InputError(f"{rule} must have 1 to {_MOST_NOTES:,} numbers, not {size}.")
                self.places[rule.name] = self.size, self.size + size
                self.size += size
                fields |= choice.reads
        self.wanted = wanted_bits(fields) | SUPPORT if self.size else 0


def wanted_by(stages: dict[str, list[Call]], *names: str) -> int:
    """The bits of `frame.wanted` for the rules of some stages."""
    return wanted_bits(set().union(*(call.choice.reads for name in names for call in stages[name])))


def blame(component: Component, error: BaseException) -> BaseException:
    if not isinstance(error, Exception) or isinstance(error, HuiError):
        return error
    if isinstance(error, WrongAnswerError):
        return PluginError(f"{component.origin}: {component} {error}")
    failure = plugin_failure(f"{component.origin}: {component} raised an error", error)
    failure.__cause__ = error
    return failure


class Preparer:
    """Runs the rules' `prepare` steps for one run. Rules that share a step share its table."""

    def __init__(self, database: Database, query: Query, threshold: int) -> None:
        self._database, self._given = (
            database,
            {"query": query, "goal": query, "threshold": threshold},
        )
        self._tables: dict[object, Any] = {}

    def __call__(self, choice: Choice[Any], prepare: Function) -> Any:
        """A rule's state is never shared, but with its `note` function."""
        names = list(signature_of(prepare).parameters)[1:]
        owner = choice.name * (prepare is getattr(choice.component, "state", None))
        key = prepare, owner, *(choice.values[name] for name in names if name not in self._given)
        if key not in self._tables:
            self._tables[key] = self.afresh(choice, prepare)
        return self._tables[key]

    def afresh(self, choice: Choice[Any], prepare: Function) -> Any:
        names = list(signature_of(prepare).parameters)[1:]
        try:
            values = {name: (choice.values | self._given)[name] for name in names}
            return _contiguous(prepare(self._database, **values))
        except MemoryError:
            raise
        except Exception as error:
            raise blame(choice.component, error) from error


def _contiguous(table: Any) -> Any:
    if isinstance(table, list):
        table = np.array(table)
    if isinstance(table, np.ndarray):
        return np.ascontiguousarray(table, table.dtype.newbyteorder("="))
    if isinstance(table, dict):
        return {name: _contiguous(value) for name, value in table.items()}
    if isinstance(table, tuple):
        members = [_contiguous(member) for member in table]
        return type(table)(*members) if hasattr(table, "_fields") else tuple(members)
    return table
