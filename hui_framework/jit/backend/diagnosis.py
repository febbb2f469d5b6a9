"""Turn numba's reports into one message at the author's line."""

import linecache
import re
import types

from hui_framework.jit.kernels import CompileError


def explain(function: types.FunctionType, error: BaseException) -> CompileError:
    code = function.__code__
    line = getattr(getattr(error, "loc", None), "line", None) or code.co_firstlineno
    source = linecache.getline(code.co_filename, line).strip()
    cause = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    return CompileError(f"{code.co_filename}, line {line}: {cause}\n    {source}")
