"""The brief: its sections, its budget, and why each item is in it."""
