"""One module for each family of trapped calls."""
