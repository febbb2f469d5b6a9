"""Keep pandas out of a command that has no use for it.

Arrow imports it, if it is installed, to see if a value is one of its series. That takes longer than
mining a small table. The gate opens before anyone else's code runs.
"""

import sys


class _Gate:
    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def close_gate() -> None:
    sys.meta_path.insert(0, _Gate)


def is_closed() -> bool:
    """If so, no code has run but hui's own and its libraries'."""
    return _Gate in sys.meta_path


def open_gate() -> None:
    if is_closed():
        sys.meta_path.remove(_Gate)
