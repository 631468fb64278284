"""What is true now: Markdown ledgers and static lore, each block with its own audience."""
