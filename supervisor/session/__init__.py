"""Wiring a session together, and its lifetime."""
