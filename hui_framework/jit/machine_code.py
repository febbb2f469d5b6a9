"""Object code: keep it on disk, and load it into the process without importing numba."""

import contextlib
import hashlib
import json
import os
import sys
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy
lazy from llvmlite import binding
lazy from platformdirs import user_cache_path

from hui_framework.errors import PluginError
from hui_framework.support.files import whole_file
lazy from hui_framework.jit.backend.compiler import start_runtime

CACHE_LIMIT = 256 * 2**20  # bytes; past it, the entries longest unused go


@dataclass(frozen=True)
class MachineCode:
    symbol: str
    externals: list[str]  # symbols that the process must already hold
    content: bytes
    portable: bool = True  # False when it holds addresses of this process


@cache
def _llvm() -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding


def target_machine() -> Any:
    llvm = _llvm()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    cpu, features = processor()
    return target.create_target_machine(
        cpu=cpu, features=features, opt=3, codemodel="jitdefault", jit=True
    )


@cache
def processor() -> tuple[str, str]:
    llvm = _llvm()
    if cpu := os.environ.get("NUMBA_CPU_NAME"):
        return cpu, os.environ.get("NUMBA_CPU_FEATURES", "")
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def has_feature(name: str) -> bool:
    return f"+{name}" in processor()[1].split(",")


@cache
def toolchain_digest() -> str:
    """What turns a function into object code: this package, the compilers and the processor."""
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    versions = (sys.version, numpy.__version__, _numba_version())
    llvm = (_llvm().llvm_version_info, _llvm().get_process_triple(), processor())
    digest = hashlib.sha256(repr((versions, llvm)).encode())
    for source in sources:
        digest.update(source.read_bytes())
    return digest.hexdigest()


def _numba_version() -> bytes:
    """The file that holds it. Importing numba, or parsing its metadata, would take longer."""
    spec = find_spec("numba")
    return Path(str(spec and spec.origin)).with_name("_version.py").read_bytes()


@cache
def _engine() -> Any:
    return _llvm().create_mcjit_compiler(_llvm().parse_assembly(""), target_machine())


def link(code: MachineCode) -> int:
    """Load object code and return its entry's address."""
    llvm, engine = _llvm(), _engine()
    if not all(map(llvm.address_of_symbol, code.externals)):
        # A plugin that makes arrays needs numba's runtime.
        start_runtime()
        if missing := [name for name in code.externals if not llvm.address_of_symbol(name)]:
            raise PluginError(f"A plugin needs the routine {missing[0]}, which is not loaded.")
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.content))
    engine.finalize_object()
    return int(engine.get_function_address(code.symbol))


def cache_folder() -> Path:
    if folder := os.environ.get("HUI_CACHE_DIR"):
        return Path(folder)
    return user_cache_path("hui", appauthor=False)


def is_cached(key: str) -> bool:
    return os.access(cache_folder() / f"{key}.kernel", os.R_OK)


def fetch(key: str) -> MachineCode | None:
    """The cached code, unless it is missing or damaged."""
    path = cache_folder() / f"{key}.kernel"
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, body = stored[:32], stored[32:]
    if hashlib.sha256(key.encode() + body).digest() != checksum:
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    header, _, content = body.partition(b"\n")
    return MachineCode(content=content, **json.loads(header))


def save(key: str, code: MachineCode) -> None:
    """Cache code if the folder allows it. A run never depends on that."""
    header = json.dumps({"symbol": code.symbol, "externals": code.externals})
    body = header.encode() + b"\n" + code.content
    folder = cache_folder()
    with contextlib.suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with whole_file(folder / f"{key}.kernel") as file:
            file.write(hashlib.sha256(key.encode() + body).digest() + body)
        _trim(folder)


def _trim(folder: Path) -> None:
    """Files that a killed process left half written age out like any other."""
    entries, size = [], 0
    for path in (*folder.glob("*.kernel"), *folder.glob(f".{'[0-9a-f]' * 50}.*.partial")):
        with contextlib.suppress(FileNotFoundError):  # another process is trimming too
            entries.append((path.stat(), path))
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        size += status.st_size
        if size > CACHE_LIMIT:
            path.unlink(missing_ok=True)
