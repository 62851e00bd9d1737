"""Reading what database clients are given."""
