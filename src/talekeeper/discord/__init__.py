"""The table on Discord. It needs the `discord` extra."""
