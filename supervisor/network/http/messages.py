"""Requests and responses, whichever version of HTTP carries them, and what a gate may do with them."""

from collections.abc import Callable, Iterable, Iterator
from http import HTTPStatus
from typing import NamedTuple

from ..channel import Channel, splice

MAX_HEAD_BYTES = 64 << 10
Headers = list[tuple[bytes, bytes]]  # The names are spelled as they were sent.


def header(headers: Headers, name: bytes) -> bytes:
    """`name` is in lower case. Several values are joined."""
    return b", ".join([value for own, value in headers if own.lower() == name])


def without(headers: Headers, *names: bytes) -> Headers:
    return [entry for entry in headers if entry[0].lower() not in names]


class Body:
    """It is read once, as it comes. Its trailers are there when it has ended."""

    def __init__(self, pieces: Iterable[bytes], length: int | None, trailers: Headers | None = None) -> None:
        self.length = length  # None if only its end tells
        self.trailers = [] if trailers is None else trailers
        self._pieces, self._peeked = iter(pieces), b""

    def __iter__(self) -> Iterator[bytes]:
        peeked, self._peeked = self._peeked, b""
        if peeked:
            yield peeked
        for piece in self._pieces:  # Not `yield from`, which would close the source with this reader.
            if piece:
                yield piece

    def peek(self, limit: int) -> bytes:
        """All of it, or else a start that is longer than `limit`. It can still be read from its beginning."""
        pieces, size = [self._peeked], len(self._peeked)
        while size <= limit and (piece := next(self._pieces, None)) is not None:
            pieces.append(piece)
            size += len(piece)
        self._peeked = b"".join(pieces)
        return self._peeked


def body_of(content: bytes) -> Body:
    return Body([content], len(content))


class WireRequest(NamedTuple):
    """Whoever writes it out takes the framing from the body, so no header can make one message pass for two."""

    method: bytes
    target: bytes
    headers: Headers  # In HTTP/2 too, the authority is the header `host`.
    body: Body
    version: bytes = b"1.1"


class WireResponse(NamedTuple):
    status: int
    headers: Headers
    body: Body
    phrase: bytes = b""


class Passage(NamedTuple):
    """A gate's yes."""

    request: WireRequest  # as the server is to get it
    on_response: Callable[[WireResponse], WireResponse] = lambda response: response  # also for each 1xx
    on_switch: Callable[[Channel, Channel], None] = splice  # gets the client and server after an upgrade or CONNECT
    on_end: Callable[[int | None], None] = lambda status: None  # None if no response came


class Refusal(Exception):
    """A gate's no, or a failure. The client gets it as a response."""

    def __init__(self, status: HTTPStatus, text: str) -> None:
        super().__init__(text)
        self.status, self.text = status, text

    def response(self) -> WireResponse:
        body = body_of(self.text.encode(errors="replace") + b"\n")
        headers = [(b"Content-Type", b"text/plain; charset=utf-8")]
        return WireResponse(self.status.value, headers, body, self.status.phrase.encode())


Gate = Callable[[WireRequest], Passage]
Dial = Callable[[], Channel]  # It raises Refusal if the server can't be reached.


def unreadable_response() -> Refusal:
    """It quotes nothing of the response, which may hold a secret."""
    limit = f"{MAX_HEAD_BYTES >> 10} KiB"
    return Refusal(HTTPStatus.BAD_GATEWAY, f"stopline: the server's response is not HTTP, or its head is over {limit}")


def has_no_body(method: bytes, status: int) -> bool:
    return method == b"HEAD" or status < 200 or status in (204, 304) or (method == b"CONNECT" and status < 300)
