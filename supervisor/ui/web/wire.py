"""How values reach the page."""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import Any

from ...base.text import printable, with_texts

Json = dict[str, Any]

_MOST_HIGHLIGHTS = 200


def encoded(value: Any) -> bytes:
    """A browser, like a terminal, obeys the characters that hide or reorder text."""
    return json.dumps(with_texts(value, printable)).encode()


def key_of(*texts: str) -> str:
    """The page sees a path only in its printable form, so it names one by this."""
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]


def command_lines(command: str, highlight: Sequence[str]) -> list[list[str]]:
    """Each line in pieces, of which every second one is a dangerous word."""
    words = {line for word in highlight[:_MOST_HIGHLIGHTS] for line in word.split("\n") if line.strip()}
    choice = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    dangerous = re.compile(rf"((?<!\w)(?:{choice})(?!\w))")
    lines = command.replace("\t", " " * 4).split("\n") if command else []
    return [dangerous.split(line) if words else [line] for line in lines]
