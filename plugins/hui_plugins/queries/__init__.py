"""The rules that a query adds to any algorithm."""
