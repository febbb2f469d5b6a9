"""Kernels: plain Python functions that run as machine code.

A kernel may call any plain function; helpers need no decorator. Calls release the GIL.
"""

import ctypes
import os
import sys
import threading
import time
import types
import typing
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from hui_framework.errors import PluginError
from hui_framework.jit import layouts, machine_code
from hui_framework.jit.layouts import Lane, SpanOf, TupleOf
from hui_framework.jit.primitives import OUT_OF_MEMORY, RAISED, Entry, check_status
from hui_framework.jit.reach import Reach
lazy from hui_framework.jit.backend.compiler import compile_entry
lazy from hui_framework.jit.crew import Crew

_WORTH_A_PROCESS = 3  # kernels


class CompileError(PluginError):
    """A function is outside the Python that numba compiles."""


@dataclass(frozen=True)
class Variant:
    narrow: bool = False  # Lane is 32 bits
    checked: bool = False  # indexes and divisions are checked


class _Compiler:
    """The process's loaded kernels, and what getting them has cost."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.addresses: dict[str, int] = {}
        self.seconds = 0.0  # compiling and loading
        self.is_busy = False  # with that, just now
        self.compiled = 0  # kernels that the cache did not have
        self.on_compile: Callable[[], None] = lambda: None
        self.usual: list[Kernel[Any, Any]] = []  # those that nearly every run needs
        self.crew: Crew | None = None

    def clock(self) -> float:
        """Seconds, on a clock that stands still for compiling and loading."""
        return time.perf_counter() - self.seconds

    def start_afresh_in_child(self) -> None:
        self.crew = None
        self.lock.release()


compiler = _Compiler()
if hasattr(os, "register_at_fork"):  # a child must not inherit the lock from a thread that it lacks
    os.register_at_fork(
        before=compiler.lock.acquire,
        after_in_parent=compiler.lock.release,
        after_in_child=compiler.start_afresh_in_child,
    )


class Order:
    """A function that is to become machine code."""

    def __init__(self, function: Callable[..., Any], arguments: TupleOf, variant: Variant) -> None:
        if os.environ.get("HUI_CHECK_BOUNDS"):  # for fuzzing: in the built-in code too
            variant = replace(variant, checked=True)
        with _timed():
            reach = Reach(function, arguments, repr(variant), machine_code.toolchain_digest())
        self.key, self._can_be_cached = reach.identity(), reach.is_complete
        symbol = f"hui_{function.__name__}_{self.key[:24]}"
        self._compile = partial(_compile, function, arguments, variant, symbol)

    @property
    def is_missing(self) -> bool:
        return self.key not in compiler.addresses and not machine_code.is_cached(self.key)

    def address(self) -> int:
        """From memory, from disk or newly compiled."""
        with _timed():
            if self.key not in compiler.addresses:
                code = machine_code.fetch(self.key) if self._can_be_cached else None
                compiler.addresses[self.key] = machine_code.link(code or self._make())
            return compiler.addresses[self.key]

    def _make(self) -> machine_code.MachineCode:
        compiler.on_compile()
        compiler.compiled += 1
        if compiler.crew is None:
            share_out([one.order(False) for one in reversed(compiler.usual)], besides=self)
        if code := compiler.crew and compiler.crew.take(self.key):
            return code
        code = self._compile()
        if code.portable and self._can_be_cached:
            machine_code.save(self.key, code)
        return code


def share_out(orders: Iterable[Order], besides: Order | None = None) -> None:
    """Let other processes begin these, which must be built-in code, if many are to be compiled."""
    with _timed():
        missing = [one for one in orders if one.is_missing and one.key != (besides and besides.key)]
        is_alone = getattr(sys, "frozen", False) or os.environ.get("HUI_COMPILE_ALONE")
        if len(missing) < _WORTH_A_PROCESS or is_alone:
            return
        compiler.crew = compiler.crew or Crew()
        for order in missing:
            compiler.crew.offer(order.key, order._compile)


@contextmanager
def _timed() -> Iterator[None]:
    with compiler.lock:
        started, was_busy, compiler.is_busy = time.perf_counter(), compiler.is_busy, True
        try:
            yield
        finally:
            compiler.seconds += 0 if was_busy else time.perf_counter() - started
            compiler.is_busy = was_busy


def _compile(*arguments: Any) -> machine_code.MachineCode:
    """Merely to name `compile_entry` would import numba, which a warm run never needs."""
    return compile_entry(*arguments)


def arguments_of(function: Callable[..., Any]) -> TupleOf:
    hints = typing.get_type_hints(function, include_extras=True)
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    return TupleOf(tuple, tuple(layouts.layout_of_annotation(hints[name]) for name in names))


class Kernel[**P, T]:
    """Decorate an annotated function to call it, compiled, from Python. It returns an int or None.

    Arguments are int, float, bool, spans (`Int64s` and the like) and records. `Lane` takes the
    width of the first `Lanes` argument.
    """

    def __init__(self, function: Callable[P, T]) -> None:
        self.py_func = typing.cast(types.FunctionType, function)
        self.__doc__ = function.__doc__
        self._entries: dict[bool, Any] = {}

    @cached_property
    def _signature(self) -> tuple[TupleOf, Any, int | None]:
        arguments = arguments_of(self.py_func)
        lanes = arguments.members.index(_LANES) if _LANES in arguments.members else None
        return arguments, ctypes.c_int64 * (1 + layouts.width_of(arguments)), lanes

    def order(self, narrow: bool) -> Order:
        return Order(self.py_func, self._signature[0], Variant(narrow))

    def __call__(self, *values: P.args, **_: P.kwargs) -> T:
        arguments, word_array, lanes = self._signature
        words = word_array(*layouts.encode(arguments, values))
        narrow = lanes is not None and typing.cast(Any, values[lanes]).itemsize == 4
        if narrow not in self._entries:
            self._entries[narrow] = Entry(self.order(narrow).address())
        check_status(self._entries[narrow](words))
        return typing.cast(T, words[0])


_LANES = SpanOf(Lane)
kernel = Kernel


def usual_kernel[**P, T](function: Callable[P, T]) -> Kernel[P, T]:
    """A built-in kernel that nearly every run needs, so a first run begins it early."""
    compiler.usual.append(made := Kernel(function))
    return made


class PythonEntry:
    """A plain Python function behind an address that kernels can call, one call at a time."""

    def __init__(self, function: Callable[..., Any], arguments: TupleOf) -> None:
        self.errors: list[BaseException] = []
        server = _serve(function, arguments, self.errors)
        next(server)
        self._entry = Entry(server.send)
        # Not ctypes.cast, which makes a cycle that keeps all that `function` holds.
        self.address = ctypes.c_size_t.from_address(ctypes.addressof(self._entry)).value


def _serve(
    function: Callable[..., Any], arguments: TupleOf, errors: list[BaseException]
) -> Generator[int, int]:
    """Take each call's words, and yield its status. No error can unwind through machine code.

    A generator, as it resumes inside its `try`. A function would meet a pending Ctrl-C before
    that, and ctypes would then drop the error and return an undefined status.
    """
    status = 0
    while True:
        try:
            while True:
                words = yield status
                result = function(*layouts.decode(arguments, words))
                ctypes.c_int64.from_address(words).value = int(result or 0)
                status = 0
        except GeneratorExit:
            return
        except MemoryError:
            status = OUT_OF_MEMORY
        except BaseException as error:
            errors.append(error)
            status = RAISED
