"""`stopline mcp`: in front of an MCP server."""
