"""Compare algorithms: measure each run in its own process, and report."""
