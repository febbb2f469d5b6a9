"""Exact, fast high-utility itemset mining, with algorithms composed from plugins."""

# All are lazy, so that the command line can set its process up before numpy loads.
lazy from hui_framework.compose.config import load_algorithm
lazy from hui_framework.compose.decorators import (
    bound,
    measure,
    order,
    pruning,
    search,
    structure,
    threshold,
)
lazy from hui_framework.data.database import Database
lazy from hui_framework.engine.candidates import offer_later
lazy from hui_framework.engine.frames import Frame, borrow, keep
lazy from hui_framework.engine.node import Node, Row
lazy from hui_framework.engine.tallies import count, counter, start_timer, stop_timer, timer
lazy from hui_framework.engine.transactions import (
    holds,
    transaction_count,
    transactions_with,
    utility_in,
)
lazy from hui_framework.errors import HuiError, InputError, LimitError, PluginError
lazy from hui_framework.experiments.compare import compare
lazy from hui_framework.hookspecs import hookimpl
lazy from hui_framework.jit import Bytes, Float64s, Int32s, Int64s, Record
lazy from hui_framework.runs.reading import read
lazy from hui_framework.runs.result import Itemset, Result
lazy from hui_framework.testing import check, trace
lazy from hui_framework.verbs.convert import convert
lazy from hui_framework.verbs.describe import describe
lazy from hui_framework.verbs.explain import explain
lazy from hui_framework.verbs.mine import mine
lazy from hui_framework.verbs.shop.bundles import bundles
lazy from hui_framework.verbs.shop.leaders import leaders
lazy from hui_framework.verbs.shop.offers import offers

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
