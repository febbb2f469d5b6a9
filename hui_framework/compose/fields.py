"""The fields of a node, and which of them a plugin's code uses: authors need not declare it."""

import dis
import types
from functools import lru_cache
from itertools import pairwise
from typing import Any

from hui_framework.jit.reach import Reach, names_in

FIELDS = (
    "utility",
    "support",
    "positive_utility",
    "remaining",
    "subtree_utility",
    "local_utility",
    "twu",
)
ROW_LISTS = frozenset({"rows", "transaction_rows"})
ORDER_DEPENDENT = frozenset({"remaining", "subtree_utility", "later_count", *ROW_LISTS})
NODE_FIELDS = frozenset({*FIELDS, "transactions", *ORDER_DEPENDENT})  # all that take work to give
MEASURE_FIELDS = frozenset({"utility", "support", "twu", "transactions", *ROW_LISTS})
PARENT_FIELDS = {f"parent_{name}": name for name in FIELDS if name != "twu"}
_COSTLY_FIELDS = frozenset({*NODE_FIELDS, *PARENT_FIELDS})
_PLAIN_FIELDS = {*_COSTLY_FIELDS, "item", "items", "length", "threshold", "scratch"}
_PLAIN_FIELDS |= {"notes", "parent_notes", "sibling_notes"}
_BY_NAME = {"getattr", "attrgetter", "vars", "eval"}  # they read fields that the code does not name


def attributes_read(
    function: Any, takes_table: bool, takes_node: bool = True
) -> tuple[set[str], bool]:
    """What the function may read from its first argument, and whether that list is surely whole.

    While the argument is only ever the owner of an attribute, the list is exact. Once it is stored
    or passed on, any attribute in the function or its helpers counts.
    """
    code = function.__code__
    if takes_node and (direct := _direct_attributes(code)) is not None:
        return set(direct), True
    reach, names = _authors_reach((function,))
    table = frozenset(code.co_varnames[takes_node : 1 + takes_table])  # a frame is no node either
    found = set[str]()
    for reached in reach.functions:
        if not _is_ours(reached) and _may_name_a_field(reached.__code__):
            found |= _attributes(reached.__code__, table if reached is function else frozenset())
    return found, reach.is_complete and not names & _BY_NAME


def calls_debugging_aids(functions: tuple[Any, ...]) -> bool:
    return bool({"print", "breakpoint", "set_trace"} & _authors_reach(functions)[1])


def _is_ours(function: Any) -> bool:
    return str(function.__module__).startswith("hui_framework.")


def _may_name_a_field(code: types.CodeType) -> bool:
    """A quick look, which saves disassembling most helpers."""
    has_inner = any(isinstance(constant, types.CodeType) for constant in code.co_consts)
    return has_inner or not _COSTLY_FIELDS.isdisjoint((*code.co_names, *code.co_consts))


def _authors_reach(functions: tuple[Any, ...]) -> tuple[Reach, set[str]]:
    """All that the functions reach, and the names in the part of it that is not the framework's."""
    reach = Reach(*(function for function in functions if not _is_ours(function)))
    theirs = (function for function in reach.functions if not _is_ours(function))
    return reach, set[str]().union(*(names_in(function.__code__) for function in theirs))


def _steps(code: types.CodeType) -> list[dis.Instruction]:
    steps = dis.get_instructions(code)
    return [step for step in steps if step.opname != "EXTENDED_ARG" or step.is_jump_target]


def _variables(step: dis.Instruction) -> tuple[str, ...]:
    """The local variables that a step names. Later Pythons handle two in one step."""
    if step.opcode not in dis.haslocal and step.opcode not in dis.hasfree:
        return ()
    return step.argval if isinstance(step.argval, tuple) else (step.argval,)


def _owner(before: dis.Instruction, step: dis.Instruction) -> str | None:
    """The variable whose attribute a step reads, if it can be no other."""
    is_plain = step.opname == "LOAD_ATTR" and "LOAD_FAST" in before.opname
    return _variables(before)[-1] if is_plain and not step.is_jump_target else None


@lru_cache(1024)  # disassembling would take a third of a small run
def _direct_attributes(code: types.CodeType) -> frozenset[str] | None:
    """The attributes read from the first argument, or None if it is used in any other way."""
    names, first = set[str](), code.co_varnames[0]
    for before, step in pairwise(_steps(code)):
        if uses := _variables(before).count(first):
            if uses > 1 or _owner(before, step) != first or step.argval not in _PLAIN_FIELDS:
                return None
            names.add(step.argval)
    return frozenset(names)


@lru_cache(1024)
def _attributes(code: types.CodeType, tables: frozenset[str]) -> frozenset[str]:
    """All that are named, but for those of a prepared table and of `row` in `for row in x.rows`."""
    steps, rows = _steps(code), set[str]()
    others = set(code.co_varnames[: code.co_argcount]) - tables
    for index, step in enumerate(steps):
        if step.opname.startswith("STORE_FAST"):
            source, start, loop = steps[max(index - 3, 0) :][:3]
            is_row = source.opname == "LOAD_ATTR" and source.argval == "rows"
            is_row &= loop.opname == "FOR_ITER" and not start.is_jump_target
            (rows if is_row else others).add(_variables(step)[0])
            others.update(_variables(step)[1:] if step.opname.endswith("STORE_FAST") else ())
    known = (tables | rows) - others
    names = {
        step.argval
        for before, step in pairwise(steps)
        if step.opname == "LOAD_ATTR" and _owner(before, step) not in known
    }
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            names |= _attributes(constant, frozenset())
        elif isinstance(constant, str):  # for getattr
            names.add(constant)
    return frozenset(names)
