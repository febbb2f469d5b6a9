"""Named counters and timers for plugins. Each thread adds to a small table of its own.

A name is carried as a tuple of numbers, which is a constant in compiled code and needs no register.
"""

import zlib
from collections import Counter

import numpy as np

from hui_framework.engine.frames import Frame
from hui_framework.engine.node import Node
from hui_framework.errors import InputError
from hui_framework.jit import Array
from hui_framework.jit.primitives import call

type Name = tuple[int, ...]

COUNTER, PHASE, REASON = "counter ", "phase ", "reason "  # what the keys of `totals` start with
_SLOTS, _NAME_WORDS = 128, 8
_SLOT_WORDS = 2 + _NAME_WORDS  # the sum, a checksum of the name, and the name


def _name(kind: str, name: str) -> Name:
    text, most = f"{kind}{name}".encode(), 8 * _NAME_WORDS
    if not name.isprintable() or not len(kind) < len(text) <= most:
        raise InputError(f"{name!r} cannot name a {kind}. Use 1 to {most - len(kind)} letters.")
    return 1 + zlib.crc32(text), *np.frombuffer(text.ljust(most, b"\0"), np.int64).tolist()


def counter(name: str) -> Name:
    """Make a counter for `hui.count`. Its total is among the `counters` of a run's statistics.

    Args:
        name: What statistics and reports call it.
    """
    return _name(COUNTER, name)


def timer(name: str) -> Name:
    """Make a timer for `hui.start_timer`. Its seconds are among the `phases` of the statistics.

    Args:
        name: What statistics and reports call it.
    """
    return _name(PHASE, name)


def reason(name: str) -> Name:
    """Make a reason for `drop_candidate`. It is counted in `pruned`, as a rule is."""
    return _name(REASON, name)


def count(node: Node | Frame, counter: Name, amount: int = 1) -> None:
    """Add to a counter, from compiled code.

    Args:
        node: The node or the frame that the plugin was given.
        counter: What `hui.counter` returned.
        amount: How much to add.
    """
    table = node._worker.tallies
    for step in range(_SLOTS):
        at = ((counter[0] + step) & (_SLOTS - 1)) * _SLOT_WORDS
        if table[at + 1] == 0:
            for index in range(len(counter)):
                table[at + 1 + index] = counter[index]
        if table[at + 1] == counter[0]:
            table[at] += amount
            return
    raise IndexError("a run can have at most 128 counters and timers")


def start_timer(node: Node | Frame, timer: Name) -> None:
    """Start a timer, from compiled code. Reading the clock takes some microseconds.

    Args:
        node: The node or the frame that the plugin was given.
        timer: What `hui.timer` returned.
    """
    count(node, timer, -call(node._worker.clock))


def stop_timer(node: Node | Frame, timer: Name) -> None:
    """Add the time since `hui.start_timer` to the timer.

    Args:
        node: The node or the frame that the plugin was given.
        timer: What `hui.timer` returned.
    """
    count(node, timer, call(node._worker.clock))


def new_table() -> Array:
    return np.zeros(_SLOTS * _SLOT_WORDS, np.int64)


def totals(tables: list[Array]) -> Counter[str]:
    sums = Counter[str]()
    for slots in (table.reshape(_SLOTS, -1) for table in tables):
        for slot in slots[slots[:, 1] != 0]:
            sums[slot[2:].tobytes().rstrip(b"\0").decode(errors="replace")] += int(slot[0])
    return sums


def named(counts: Counter[str], kind: str) -> dict[str, int]:
    """Those of one kind, by their own names."""
    return {key.removeprefix(kind): counts[key] for key in counts if key.startswith(kind)}


def as_statistics(counts: Counter[str]) -> dict[str, object]:
    plain = {key: value for key, value in counts.items() if " " not in key}
    phases = {name: nanoseconds / 1e9 for name, nanoseconds in named(counts, PHASE).items()}
    return {**plain, "counters": named(counts, COUNTER), "phases": phases}
