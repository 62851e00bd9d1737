"""The gates in front of MCP servers and ACP agents."""
