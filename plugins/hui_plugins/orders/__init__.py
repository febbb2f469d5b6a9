"""Item orders."""
