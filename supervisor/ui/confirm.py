"""Asking the person at the terminal for a yes, before a session starts or a setting is saved."""

import os
import sys

from ..base.errors import StoplineError
from ..base.text import printable
from ..settings import consent
from ..settings.model import Settings
from ..settings.warnings import unconfirmed


def at_terminal() -> bool:
    return os.isatty(0) and os.isatty(2)


def agrees(question: str) -> bool:
    """Ask the person at the terminal. What was typed before the question does not answer it."""
    import termios

    termios.tcflush(0, termios.TCIFLUSH)
    print(f"{question} Type yes to go on: ", end="", file=sys.stderr, flush=True)
    return os.read(0, 4096).strip().lower() in (b"yes", b"y")


def confirm_warnings(settings: Settings) -> None:
    for subject, text in unconfirmed(settings.autonomy, settings.ruleset):
        if not at_terminal():
            raise StoplineError(
                f"{text}\nThis must be confirmed once at a terminal, which a script can't do. "
                "Run the same command in a terminal, or use --profile ci for automation."
            )
        print(f"stopline: WARNING: {printable(text)}", file=sys.stderr)
        if not agrees("Your answer is remembered."):
            raise StoplineError("the warning was not confirmed, so nothing was started")
        consent.give(subject)
