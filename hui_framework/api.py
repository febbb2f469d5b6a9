"""The names that `import hui_framework as hui` offers."""

from importlib import import_module
from typing import TYPE_CHECKING

from hui_framework.compose.config import load_algorithm
from hui_framework.compose.decorators import (
    bound,
    measure,
    order,
    pruning,
    search,
    structure,
    threshold,
)
from hui_framework.data.database import Database
from hui_framework.engine.candidates import offer_later
from hui_framework.engine.frames import Frame, borrow, keep
from hui_framework.engine.node import Node, Row
from hui_framework.engine.tallies import count, counter, start_timer, stop_timer, timer
from hui_framework.engine.transactions import (
    holds,
    transaction_count,
    transactions_with,
    utility_in,
)
from hui_framework.errors import HuiError, InputError, LimitError, PluginError
from hui_framework.hookspecs import hookimpl
from hui_framework.jit import Bytes, Float64s, Int32s, Int64s, Record
from hui_framework.runs.reading import read
from hui_framework.runs.result import Itemset, Result
from hui_framework.verbs.mine import mine

if TYPE_CHECKING:
    from hui_framework.experiments.compare import compare
    from hui_framework.testing import check, trace
    from hui_framework.verbs.convert import convert
    from hui_framework.verbs.describe import describe
    from hui_framework.verbs.explain import explain
    from hui_framework.verbs.shop.bundles import bundles
    from hui_framework.verbs.shop.leaders import leaders
    from hui_framework.verbs.shop.offers import offers
else:
    # Mining needs none of these, so each is imported on its first use.
    _HOMES = {
        "compare": "experiments.compare",
        **dict.fromkeys(("check", "trace"), "testing"),
        **{name: f"verbs.{name}" for name in ("convert", "describe", "explain")},
        **{name: f"verbs.shop.{name}" for name in ("bundles", "offers", "leaders")},
    }

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(name)
        return getattr(import_module(f"hui_framework.{_HOMES[name]}"), name)


__all__ = [
    "Bytes",
    "Database",
    "Float64s",
    "Frame",
    "HuiError",
    "InputError",
    "Int32s",
    "Int64s",
    "Itemset",
    "LimitError",
    "Node",
    "PluginError",
    "Record",
    "Result",
    "Row",
    "borrow",
    "bound",
    "bundles",
    "check",
    "compare",
    "convert",
    "count",
    "counter",
    "describe",
    "explain",
    "holds",
    "hookimpl",
    "keep",
    "leaders",
    "load_algorithm",
    "measure",
    "mine",
    "offer_later",
    "offers",
    "order",
    "pruning",
    "read",
    "search",
    "start_timer",
    "stop_timer",
    "structure",
    "threshold",
    "timer",
    "trace",
    "transaction_count",
    "transactions_with",
    "utility_in",
]
