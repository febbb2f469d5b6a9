"""Link a kernel with its helpers, optimise it and emit object code."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from llvmlite import binding, ir
from numba.core import config, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from hui_framework.jit.backend.helpers import helper_for
from hui_framework.jit.backend.intrinsics import STATUS
from hui_framework.jit.backend.memory_types import WORD, load_words, numba_type
from hui_framework.jit.backend.pipeline import UnoptimisedLibrary, remembered_typing
from hui_framework.jit.kernels import Variant
from hui_framework.jit.layouts import TupleOf
from hui_framework.jit.machine_code import MachineCode, target_machine
from hui_framework.jit.primitives import OUT_OF_MEMORY, RAISED

_SETTINGS = {"BOUNDSCHECK": None, "DISABLE_JIT": 0, "DEBUGINFO_DEFAULT": 0, "DEBUG_NRT": 0}


def start_runtime() -> None:
    """Make numba's allocator and C helpers available to loaded code."""
    cpu_target.target_context.refresh()
    rtsys.initialize(cpu_target.target_context)


def compile_entry(
    function: Callable[..., Any], arguments: TupleOf, variant: Variant, symbol: str
) -> MachineCode:
    with global_compiler_lock, _own_settings(), _no_collecting(), remembered_typing():
        start_runtime()
        argument_types = numba_type(arguments, variant)
        compiled = helper_for(function, variant).compiled(tuple(argument_types))
        module = binding.parse_assembly(str(_entry_module(compiled, argument_types, symbol)))
        for part in _modules_for(compiled.library):
            module.link_in(part)
        machine = target_machine()
        _optimise(module, symbol, machine)
        values = [*module.functions, *module.global_variables]
        needed = [value.name for value in values if value.is_declaration]
        return MachineCode(
            symbol=symbol,
            externals=[name for name in needed if not name.startswith("llvm.")],
            content=machine.emit_object(module),
            portable=not any(value.name.startswith("numba.dynamic.globals") for value in values),
        )


@contextmanager
def _own_settings() -> Iterator[None]:
    """The user's settings of numba are for their own code. Ours is cached for every later run."""
    config.reload_config()
    theirs = {name: getattr(config, name) for name in _SETTINGS}
    vars(config).update(_SETTINGS)
    try:
        yield
    finally:
        vars(config).update(theirs)


@contextmanager
def _no_collecting() -> Iterator[None]:
    """The compiler makes millions of objects, and looking through them for garbage is slow."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _entry_module(compiled: Any, argument_types: Any, symbol: str) -> Any:
    """`status entry(int64 *words)`, around a function in numba's calling convention."""
    context = cpu_target.target_context
    module = context.create_module(symbol)
    entry = ir.Function(module, ir.FunctionType(STATUS, [WORD.as_pointer()]), symbol)
    builder, words = ir.IRBuilder(entry.append_basic_block()), entry.args[0]
    packed = load_words(context, builder, argument_types, words, 0)
    values = [builder.extract_value(packed, index) for index in range(len(argument_types))]
    callee, returns = context.declare_function(module, compiled.fndesc), compiled.fndesc.restype
    status, result = context.call_conv.call_function(
        builder, callee, returns, tuple(argument_types), values
    )
    with builder.if_then(status.is_error, likely=False):
        out_of_memory = builder.icmp_signed("==", status.code, STATUS(OUT_OF_MEMORY))
        builder.ret(builder.select(out_of_memory, status.code, STATUS(RAISED)))
    is_number = isinstance(returns, types.Integer | types.Boolean)
    builder.store(
        context.cast(builder, result, returns, types.int64) if is_number else WORD(0), words
    )
    builder.ret(STATUS(0))
    return module


def _modules_for(library: Any) -> Iterator[Any]:
    """Callers first: of numba's own modules, the linker keeps only what is already called."""
    needed = [library]
    for caller in needed:
        if isinstance(caller, UnoptimisedLibrary):
            needed += [
                other for other in dict.fromkeys(caller._linking_libraries) if other not in needed
            ]
            yield caller._final_module.clone()
    for other in needed:
        if not isinstance(other, UnoptimisedLibrary) and other is not rtsys.library:
            yield other._get_module_for_linking().clone()
    yield _runtime().clone()


@cache
def _runtime() -> Any:
    """Once inlined, reference counting of borrowed arrays folds away."""
    text = str(rtsys.library._get_module_for_linking())
    return binding.parse_assembly(text.replace("noinline", "alwaysinline"))


def _optimise(module: Any, symbol: str, machine: Any) -> None:
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != symbol and not value.name.startswith("llvm."):
            value.linkage = "internal"
    options = binding.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization = True
    options.loop_unrolling = False  # most loops here are short
    passes = binding.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
