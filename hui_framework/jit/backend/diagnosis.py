"""Turn numba's reports into one message at the author's line."""

import linecache
import re
import types

from hui_framework.jit.kernels import CompileError

_ADVICE = "Compiled code takes numbers, tuples, numpy arrays and plain functions."
_KNOWN = {
    r"Cannot cast (span\(\w+\)) to (span\(\w+\))": r"a \1 is put in a field that is a \2.",
    r"Cannot cast .* to span\(": "this field takes a span from hui.keep or hui.borrow.",
    r"setitem\(readonly array": "items, rows and prepared tables are read-only. Use state=.",
    r"setitem\(readonly span": "the prefix and the marks are read-only. Use set_item or mark.",
    r"yield in a closure": "a generator cannot be compiled. Write sum([...]), or a loop.",
    r"reflected (list|set)": r"a \1 from outside the function cannot be compiled. Use an array.",
    r"found for signature:\s+>>> (.*)": r"this cannot be compiled: there is no \1.",
}


def explain(function: types.FunctionType, error: BaseException, cause: str = "") -> CompileError:
    code, text = function.__code__, re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    place = getattr(error, "loc", None)
    lines = re.findall(re.escape(code.co_filename) + r"(?:\", line | \()(\d+)", text)
    if getattr(place, "filename", None) == code.co_filename:
        lines.insert(0, place.line)  # type: ignore[union-attr]
    line = int(lines[0]) if lines else code.co_firstlineno
    source = linecache.getline(code.co_filename, line).strip()
    quoted = f"\n    {source}" if source else ""
    return CompileError(
        f"{code.co_filename}, line {line}: {cause or _cause(function, text)}{quoted}"
    )


def _cause(function: types.FunctionType, text: str) -> str:
    if match := re.search(r"NameError: name '(\w+)'|Untyped global name '(\w+)'", text):
        name = match[1] or match[2]
        if name in function.__globals__:
            kind = type(function.__globals__[name]).__name__
            return f"'{name}' is a {kind}, which cannot be compiled. {_ADVICE}"
        return f"'{name}' is not defined, or cannot be compiled."
    for pattern, cause in _KNOWN.items():
        if match := re.search(pattern, text):
            return match.expand(cause)
    details = (line.strip() for line in text.splitlines())
    first = next((line for line in details if line and not line.startswith("Failed in")), "")
    return f"this cannot be compiled: {first.rstrip('.')}. {_ADVICE}"
