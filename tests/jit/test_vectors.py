"""Each vector operation's machine code equals its Python body, on every kind of processor."""

import inspect
import os
import platform
import subprocess
import sys

import numpy as np
import pytest

from hui_framework.jit import Int32s, Int64s, Lane, Lanes, kernel, simd
from hui_framework.jit.machine_code import has_feature


@kernel
def every_operation(a: Lanes, b: Lanes, order: Int32s, bits: int, out: Lanes, sums: Int64s) -> None:
    x, y, lanes, mask = simd.load(a, 1), simd.load(b, 0), simd.load(order, 0), simd.mask_of(bits)
    simd.store(out, 0, simd.gather(a, lanes & 15))
    simd.store(out, 16, simd.permute(x, lanes))
    simd.store(out, 32, simd.where(mask, x, y))
    simd.store(out, 48, simd.where(x < y, 7, y))
    simd.store(out, 64, simd.maximum(x, y))
    simd.store(out, 80, simd.minimum(x, 3))
    simd.store(out, 96, simd.sums_after(x))
    simd.store(out, 112, simd.splat(bits, Lane) + simd.lane_numbers())
    simd.store(out, 128, (x - y) * 3)
    simd.store(out, 144, ~x & y | 5)
    simd.compress(out, 160, x, mask)
    simd.store_first(out, 0, y, 5)
    sums[0], sums[1], sums[2] = simd.first(x), simd.total(y), simd.bits_of(mask)
    sums[3], sums[4], sums[5] = simd.bits_of(x <= y), simd.bits_of(x > 0), simd.bits_of(x >= y)
    sums[6], sums[7] = simd.bits_of((x == y) | mask), simd.bits_of((x != y) & ~mask)


def test_this_processor():
    chance = np.random.default_rng(0)
    for lane, largest in ((np.int32, 3), (np.int32, 2**26), (np.int64, 3), (np.int64, 2**58)):
        for bits in (0, 0xFFFF, *chance.integers(2**16, size=30).tolist()):
            a, b = chance.integers(-largest, largest, (2, 17), lane)
            order, results = chance.integers(-20, 40, 16, np.int32), []
            for run in (every_operation, every_operation.py_func):
                run(a, b, order, bits, out := np.zeros(176, lane), sums := np.zeros(8, np.int64))
                results.append([*out, *sums])
            assert results[0] == results[1]


def test_no_operation_is_left_out():
    operations = {name for name, value in vars(simd).items() if inspect.isfunction(value)}
    assert operations - {"__annotate__"} <= set(every_operation.py_func.__code__.co_names)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="these are x86 features")
@pytest.mark.parametrize("feature", ["avx512f", "avx2", "sse2"])
def test_other_processors(feature):
    if not has_feature(feature):
        pytest.skip(f"this machine cannot run {feature}")
    cpu = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": f"+{feature}"}
    subprocess.run([sys.executable, __file__], env=os.environ | cpu, check=True)


if __name__ == "__main__":
    test_this_processor()
