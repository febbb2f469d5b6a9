"""The names that `import hui_framework as hui` offers."""

from hui_framework.components import bound, order, pruning, search, structure
from hui_framework.config import load_algorithm
from hui_framework.database import Database
from hui_framework.engine.frames import Frame
from hui_framework.engine.node import Node, Row
from hui_framework.errors import HuiError, InputError, LimitError, PluginError
from hui_framework.hookspecs import hookimpl
from hui_framework.io.reading import read
from hui_framework.mining import mine
from hui_framework.result import Itemset, Result

__all__ = [
    "Database",
    "Frame",
    "HuiError",
    "InputError",
    "Itemset",
    "LimitError",
    "Node",
    "PluginError",
    "Result",
    "Row",
    "bound",
    "hookimpl",
    "load_algorithm",
    "mine",
    "order",
    "pruning",
    "read",
    "search",
    "structure",
]
