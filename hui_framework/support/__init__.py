"""Small helpers that know nothing of mining."""
