"""What git's commands would lose or bring."""
