"""The measures of a node, and which of them a plugin's code uses: authors need not declare it."""

import dis
import types
from functools import lru_cache
from itertools import pairwise
from typing import Any

from hui_framework.jit.reach import Reach, names_in

MEASURES = (
    "utility",
    "support",
    "positive_utility",
    "remaining",
    "subtree_utility",
    "local_utility",
    "twu",
)


def attributes_read(function: Any, takes_table: bool) -> set[str]:
    """The attributes that the function or its helpers may read from the node.

    It can name too many, never too few: only the prepared table and the variables of `for` loops
    are known not to be the node.
    """
    names: set[str] = set()
    for reached in _authors_functions((function,)):
        table = reached.__code__.co_varnames[1:2] if takes_table and reached is function else ()
        names.update(_attributes(reached.__code__, frozenset(table)))
    return names


def calls_debugging_aids(functions: tuple[Any, ...]) -> bool:
    aids = {"print", "breakpoint", "set_trace"}
    return any(aids & names_in(reached.__code__) for reached in _authors_functions(functions))


def _authors_functions(functions: tuple[Any, ...]) -> list[types.FunctionType]:
    def is_ours(function: Any) -> bool:
        return str(function.__module__).startswith("hui_framework.")

    reached = Reach(*(function for function in functions if not is_ours(function))).functions
    return [function for function in reached if not is_ours(function)]


@lru_cache(1024)  # disassembling would take a third of a small run
def _attributes(code: types.CodeType, not_the_node: frozenset[str]) -> frozenset[str]:
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    looped, names = set[str](), set[str]()
    assigned = set(code.co_varnames[: code.co_argcount]) - not_the_node
    for before, step in pairwise(steps):
        if step.opname == "STORE_FAST":
            (looped if before.opname == "FOR_ITER" else assigned).add(step.argval)
    not_the_node = (not_the_node | looped) - assigned
    for before, step in pairwise(steps):
        # Later Pythons load two variables in one step, and then give both names.
        owner = before.argval[-1:] if isinstance(before.argval, tuple) else (before.argval,)
        is_other = "LOAD_FAST" in before.opname and not_the_node.issuperset(owner)
        if step.opname == "LOAD_ATTR" and not is_other:
            names.add(step.argval)
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            names |= _attributes(inner, frozenset())
    return frozenset(names)
