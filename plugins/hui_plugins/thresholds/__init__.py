"""Guesses at the threshold of a top-K query."""
