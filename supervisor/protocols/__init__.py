"""Gates for what no syscall shows: MCP, ACP and engine hooks. And DNS messages."""
