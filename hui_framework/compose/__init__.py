"""Collect the plugins, and compose an algorithm from its YAML."""
