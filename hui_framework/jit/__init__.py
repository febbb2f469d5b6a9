"""Compile plain Python to machine code. The only package that touches numba and LLVM."""

from hui_framework.jit.kernels import kernel, usual_kernel
from hui_framework.jit.layouts import (
    Array,
    Bytes,
    Float64s,
    Int32s,
    Int64s,
    Lane,
    Lanes,
    Record,
    Records,
)

__all__ = [
    "Array",
    "Bytes",
    "Float64s",
    "Int32s",
    "Int64s",
    "Lane",
    "Lanes",
    "Record",
    "Records",
    "kernel",
    "usual_kernel",
]
