"""From an act to its requests: the one way for the broker, `check`, hooks, MCP, ACP and the relay."""
