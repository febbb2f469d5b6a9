"""The built-in components. They register through the entry point that any plugin uses."""

from collections.abc import Iterable
from pathlib import Path

from hui_framework import hookimpl
from hui_framework.kit import (
    Format,
    Layout,
    Rule,
    Search,
    Structure,
    TableReader,
    Threshold,
    presets_folder,
)
from hui_plugins.bounds import utility_bounds as bounds
from hui_plugins.formats import FORMATS, READERS, layouts
from hui_plugins.measures import (
    average_utility,
    basic,
    beyond_chance,
    correlation,
    occupancy,
    on_shelf,
    periods,
)
from hui_plugins.orders import item_orders as orders
from hui_plugins.pruning import (
    all_negative,
    eucp,
    few_rows,
    filtering,
    look_ahead,
    partitions,
    row_sets,
    subset_sum,
    subset_table,
)
from hui_plugins.queries import (
    closed,
    constraints,
    cross_level,
    generators,
    lengths,
    maximal,
    minimal,
    skyline,
)
from hui_plugins.searches import depth_first, level_wise, pattern_growth
from hui_plugins.structures import caul, prefix_tree, tid_sets
from hui_plugins.structures.lists import structures as lists
from hui_plugins.structures.merged.structures import FOLDED_ROWS, MERGED_PROJECTION
from hui_plugins.thresholds import baskets, small_itemsets


@hookimpl
def hui_searches() -> Iterable[Search]:
    return depth_first.depth_first, level_wise.level_wise, pattern_growth.pattern_growth


@hookimpl
def hui_structures() -> Iterable[Structure]:
    return (
        FOLDED_ROWS,
        *lists.ALL,
        caul.CAUL,
        MERGED_PROJECTION,
        tid_sets.TID_SETS,
        prefix_tree.PREFIX_TREE,
    )


@hookimpl
def hui_orders() -> Iterable[Rule]:
    return orders.ALL


@hookimpl
def hui_bounds() -> Iterable[Rule]:
    return *bounds.ALL, partitions.pu_prune


@hookimpl
def hui_pruning() -> Iterable[Rule]:
    return (
        eucp.eucp,
        partitions.la_prune,
        filtering.irrelevant_items,
        look_ahead.closure,
        look_ahead.singleton,
        all_negative.all_negative,
        subset_table.subset_table,
        subset_sum.subset_sum,
        row_sets.row_sets,
        few_rows.few_rows,
    )


@hookimpl
def hui_thresholds() -> Iterable[Threshold]:
    return *small_itemsets.ALL, baskets.rich_baskets


@hookimpl
def hui_query_rules() -> Iterable[Rule]:
    shapes = maximal, closed, minimal, generators, skyline
    return [rule for module in (constraints, cross_level, lengths, *shapes) for rule in module.ALL]


@hookimpl
def hui_measures() -> Iterable[Rule]:
    modules = basic, average_utility, correlation, occupancy, periods, on_shelf, beyond_chance
    return [component for module in modules for component in module.ALL]


@hookimpl
def hui_readers() -> Iterable[TableReader]:
    return READERS


@hookimpl
def hui_layouts() -> Iterable[Layout]:
    return layouts.ALL


@hookimpl
def hui_writers() -> Iterable[Format]:
    return FORMATS


@hookimpl
def hui_algorithms() -> Iterable[Path]:
    return sorted(presets_folder().glob("*.yaml"))
