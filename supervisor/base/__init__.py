"""Errors, text, folders, recognising secrets, and atomic, versioned stores."""
