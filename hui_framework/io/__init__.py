"""Read transactions and write results."""
