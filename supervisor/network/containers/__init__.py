"""The gate in front of a container engine's API."""
