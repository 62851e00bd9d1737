"""What a running session knows."""
