"""A desktop notification that a card waits. It can't be answered there."""

import os
import threading
import time

from ..approval.card import Card, Reply
from ..base import folders
from ..base.secrets import mask
from ..base.text import printable
from ..base.threads import in_thread

QUIET_SECONDS = 10  # between two notifications of one session
_MAX_TARGET_CHARS = 200


class Desktop:
    """Cards that come during the quiet time, and still wait at its end, share one notification."""

    def __init__(self, quiet_seconds: float = QUIET_SECONDS) -> None:
        self._quiet_seconds = quiet_seconds
        self._lock = threading.Lock()
        self._untold: dict[str, Card] = {}
        self._is_busy = False

    def show(self, card: Card, reply: Reply) -> None:
        with self._lock:
            self._untold[card.id] = card
            if not self._is_busy:
                self._is_busy = True
                in_thread(self._tell)

    def withdraw(self, card: Card, answer: str) -> None:
        with self._lock:
            self._untold.pop(card.id, None)

    def _tell(self) -> None:
        while True:
            with self._lock:
                cards, self._untold = list(self._untold.values()), {}
                self._is_busy = bool(cards)
            if not cards:
                return
            _notify(cards)
            time.sleep(self._quiet_seconds)


def _notify(cards: list[Card]) -> None:
    import html

    from ..base.programs import output_of

    card = cards[0]
    program = trusted_program("notify-send", card.workspace)
    if program is None:
        return
    text = printable(mask(f"{card.program}: {card.action} {card.target}"))[:_MAX_TARGET_CHARS]
    # The body is markup, and notify-send expands backslash escapes in it.
    body = html.escape(text, quote=False).replace("\\", "\\\\")
    summary = "Stopline: a card is waiting" if len(cards) == 1 else f"Stopline: {len(cards)} cards are waiting"
    output_of([program, "--app-name=Stopline", "--icon=dialog-question", "--", summary, body], "/", os.environ, 10)


def trusted_program(name: str, workspace: str) -> str | None:
    """Find a program to run outside the sandbox, passing over the folders on PATH where a session writes unasked."""
    import shutil

    for folder in folders.path_outside(os.environ.get("PATH", os.defpath), workspace):
        found = shutil.which(name, path=folder)
        if found and not (workspace and folders.is_within(os.path.realpath(found), workspace)):
            return found
    return None
