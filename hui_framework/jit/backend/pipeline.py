"""numba's pipeline, less the work that a kernel does not need. It is most of a first run's time."""

import dis
import types as python_types
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import codegen, compiler, types
from numba.core.registry import cpu_target


class UnoptimisedLibrary(codegen.JITCodeLibrary):
    """Holds a function's LLVM module untouched, so that a kernel is optimised once, whole."""

    def add_llvm_module(self, module: Any) -> None:
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True


def _builds_closures_or_lists(state: Any) -> bool:
    code = state.func_id.code
    has_inner = any(isinstance(value, python_types.CodeType) for value in code.co_consts)
    return has_inner or dis.opmap["BUILD_LIST"] in code.co_code[::2]


def _counts_references(state: Any) -> bool:
    """As arrays and lists do. Spans and records do not."""
    models = state.targetctx.data_model_manager
    return any(models[kind].contains_nrt_meminfo() for kind in set(state.typemap.values()))


_NEEDED_IF = {
    "inline_closure_likes": _builds_closures_or_lists,
    "nopython_rewrites": _counts_references,  # it fuses expressions over arrays
    "ir_legalization": _counts_references,  # it marks where each variable is released
}


class Pipeline(compiler.Compiler):
    def define_pipelines(self) -> Any:
        self.state.library = UnoptimisedLibrary(self.state.targetctx.codegen(), "kernel")
        (passes,) = super().define_pipelines()
        run_pass = passes._runPass

        def run_if_needed(index: int, step: Any, state: Any) -> None:
            if _NEEDED_IF.get(step.name(), bool)(state):
                run_pass(index, step, state)

        passes._runPass = run_if_needed
        return [passes]


_answers: dict[object, Any] = {}


@contextmanager
def remembered_typing() -> Iterator[None]:
    """numba asks again for each `a + b`, and each time tries all that it knows of `+`."""
    context = cpu_target.typing_context
    context.resolve_function_type = _remembering(context.resolve_function_type)
    try:
        yield
    finally:
        del context.resolve_function_type


def _remembering(resolve: Callable[..., Any]) -> Callable[..., Any]:
    def resolve_once(function: Any, arguments: Any, keywords: Any) -> Any:
        if keywords or not isinstance(function, types.Function | python_types.BuiltinFunctionType):
            return resolve(function, arguments, keywords)
        if (key := (function, *arguments)) not in _answers:
            if (answer := resolve(function, arguments, keywords)) is None:
                return None
            _answers[key] = answer
        return _answers[key]

    return resolve_once
