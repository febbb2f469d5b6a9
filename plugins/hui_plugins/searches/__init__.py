"""Traversals."""
