"""Rules that look at every node and never prune, to time the hook itself."""

import hui_framework as hui


@hui.pruning(scope="item", signs="any")
def idle_item(node: hui.Node) -> bool:
    return node.support < 0


@hui.pruning(scope="subtree", signs="any")
def idle_subtree(node: hui.Node) -> bool:
    return node.utility + node.remaining < -(2**62)
