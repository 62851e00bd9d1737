"""The one error that users are meant to read."""

FAILURE_STATUS = 125


class StoplineError(Exception):
    """Stopline can't go on. The message names the cause and, where there is one, the remedy."""
