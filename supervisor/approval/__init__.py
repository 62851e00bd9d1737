"""Cards, their words, answers and grants. No UI."""
