"""Transactions, queries and itemsets in memory."""
