"""Everything that a function's compiled code depends on, and a digest of it."""

import annotationlib
import enum
import hashlib
import inspect
import sys
import types
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from hui_framework.jit import layouts

_LIBRARIES = sys.stdlib_module_names | {"numpy", "numba"}
_PRIMITIVES = (
    "hui_framework.jit.primitives",
    "hui_framework.jit.simd",
)  # in the toolchain's digest
_PLAIN_CONSTANTS = frozenset({bool, int, float, str, bytes, type(None)})
_pinned: dict[int, object] = {}  # kept alive, so that no other object takes an address in a key


def is_library(module_name: str | None) -> bool:
    """Whether numba itself is what compiles this module's functions, if anything does."""
    top = (module_name or "").partition(".")[0]
    # A user's own file may be named like a standard module.
    folder = str(getattr(sys.modules.get(top), "__file__", None) or sys.base_prefix)
    return top in _LIBRARIES and (top in ("numpy", "numba") or folder.startswith(sys.base_prefix))


def python_function(value: object) -> types.FunctionType | None:
    """The function to compile as a helper: a plain one, or the one inside a kernel or an njit."""
    if isinstance(value, type | types.ModuleType):
        return None
    inner = getattr(value, "py_func", value)
    if isinstance(inner, types.FunctionType) and not is_library(inner.__module__):
        return inner
    return None


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """Its annotations may name what is imported only for a type checker."""
    return inspect.signature(function, annotation_format=annotationlib.Format.FORWARDREF)


def names_in(code: types.CodeType) -> set[str]:
    """The globals and attributes that code names, its inner functions included."""
    inner = (names_in(part) for part in code.co_consts if isinstance(part, types.CodeType))
    return set(code.co_names).union(*inner)


class Reach:
    """A walk over live objects, not files, so no way of editing code leaves a stale digest."""

    def __init__(self, *roots: object) -> None:
        self.functions: list[types.FunctionType] = []
        self._opaque: list[object] = []  # they carry code of their own, which no digest covers
        self._seen: dict[int, int] = {}
        self._met: list[Any] = []  # functions and records
        parts = [part for root in roots for part in self._describe(root, set())]
        for target in self._met:  # it grows
            if isinstance(target, types.FunctionType):
                self.functions.append(target)
            parts += self._recall(target) if _is_settled(target) else self._body(target)
        self.digest = hashlib.sha256(repr(parts).encode()).hexdigest()

    @property
    def is_complete(self) -> bool:
        """Whether the digest covers all the code, so that it may be trusted by another process."""
        return not self._opaque

    def identity(self) -> str:
        """The digest, made good for this process by the addresses of what it does not cover."""
        if self.is_complete:
            return self.digest
        _pinned.update({id(value): value for value in self._opaque})
        return hashlib.sha256(repr((self.digest, [*map(id, self._opaque)])).encode()).hexdigest()

    def _describe(self, value: Any, names: set[str]) -> Iterator[object]:
        if type(value) in _PLAIN_CONSTANTS:
            yield repr(value)
            return
        function = python_function(value)
        if function and (function.__module__ in _PRIMITIVES or _is_a_verb(function)):
            yield function.__qualname__
        elif function or layouts.is_record(value):
            yield self._number(function or value)
        elif isinstance(value, types.ModuleType):
            yield value.__name__
            if not is_library(value.__name__):
                yield from self._namespace(vars(value), names)
        elif isinstance(value, types.CodeType):
            yield value.co_code, value.co_names, value.co_varnames, value.co_exceptiontable
            yield value.co_argcount, value.co_kwonlyargcount, value.co_freevars
            is_plain = _PLAIN_CONSTANTS.issuperset(map(type, value.co_consts))
            yield from [value.co_consts] if is_plain else self._describe(value.co_consts, names)
        elif isinstance(value, np.ndarray | np.void):
            yield str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()
        elif isinstance(value, tuple):
            yield getattr(value, "_fields", None), len(value)
            for member in value:
                yield from self._describe(member, names)
        elif isinstance(value, frozenset):
            yield sorted(map(repr, value))
        elif isinstance(value, layouts.SpanOf | layouts.ArrayOf | layouts.TupleOf):
            yield type(value).__name__
            yield from self._describe(tuple(vars(value).values()), names)
        elif isinstance(value, enum.EnumType):
            yield repr(list(value))
        elif _carries_code(value):
            self._opaque.append(value)
            yield getattr(value, "__qualname__", None) or repr(value)
            yield from self._describe(getattr(value, "__wrapped__", None), names)
        elif isinstance(value, type | types.FunctionType):
            yield value.__module__, value.__qualname__, getattr(value, "_fields", None)
            yield repr(getattr(value, "_field_defaults", None))
        else:
            yield repr(value)

    def _number(self, target: object) -> int:
        if id(target) not in self._seen:
            self._seen[id(target)] = len(self._met)
            self._met.append(target)
        return self._seen[id(target)]

    def _body(self, target: Any) -> Iterator[object]:
        return self._record(target) if isinstance(target, type) else self._function(target)

    def _recall(self, target: Any) -> list[object]:
        digest, met, opaque = _settled_body(target)
        self._opaque += opaque
        return [digest, *map(self._number, met)]

    def _function(self, function: types.FunctionType) -> Iterator[object]:
        names = names_in(function.__code__)
        cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
        defaults = (function.__defaults__, tuple((function.__kwdefaults__ or {}).items()))
        yield "outlined" in vars(function)
        yield from self._describe((function.__code__, cells, defaults), names)
        yield from self._namespace(function.__globals__, names)

    def _namespace(self, namespace: dict[str, Any], names: set[str]) -> Iterator[object]:
        for name in sorted(names & namespace.keys()):
            yield name
            if isinstance(value := namespace[name], types.LazyImportType):
                value = namespace[name] = value.resolve()  # numba reads the dict too
            # Modules may import each other; dropping the name ends the cycle.
            remaining = names - {name} if isinstance(value, types.ModuleType) else names
            yield from self._describe(value, remaining)

    def _record(self, kind: type[layouts.Record]) -> Iterator[object]:
        for name, (_, layout) in layouts.fields_of(kind).items():
            yield name
            yield from self._describe(layout, set())
        for name, getter in properties_of(kind).items():
            yield name
            yield from self._describe(getter, set())


def _carries_code(value: object) -> bool:
    """Such as numba's vectorize, cfunc or jitclass, a C function, or an object with methods."""
    if isinstance(value, type):
        is_known = is_library(value.__module__) or value.__module__.startswith("hui_framework.")
        is_data = issubclass(value, tuple | BaseException)
        return type(value).__module__.startswith("numba") or not (is_known or is_data)
    if isinstance(value, types.FunctionType | types.BuiltinFunctionType | np.ufunc):
        return False
    maker = type(value).__module__
    if maker.startswith(("numpy", "numba.core.types", "typing")) or isinstance(value, enum.Enum):
        return False
    return callable(value) or not (is_library(maker) or maker.startswith("hui_framework."))


def _is_a_verb(function: types.FunctionType) -> bool:
    """As `hui.mine`: compiled code cannot call it, and following it would import all of hui."""
    return _is_settled(function) and bool(function.__code__.co_flags & inspect.CO_VARKEYWORDS)


def _is_settled(target: Any) -> bool:
    """Whether it is hui's own, and so does not change while the process lives."""
    is_own = str(target.__module__).startswith(("hui_framework.", "hui_plugins."))
    return is_own and "<locals>" not in target.__qualname__


@cache
def _settled_body(target: Any) -> tuple[str, list[Any], list[object]]:
    """Its digest, with the functions and records that it names left as numbers; and those."""
    walk = Reach()
    digest = hashlib.sha256(repr([*walk._body(target)]).encode()).hexdigest()
    return digest, walk._met, walk._opaque


def properties_of(kind: type[Any]) -> dict[str, Any]:
    members = {name: getattr(kind, name) for name in dir(kind) if not name.startswith("__")}
    return {name: member.fget for name, member in members.items() if isinstance(member, property)}
