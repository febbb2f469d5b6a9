"""Compile plain functions and record properties to LLVM modules, as kernels reach them."""

import re
import types as python_types
from typing import Any

from numba.core import compiler, errors, types
from numba.core.extending import lower_getattr_generic, lower_setattr_generic, typeof_impl
from numba.core.registry import cpu_target
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    fold_arguments,
    infer_getattr,
)

from hui_framework.jit import layouts, reach
from hui_framework.jit.backend import vectors  # noqa: F401  (registers its intrinsics)
from hui_framework.jit.backend.diagnosis import explain
from hui_framework.jit.backend.intrinsics import INTRINSICS, PAIRWISE
from hui_framework.jit.backend.memory_types import (
    RecordType,
    element_type,
    load_words,
    numba_type,
    store_words,
)
from hui_framework.jit.backend.pipeline import Pipeline
from hui_framework.jit.kernels import CompileError, Variant
from hui_framework.jit.primitives import WrongAnswerError


class _Typed:
    """A global that stands for nothing but its numba type."""

    def __init__(self, numba_type: Any) -> None:
        self.numba_type = numba_type


@typeof_impl.register(_Typed)
def _type_of(value: _Typed, _: Any) -> Any:
    return value.numba_type


class Helper:
    """One Python function in one variant, compiled for each set of argument types it meets."""

    def __init__(self, function: python_types.FunctionType, variant: Variant) -> None:
        self.function, self.variant = function, variant
        self.results: dict[tuple[Any, ...], Any] = {}
        helper, parameters = self, reach.signature_of(function)

        class Template(AbstractTemplate):
            key = function

            def generic(self, args: Any, kws: Any) -> Any:
                folded = fold_arguments(
                    parameters,
                    args,
                    kws,
                    lambda _, __, given: types.unliteral(given),
                    lambda _, __, default: types.Omitted(default),
                    lambda _, __, rest: types.StarArgTuple(map(types.unliteral, rest)),
                )
                return helper.compiled(folded).signature.replace(pysig=parameters)

            def get_impl_key(self, sig: Any) -> Any:
                return helper.compiled(sig.args).library

        self.numba_type = types.Function(Template)

    def compiled(self, argument_types: tuple[Any, ...]) -> Any:
        if argument_types not in self.results:
            self.results[argument_types] = None
            try:
                self.results[argument_types] = self._compile(argument_types)
            except BaseException:
                del self.results[argument_types]
                raise
        if self.results[argument_types] is None:
            raise explain(self.function, RecursionError(), "recursion cannot be compiled.")
        return self.results[argument_types]

    def _compile(self, argument_types: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        flags.nrt = flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.forceinline = "outlined" not in vars(self.function)
        flags.boundscheck = self.variant.checked
        flags.error_model = "python" if self.variant.checked else "numpy"
        try:
            result = compiler.compile_extra(
                cpu_target.typing_context,
                cpu_target.target_context,
                self._rebound(),
                argument_types,
                None,
                flags,
                {},
                pipeline_class=Pipeline,
            )
        except CompileError, WrongAnswerError:
            raise
        except Exception as error:
            raise explain(self.function, error, _misspelt_field(error)) from None
        cpu_target.target_context.insert_user_function(
            result.library, result.fndesc, [result.library]
        )
        return result

    def _rebound(self) -> python_types.FunctionType:
        """The function, with each thing that it names replaced by what numba understands."""
        function, names = self.function, reach.names_in(self.function.__code__)
        namespace = {"__name__": __name__, "__builtins__": __builtins__}
        if not self.variant.checked:
            namespace |= {name: _Typed(pairwise) for name, pairwise in PAIRWISE.items()}
        namespace |= self._translate_all(function.__globals__, names)
        cells = tuple(
            python_types.CellType(self._translate(cell.cell_contents, names))
            for cell in function.__closure__ or ()
        )
        rebound = python_types.FunctionType(
            function.__code__, namespace, function.__name__, function.__defaults__, cells
        )
        rebound.__kwdefaults__ = function.__kwdefaults__
        return rebound

    def _translate_all(self, namespace: dict[str, Any], names: set[str]) -> dict[str, Any]:
        return {
            name: self._translate(namespace[name], names - {name})
            for name in names & namespace.keys()
        }

    def _translate(self, value: Any, names: set[str]) -> Any:
        if function := reach.python_function(value):
            return _Typed(INTRINSICS.get(function) or helper_for(function, self.variant).numba_type)
        if value is layouts.Lane:
            return _Typed(types.NumberClass(element_type(value, self.variant)))
        if layouts.is_record(value) or isinstance(value, layouts.TupleOf):
            return _Typed(types.TypeRef(numba_type(value, self.variant)))
        if isinstance(value, python_types.ModuleType) and not reach.is_library(value.__name__):
            module = python_types.ModuleType(value.__name__)
            vars(module).update(self._translate_all(vars(value), names))
            return module
        return value


def _misspelt_field(error: Exception) -> str:
    match = re.search(r"Unknown attribute '(\w+)' of type (\w+)", str(error))
    kind = match and RecordType.kinds.get(match[2])
    return layouts.unknown_field(kind, match[1]) if match and kind else ""


_helpers: dict[tuple[str, Variant], Helper] = {}


def helper_for(function: Any, variant: Variant) -> Helper:
    # By content, not identity: a notebook may change a constant under the same function.
    place = (function.__code__.co_filename, function.__code__.co_firstlineno)
    key = (reach.Reach(function, place).identity(), variant)
    if key not in _helpers:
        _helpers[key] = Helper(function, variant)
    return _helpers[key]


def _getter(record: RecordType, name: str) -> Any:
    function = reach.properties_of(record.kind).get(name)
    return function and helper_for(function, record.variant).compiled((record,))


@infer_getattr
class _RecordAttributes(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:
        if field := layouts.fields_of(record.kind).get(name):
            return numba_type(field[1], record.variant)
        getter = _getter(record, name)
        return getter and getter.signature.return_type


@lower_getattr_generic(RecordType)
def _get_field(context: Any, builder: Any, record: RecordType, value: Any, name: str) -> Any:
    if field := layouts.fields_of(record.kind).get(name):
        return load_words(context, builder, numba_type(field[1], record.variant), value, field[0])
    getter = _getter(record, name)
    context.add_linking_libs([getter.library])
    return context.call_internal(builder, getter.fndesc, getter.signature, [value])


@lower_setattr_generic(RecordType)
def _set_field(context: Any, builder: Any, sig: Any, args: Any, name: str) -> None:
    record, given = sig.args
    if name not in layouts.fields_of(record.kind):
        raise errors.TypingError(f"'{name}' of {record} is read-only")
    offset, layout = layouts.fields_of(record.kind)[name]
    field_type = numba_type(layout, record.variant)
    value = context.cast(builder, args[1], given, field_type)
    store_words(builder, field_type, value, args[0], offset)
