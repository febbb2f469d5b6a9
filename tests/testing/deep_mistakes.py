"""Rules that are right on small databases and plain thresholds, and wrong beyond them."""

import hui_framework as hui


@hui.bound(scope="subtree")
def eight_later_items(node):
    total = 0
    for row in node.rows:
        total += row.utility + row.utilities[:8].sum()
    return total


@hui.bound(scope="subtree")
def sixteen_rows(node):
    total = 0
    for row in node.rows[:16]:
        total += row.utility + row.remaining
    return total


@hui.bound(scope="subtree")
def weight_of_twelve(node):
    total = 0.0
    for row in node.rows:
        total += (row.utility + row.remaining) * min(1.0, 12 / row.weight)
    return total


def gaining_items(data):
    return sum({1 << int(item) for item in data.items[data.utilities > 0] if item < 63})


@hui.pruning(scope="itemset", prepare=gaining_items)
def one_word_of_items(node, bits):
    return node.length == 1 and (node.item >= 63 or bits >> node.item & 1 == 0)


@hui.bound(scope="subtree", prepare=lambda data, query: query.top or 0)
def greedy_under_top(node, top):
    return node.subtree_utility - (top > 0)


@hui.bound(scope="subtree", prepare=lambda data, query: min(query.max_length, 999))
def one_short_of_the_length(node, most):
    return node.subtree_utility * (node.length + 1 < most)


@hui.pruning(scope="subtree")
def twenty_deep(node):
    return node.length > 20 or node.subtree_utility < node.threshold
