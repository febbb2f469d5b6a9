"""Exact, fast high-utility itemset mining, with algorithms composed from plugins."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hui_framework.api import *  # noqa: F403
else:
    # On first use, so that the command line can set its process up before numpy loads.
    def __getattr__(name):
        if not name.startswith("__") or name == "__all__":
            api = import_module("hui_framework.api")
            if name in (*getattr(api, "__all__", ()), "__all__"):
                # All at once: compiled plugins look names up in this module's own namespace.
                globals().update({key: vars(api)[key] for key in vars(api).keys() & api.__all__})
                return getattr(api, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __getattr__("__all__")
