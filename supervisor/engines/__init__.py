"""Presets and hooks for the agent CLIs."""
