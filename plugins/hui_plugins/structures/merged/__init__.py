"""Projections whose equal rows merge: EFIM's sparse ones, and folded rows."""
