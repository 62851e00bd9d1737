"""Answering cards from a phone, through a Telegram bot."""

import os

from ...base import folders


def pairing_path() -> str:
    """Every start looks for this file, and loads the rest of the package only if it is there."""
    return os.path.join(folders.state_folder(), "phone", "pairing.json")
