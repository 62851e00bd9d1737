"""Whether a key file holds a secret, and what can be shown of it without placeholders."""

import os
import re

from ..base.secrets import is_key_file
from ..syntax import git_config
from ..syntax.env_files import pieces
from ..syntax.secret_fields import secret_fields


def holds_secret(style: str, name: str, content: bytes) -> bool:
    if style == "sniff":
        is_unknown_pem = name.lower().endswith(".pem") and content.strip() and b"-----BEGIN " not in content
        return bool(is_unknown_pem or is_key_file(content))
    return bool(secret_fields(style, os.fsdecode(content)))


def without_secrets(settings: bytes) -> bytes:
    text = os.fsdecode(settings)
    for field in reversed(secret_fields("lines", text)):
        text = f"{text[: field.start]}hidden{text[field.end :]}"
    return os.fsencode(text)


def has_same_git_secrets(old: bytes, new: bytes) -> bool:
    """Each must be under its old key and in its old URL, or it could be sent to another server."""

    def secret_settings(content: bytes) -> set[tuple[str, str]]:
        entries = git_config.entries(os.fsdecode(content).replace("\r\n", "\n"))
        spelled = {(key, value): f"{key} {key.rpartition('.')[2]} = {value}" for key, value, _ in entries}
        found = (setting for setting, text in spelled.items() if secret_fields("git", text))
        # A remote's name does not decide where its URL leads.
        return {(re.sub(r"^remote\..*\.(?=(?:push)?url$)", "remote.", key), value) for key, value in found}

    try:
        return secret_settings(old) == secret_settings(new)
    except ValueError:
        return False


def redacted(content: bytes) -> bytes:
    """Only names and section headings stay. Comments go too, since an old secret is often commented out."""
    return os.fsencode("".join(f"{head}\n" for head in line_heads(os.fsdecode(content)).values()))


def line_heads(text: str) -> dict[int, str]:
    """All that is sure to be no secret, by where its line starts: `NAME=`, or a heading."""
    heads, is_lost = {}, False
    for piece in pieces(text):
        head = re.sub(r"[ \t]++=", "=", piece.head) or text[piece.start : piece.end]
        start = text.rfind("\n", 0, piece.start) + 1
        # What is indented under a line that can't be parsed may be a block of its value, as in YAML.
        is_known = (piece.head and not (is_lost and text[start] in " \t")) or re.fullmatch(r"\[[\w .-]++\]", head)
        if is_known:
            heads[start] = head
        is_lost = is_lost if piece.is_comment else not is_known
    return heads
