"""Read orders whose items are to be judged against chance."""

from typing import Any

from hui_framework.data.database import Database
from hui_framework.runs.reading import Data, read
lazy from hui_framework.runs.whole_orders import within_whole_orders


def read_to_judge(data: Data, table: dict[str, Any], what: str) -> Database:
    database = read(data, **table)
    database.require_no_taxonomy(what)
    if not table.get("where"):
        return database
    return within_whole_orders(database, data, table)
