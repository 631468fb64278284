"""The memory architect: the only code that calls a model for memory."""
