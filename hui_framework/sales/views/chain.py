"""Put a sheet through all the steps that the options ask for."""

from collections.abc import Iterable
from dataclasses import replace

from hui_framework.io.formats import Layout, Sheet, TableOptions
from hui_framework.sales.views.exports import with_layout
from hui_framework.sales.views.filters import conditions_of, filtered
from hui_framework.sales.views.products import joined
from hui_framework.sales.views.wide import as_lines


def as_order_lines(
    sheet: Sheet, options: TableOptions, products: Sheet | None, layouts: Iterable[Layout]
) -> Sheet:
    """A row is filtered out as early as it can be, so that it need not be sound."""
    if options.no_header:
        sheet = replace(sheet, names=[str(1 + at) for at in range(len(sheet.names))])
    sheet, conditions = with_layout(sheet, options, layouts), conditions_of(options.where)
    if options.wide:
        sheet = as_lines(sheet, options, [one.column for one in conditions])
    if products:
        early = [one for one in conditions if one.applies_to(sheet)]
        sheet = joined(filtered(sheet, early, options), products, options)
        conditions = [one for one in conditions if one not in early]
    return filtered(sheet, conditions, options)
