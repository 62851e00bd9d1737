"""Reading a file as text, and making text from a session safe and short enough to show."""

import contextlib
import os


def text_of(path: str, limit: int = 16 << 20) -> str:
    """The start of a regular file. Empty for anything else, or if it can't be read."""
    if os.path.isfile(path):
        with contextlib.suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(limit)
    return ""


def printable(text: str) -> str:
    """Spell out control, bidirectional and undecodable characters, so that they can't act on a terminal or a reader."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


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
