"""Every extension point.

pluggy calls each hook once, when a plugin is loaded, to collect what it offers. Nothing is called
through pluggy during a search: an algorithm's YAML picks the components to compile.
A module whose decorated components lie at its top level needs no hook of its own.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from hui_framework.compose.components import Rule, Search, Structure, Threshold
    from hui_framework.io.formats import Format, Layout, TableReader

PROJECT = "hui"  # also the entry-point group

hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec
def hui_bounds() -> Iterable[Rule]:
    """Return upper bounds, made with `@hui.bound`.

    A bound is asked about each candidate, as soon as the fields that it reads are measured.
    It gives a number that no itemset in its scope exceeds.
    """
    return ()


@hookspec
def hui_pruning() -> Iterable[Rule]:
    """Return pruning rules, made with `@hui.pruning`.

    A rule says which candidates can be skipped, or finishes a whole subtree by itself.
    """
    return ()


@hookspec
def hui_orders() -> Iterable[Rule]:
    """Return item orders, made with `@hui.order`.

    An order is asked for a key for each single item, and for each candidate if it is dynamic.
    """
    return ()


@hookspec
def hui_structures() -> Iterable[Structure]:
    """Return data structures, made with `@hui.structure`.

    A structure holds the transactions of each visited itemset, and measures its candidates.
    """
    return ()


@hookspec
def hui_searches() -> Iterable[Search]:
    """Return searches, made with `@hui.search`.

    A search is called once for each run, and decides in what order the itemsets are visited.
    """
    return ()


@hookspec
def hui_thresholds() -> Iterable[Threshold]:
    """Return ways to guess the threshold of a top-K query, made with `@hui.threshold`.

    Each one that the algorithm lists is asked once, before the search.
    """
    return ()


@hookspec
def hui_measures() -> Iterable[Rule]:
    """Return measures, made with `@hui.measure`, and the rules that are `of` them.

    A measure is computed for each itemset that is about to be reported, if the query names it.
    """
    return ()


@hookspec
def hui_query_rules() -> Iterable[Rule]:
    """Return pruning rules and measures that were made with `when=`.

    No YAML names them. Each joins every algorithm whenever its `when` is true of the query.
    """
    return ()


@hookspec
def hui_readers() -> Iterable[TableReader]:
    """Return a `kit.TableReader` for each format that sales tables can be read from.

    The reader is chosen by a file's extension.
    """
    return ()


@hookspec
def hui_layouts() -> Iterable[Layout]:
    """Return a `kit.Layout` for each program whose export should need no options.

    A table that has all of a layout's columns is read by it.
    """
    return ()


@hookspec
def hui_writers() -> Iterable[Format]:
    """Return a `kit.Format` for each format that results can be written in.

    The format is chosen by `--format`, or by a file's extension.
    """
    return ()


@hookspec
def hui_algorithms() -> Iterable[Path]:
    """Return the paths of YAML files. Each becomes an algorithm, named after its file."""
    return ()
