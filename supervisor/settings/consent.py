"""What the person has agreed to: trusted project files and confirmed warnings. Each is one file in the state folder."""

import os

from ..base import folders, json_store
from ..base.errors import StoplineError

FORMAT = 1


def consent_file(subject: str) -> str:
    return os.path.join(folders.state_folder(), "consent", _digest(os.fsencode(subject)) + ".json")


def is_given(subject: str, contents: bytes = b"") -> bool:
    try:
        return json_store.read(consent_file(subject), FORMAT, dict) == _record(subject, contents)
    except StoplineError:
        return False


def give(subject: str, contents: bytes = b"") -> None:
    """Agree to `subject` for as long as it has these contents."""
    folders.private_folder("consent")
    json_store.write(consent_file(subject), FORMAT, **_record(subject, contents))


def withdraw(subject: str) -> bool:
    try:
        os.unlink(consent_file(subject))
    except FileNotFoundError:
        return False
    return True


def _record(subject: str, contents: bytes) -> dict[str, str]:
    return {"subject": subject, "sha256": _digest(contents)}


def _digest(contents: bytes) -> str:
    import hashlib

    return hashlib.sha256(contents).hexdigest()
