"""What surrounds a search: reading, writing, limits, statistics and advice."""
