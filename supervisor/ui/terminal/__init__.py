"""The person's terminal: the engine's pty, and cards drawn over it."""
