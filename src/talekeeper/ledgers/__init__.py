"""Ledgers: what is true now."""
