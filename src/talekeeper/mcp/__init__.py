"""The MCP server: a few tools for a model that runs a game, or plays in one."""
