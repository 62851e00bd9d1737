"""The log of each session."""
