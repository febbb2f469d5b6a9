"""Turn a table of order lines into a database. Imported, with Arrow, only when one is read."""
