"""PostgreSQL's messages: a letter, a length that counts itself, and a body."""

from ..channel import Channel
from .gate import MAX_LOGIN_BYTES

HEADER_BYTES = 5


def message(kind: bytes, body: bytes) -> bytes:
    return kind + (len(body) + 4).to_bytes(4) + body


def read_message(channel: Channel) -> tuple[bytes, bytes]:
    """Its letter and body, during the login."""
    header = channel.read_exactly(HEADER_BYTES)
    if not 4 <= (length := int.from_bytes(header[1:])) <= MAX_LOGIN_BYTES:
        raise ValueError("not a message of PostgreSQL's login")
    return header[:1], channel.read_exactly(length - 4)


def error(severity: bytes, state: bytes, text: str) -> bytes:
    """In ASCII, which every client encoding can read."""
    words = text.encode("ascii", "backslashreplace").replace(b"\0", b" ")
    return message(b"E", b"S%s\0V%s\0C%s\0M%s\0\0" % (severity, severity, state, words))
