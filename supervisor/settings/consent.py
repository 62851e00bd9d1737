"""What the person has agreed to: trusted project files and confirmed warnings. Each is one file in the state folder."""

import json
import os

from ..base import folders
from ..base.atomic_write import replace_file

FORMAT = 1


def consent_file(subject: str) -> str:
    return os.path.join(folders.state_folder(), "consent", _digest(os.fsencode(subject)) + ".json")


def is_given(subject: str, contents: bytes = b"") -> bool:
    try:
        with open(consent_file(subject), "rb") as file:
            return file.read() == _record(subject, contents)
    except OSError:
        return False


def give(subject: str, contents: bytes = b"") -> None:
    """Agree to `subject` for as long as it has these contents."""
    folders.private_folder("consent")
    replace_file(consent_file(subject), _record(subject, contents))


def withdraw(subject: str) -> bool:
    try:
        os.unlink(consent_file(subject))
    except FileNotFoundError:
        return False
    return True


def _record(subject: str, contents: bytes) -> bytes:
    return json.dumps({"format": FORMAT, "subject": subject, "sha256": _digest(contents)}).encode()


def _digest(contents: bytes) -> str:
    import hashlib

    return hashlib.sha256(contents).hexdigest()
