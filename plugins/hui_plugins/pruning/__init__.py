"""Pruning rules."""
