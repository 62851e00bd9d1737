"""The phone as a place to answer. This module is on the start-up path, so the rest loads only once a bot is paired."""

import os
from typing import TYPE_CHECKING

from ...audit.sessions import SessionInfo
from . import pairing_path

if TYPE_CHECKING:
    from .sender import Phone


def phone_surface(session: SessionInfo) -> "Phone | None":
    """None unless a bot is paired. It starts threads, so call it after any fork, and `close` it at the end."""
    if not os.path.exists(pairing_path()):
        return None
    from .sender import Phone

    return Phone(session)
