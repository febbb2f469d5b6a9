"""Search one group of items, when the data is too large to be mined whole.

The group's own items, its anchors, go first at the root. So the branches that start with an anchor
hold all the itemsets that have one, and no item of an earlier group.
"""

from dataclasses import dataclass, field

from hui_framework.compose.components import Function, Moment, Rule, Scope
from hui_framework.compose.config import choose
from hui_framework.compose.decorators import pruning
from hui_framework.data.database import Database
from hui_framework.data.query import Query
from hui_framework.engine.frames import Frame
from hui_framework.engine.node import Node
from hui_framework.engine.program import Call, Program
from hui_framework.engine.run import Run
from hui_framework.jit import Array

EARLIER, ANCHOR, LATER = range(3)


@dataclass(frozen=True, kw_only=True)
class GroupQuery(Query):
    group: Array = field(compare=False)  # by item: its place beside the group


def _group(data: Database, query: GroupQuery) -> Array:
    return query.group


def _in_earlier_group(node: Node, group: Array) -> bool:
    return bool(group[node.item] == EARLIER)


def _in_later_group(node: Node, group: Array) -> bool:
    return node.length == 1 and group[node.item] != ANCHOR


def _lead(frame: Frame, group: Array) -> None:
    """Lower the sort keys: of the anchors at the root, and of required items with losses below.

    The engine puts those first only as deep as there are required items, and an anchor adds one.
    """
    key, query = frame.measures.key, frame.query
    for slot in frame.live:
        item = frame.offered[slot]
        if frame.depth == 0 and group[item] == ANCHOR:
            key[slot] = (key[slot] >> 2) - 3 * 2**61
        elif frame.depth == query.required_count and query.leading[item]:
            key[slot] = -(2**62)


def _rule(name: str, scope: Scope, function: Function) -> Rule:
    moment: Moment = "frame" if function is _lead else "candidate"
    return pruning(name, scope=scope, moment=moment, prepare=_group, signs="any", checked=False)(
        function
    )


_LEAD = _rule("anchors-first", "subtree", _lead)
_RULES = (
    _rule("earlier-group", "item", _in_earlier_group),
    _rule("later-group", "subtree", _in_later_group),
    _rule("later-item", "itemset", _in_later_group),
    _LEAD,
)


class GroupRun(Run):
    """A run that keeps to one group if its query names one."""

    def __init__(
        self,
        program: Program,
        database: Database,
        query: Query,
        threads: int,
        whole: Database | None = None,
    ) -> None:
        super().__init__(program, database, query, threads, whole)
        if isinstance(query, GroupQuery):
            self.rules += [choose(rule, {}) for rule in _RULES]

    def stages(self, calls: list[Call], at_root: bool) -> dict[str, list[Call]]:
        lead = [call for call in calls if call.choice.component is _LEAD]
        others = [call for call in calls if call not in lead]
        if lead and at_root:  # the single items of other groups have only some of their rows here
            others = [call for call in others if not _takes_items_as_whole(call.choice.component)]
        stages = super().stages(others, at_root)
        if lead and stages["order"]:
            stages["order"] += lead
        return stages


def _takes_items_as_whole(rule: Rule) -> bool:
    """Whether it reports single items itself, or judges them by a measure."""
    reports = rule.moment == "shortcut" or (rule.moment == "frame" and rule.scope == "item")
    return reports or rule.of is not None
