"""Keeping old versions, showing changes, and restoring."""
