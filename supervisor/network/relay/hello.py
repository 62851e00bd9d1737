"""Reading what a TLS client asks for in its ClientHello (RFC 8446, section 4.1.2), without answering it."""

from collections.abc import Iterator
from typing import NamedTuple

from ...policy import hosts
from ..channel import Channel

START = b"\x16\x03"  # a handshake record
_CLIENT_HELLO, _SERVER_NAME, _ALPN = 1, 0, 16
_MAX_HELLO_BYTES = 64 << 10


class Hello(NamedTuple):
    name: str | None
    protocols: list[str]


def peek(client: Channel) -> Hello | None:
    """None if it is no ClientHello. All that was read is left in the channel."""
    seen = b""
    try:
        while (message := _message_in(seen)) is None:
            if len(seen) > _MAX_HELLO_BYTES or not (more := client.recv()):
                return None
            seen += more
        return _parse(message)
    except ValueError:
        return None
    finally:
        client.unread(seen)


def _message_in(records: bytes) -> bytes | None:
    """It may span records. None while some of it is missing."""
    message, at = bytearray(), 0
    while len(message) < 4 + int.from_bytes(message[1:4]):
        if not START.startswith(records[at : at + 2]) or message[:1] not in (b"", bytes([_CLIENT_HELLO])):
            raise ValueError("it is no ClientHello")
        end = at + 5 + int.from_bytes(records[at + 3 : at + 5])
        if end > len(records):
            return None
        message += records[at + 5 : end]
        at = end
    return bytes(message[4 : 4 + int.from_bytes(message[1:4])])


def _parse(message: bytes) -> Hello:
    rest = message[34:]  # after the version and the random bytes
    for width in (1, 2, 1):  # the session, the ciphers and the compression methods
        _, rest = _counted(rest, width)
    extensions, rest = {}, _counted(rest, 2)[0] if rest else b""
    while rest:
        kind = int.from_bytes(rest[:2])
        extensions[kind], rest = _counted(rest[2:], 2)
    name = _counted(extensions[_SERVER_NAME][3:], 2)[0] if _SERVER_NAME in extensions else b""
    return Hello(hosts.canonical(name.decode("latin-1")), list(_protocols(extensions.get(_ALPN, b"")[2:])))


def _protocols(listed: bytes) -> Iterator[str]:
    while listed:
        protocol, listed = _counted(listed, 1)
        yield protocol.decode("latin-1")


def _counted(content: bytes, width: int) -> tuple[bytes, bytes]:
    """A field that starts with its length, and what follows it."""
    end = width + int.from_bytes(content[:width])
    if end > len(content):
        raise ValueError("a field is cut short")
    return content[width:end], content[end:]
