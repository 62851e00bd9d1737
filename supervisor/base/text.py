"""Reading a file as text, and making text from a session safe and short enough to show."""

import contextlib
import os
from collections.abc import Callable
from typing import Any


def text_of(path: str, limit: int = 16 << 20) -> str:
    """The start of a regular file. Empty for anything else, or if it can't be read."""
    if os.path.isfile(path):
        with contextlib.suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            return file.read(limit + 1).removeprefix("\ufeff")[:limit]  # utf-8-sig would cost each start an import.
    return ""


def printable(text: str) -> str:
    """Spell out control, bidirectional and undecodable characters, so that they can't act on a terminal or a reader."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def with_texts(value: Any, change: Callable[[str], Any]) -> Any:
    """A value of the kind that JSON holds, with each text in it changed, at any depth. Names stay as they are."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {name: with_texts(inner, change) for name, inner in value.items()}
    return [with_texts(inner, change) for inner in value] if isinstance(value, list | tuple) else value


def quoted(text: str) -> str:
    return repr(text if len(text) <= 80 else text[:77] + "...")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(byte_count: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if byte_count < 1000:
            return f"{byte_count:.{unit != 'B':d}f} {unit}"
        byte_count /= 1000
    return f"{byte_count:.1f} TB"
