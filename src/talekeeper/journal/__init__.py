"""The record: entries, notes and branches, and the store that keeps them."""
