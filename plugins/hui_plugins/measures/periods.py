"""How regularly an itemset occurs, with the transactions in the order of the input."""

from math import inf

from hui_framework import Database, Node, measure


def transaction_count(data: Database) -> int:
    return len(data)


@measure(trend="rises", values=(0, inf), prepare=transaction_count, checked=False)
def max_period(node: Node, count: int) -> int:
    """The longest gap between the itemset's transactions, or before the first or after the last."""
    longest, previous = 0, -1
    for transaction in node.transactions:
        longest, previous = max(longest, transaction - previous), transaction
    return max(longest, count - 1 - previous)


@measure(trend="rises", values=(0, inf), prepare=transaction_count, checked=False)
def average_period(node: Node, count: int) -> tuple[int, int]:
    """The mean gap between the itemset's transactions."""
    return count, node.support + 1


ALL = max_period, average_period
