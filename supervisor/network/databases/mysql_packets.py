"""MySQL's packets: three bytes of length, a sequence number, and a payload."""

import socket
import zlib

from ..channel import Channel
from .gate import MAX_LOGIN_BYTES

HEADER_BYTES = 4
FULL = 0xFFFFFF  # A payload of this length goes on in the next packet.
_MAX_MESSAGE_BYTES = 511
_FRAME_HEADER_BYTES = 7


def packet(sequence: int, payload: bytes) -> bytes:
    return len(payload).to_bytes(3, "little") + bytes([sequence % 256]) + payload


def length_of(header: bytes | bytearray) -> int:
    return int.from_bytes(header[:3], "little")


def read_packet(channel: Channel) -> tuple[int, bytes]:
    """Its sequence number and payload, during the login."""
    header = channel.read_exactly(HEADER_BYTES)
    if (length := length_of(header)) > MAX_LOGIN_BYTES:
        raise ValueError("not a packet of MySQL's login")
    return header[3], channel.read_exactly(length)


def error(code: int, state: bytes, text: str) -> bytes:
    words = text.encode("ascii", "backslashreplace")[:_MAX_MESSAGE_BYTES]
    return b"\xff%s#%s%s" % (code.to_bytes(2, "little"), state, words)


class CompressingClient(Channel):
    """It wraps its packets in compressed frames. The server does not, and the replies are only framed."""

    def __init__(self, under: Channel) -> None:
        super().__init__(under.socket)
        self._under, self._sequence, self._unsent = under, 0, bytearray()

    def sendall(self, content: bytes) -> None:
        """Some clients can't read a packet that is spread over many frames, so only whole ones are sent."""
        self._unsent += content
        end = 0
        while (after := end + HEADER_BYTES + length_of(self._unsent[end : end + 3])) <= len(self._unsent):
            end = after
        content = bytes(self._unsent[:end])
        del self._unsent[:end]
        for start in range(0, len(content), FULL):
            self._sequence += 1
            framed = packet(self._sequence, content[start : start + FULL])
            self._under.sendall(framed[:HEADER_BYTES] + bytes(3) + framed[HEADER_BYTES:])

    def end_writing(self) -> None:
        self._under.end_writing()

    def _receive(self, flags: int) -> bytes:
        if flags & socket.MSG_DONTWAIT and not self._under.is_ready():
            raise BlockingIOError
        self._under.unread(first := self._under.recv())
        if not first:
            return b""
        header = self._under.read_exactly(_FRAME_HEADER_BYTES)
        self._sequence, size = header[3], int.from_bytes(header[HEADER_BYTES:], "little")
        content = self._under.read_exactly(length_of(header))
        try:
            return zlib.decompressobj().decompress(content, size) if size else content
        except zlib.error:
            raise ValueError("a compressed frame of MySQL's is damaged") from None
