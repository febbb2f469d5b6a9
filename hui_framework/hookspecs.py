"""Every extension point.

pluggy calls these once, at set-up, to collect components; an algorithm's YAML then picks among
them by name. A module whose decorated components lie at its top level needs no hook of its own.
"""

from collections.abc import Iterable
from pathlib import Path

import pluggy

from hui_framework.components import Rule, Search, Structure
from hui_framework.io.formats import Format, TableReader

PROJECT = "hui"  # also the entry-point group

hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec
def hui_bounds() -> Iterable[Rule]:
    """Upper bounds, made with `@hui.bound`: numbers that no itemset in their scope exceeds."""
    return ()


@hookspec
def hui_pruning() -> Iterable[Rule]:
    """Rules that say what work can be skipped, made with `@hui.pruning`."""
    return ()


@hookspec
def hui_orders() -> Iterable[Rule]:
    """Total orders of items, made with `@hui.order`."""
    return ()


@hookspec
def hui_structures() -> Iterable[Structure]:
    """Ways to hold, project and measure a node's transactions, made with `@hui.structure`."""
    return ()


@hookspec
def hui_searches() -> Iterable[Search]:
    """Traversals of the itemsets, made with `@hui.search`."""
    return ()


@hookspec
def hui_query_rules() -> Iterable[Rule]:
    """Pruning rules made with `when=`. They join any algorithm whenever the query calls for it."""
    return ()


@hookspec
def hui_readers() -> Iterable[TableReader]:
    """Readers of sales tables, chosen by a file's extension."""
    return ()


@hookspec
def hui_writers() -> Iterable[Format]:
    """Output formats, chosen by --format or by a file's extension."""
    return ()


@hookspec
def hui_algorithms() -> Iterable[Path]:
    """YAML files. Each becomes an algorithm, named after its file."""
    return ()
