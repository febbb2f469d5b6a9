"""Sheets made from other sheets, so that every table reaches the database by one path."""
