"""Turning values in what a server sends back into placeholders, however it is compressed, framed or split."""

import contextlib
import re
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator

from ...base.replacing import Replacer, StreamReplacer
from ..channel import PIECE_BYTES, Channel
from ..http.messages import Body, Headers, WireResponse, header

READABLE_ENCODINGS = (b"gzip", b"x-gzip", b"deflate", b"identity", b"")
# Stored objects are often labelled so by mistake, and clients take them as they are.
_NO_ENCODINGS = (b"identity", b"none", b"utf-8", b"utf8", b"binary", b"7bit", b"8bit", b"base64", b"aws-chunked")
# Endless streams of binary messages, each of which may end in the middle of a word and must not wait for the next.
_MESSAGES = re.compile(rb"(?<!octet-)stream|connect\+|grpc|x-git-")
MAX_REWRITTEN_BYTES = 1 << 20
MAX_GRPC_MESSAGE_BYTES = 64 << 20
_GZIP, _GZIP_OR_ZLIB, _RAW = 31, 47, -15  # zlib's names for its formats
_TEXT = re.compile(rb"^$|^text/|json|xml|javascript|urlencoded|yaml|grpc")
_FIN, _FIRST_CONTROL_OPCODE = 0x80, 8


def scrubbed_headers(headers: Headers, concealer: Replacer) -> Headers:
    if not concealer.found_in(b"\n".join(map(b":".join, headers))):
        return headers
    return [(concealer.replace(name), concealer.replace(value)) for name, value in headers]


def is_text(response: WireResponse) -> bool:
    return bool(_TEXT.search(header(response.headers, b"content-type").lower()))


def encoding_of(response: WireResponse) -> bytes:
    encoding = header(response.headers, b"content-encoding").lower()
    return b"" if encoding in _NO_ENCODINGS else encoding


def scrubbed_body(response: WireResponse, concealer: Replacer) -> Body:
    """The encoding must be a readable one, and the concealer must keep lengths."""
    body, encoding = response.body, encoding_of(response)
    pieces: Iterable[bytes]
    length = body.length
    if header(response.headers, b"content-type").partition(b"+")[0] == b"application/grpc":
        pieces, length = _grpc_messages(body, concealer), None
    elif not encoding:
        is_endless = not length and _MESSAGES.search(header(response.headers, b"content-type").lower())
        pieces = _replaced(body, concealer, holds_back=is_text(response) or not is_endless)
    # A file that is served compressed may be checked against a hash, so its bytes stay as they are if they can.
    elif length is not None and length > MAX_REWRITTEN_BYTES:
        pieces = _watched(body, concealer)
    elif length is not None and _is_clean(body.peek(MAX_REWRITTEN_BYTES), concealer):
        pieces = body
    else:
        pieces, length = _packed(_replaced(inflated(body), concealer), encoding), None

    def with_trailers() -> Iterator[bytes]:
        yield from pieces
        body.trailers[:] = scrubbed_headers(body.trailers, concealer)

    return Body(with_trailers(), length, body.trailers)


def inflated(pieces: Iterable[bytes]) -> Iterator[bytes]:
    inflate = _Inflater()
    for piece in pieces:
        yield from inflate(piece)
    if inflate.is_unfinished:
        raise ValueError("the compressed body is cut short")


class _Inflater:
    """It gives pieces of a bounded size, whatever the ratio."""

    def __init__(self) -> None:
        self._state = zlib.decompressobj(_GZIP_OR_ZLIB)
        self.is_unfinished = False

    def __call__(self, piece: bytes) -> Iterator[bytes]:
        is_full = False
        while piece or is_full:
            if not self.is_unfinished:
                # Some servers mean raw deflate by "deflate". One gzip stream may follow another.
                is_wrapped = piece[0] == 0x1F or piece[0] & 0x8F == zlib.DEFLATED
                self._state = zlib.decompressobj(_GZIP_OR_ZLIB if is_wrapped else _RAW)
            try:
                plain = self._state.decompress(piece, PIECE_BYTES)
            except zlib.error as error:
                raise ValueError("the compressed body is damaged") from error
            self.is_unfinished = not self._state.eof
            piece = self._state.unconsumed_tail if self.is_unfinished else self._state.unused_data
            is_full = self.is_unfinished and len(plain) == PIECE_BYTES
            yield plain


def _replaced(pieces: Iterable[bytes], concealer: Replacer, holds_back: bool = True) -> Iterator[bytes]:
    stream = StreamReplacer(concealer, holds_back)
    yield from map(stream.feed, pieces)
    yield stream.finish()


def _packed(pieces: Iterable[bytes], encoding: bytes) -> Iterator[bytes]:
    """In the format that the header names, but not compressed: it has only loopback to cross."""
    state = zlib.compressobj(0, wbits=zlib.MAX_WBITS if encoding == b"deflate" else _GZIP)
    for piece in filter(None, pieces):
        yield state.compress(piece) + state.flush(zlib.Z_SYNC_FLUSH)
    yield state.flush()


def _watched(pieces: Iterable[bytes], concealer: Replacer) -> Iterator[bytes]:
    """The compressed pieces as they are. They break off before any that holds a value, or the start of one."""
    inflate, tail, held = _Inflater(), b"", b""
    for piece in pieces:
        size = 0
        for plain in inflate(piece):
            if concealer.found_in(seen := tail + plain):
                raise ValueError("a long compressed response holds a secret")
            tail, size = seen[-concealer.longest :], size + len(plain)
        if size >= concealer.longest or len(held) > MAX_REWRITTEN_BYTES:
            yield held
            held = b""
        held += piece
    yield held


def _is_clean(compressed: bytes, concealer: Replacer) -> bool:
    with contextlib.suppress(ValueError):
        return b"".join(_watched([compressed], concealer)) == compressed
    return False


def _grpc_messages(body: Body, concealer: Replacer) -> Iterator[bytes]:
    """Message by message, since the end of one must not wait for the next. A compressed one is sent uncompressed."""
    held = bytearray()
    for piece in body:
        held += piece
        done = bytearray()
        while len(held) >= 5 and len(held) >= (end := 5 + _bounded(int.from_bytes(held[1:5]))):
            message = bytearray()
            for part in inflated([bytes(held[5:end])]) if held[0] else [bytes(held[5:end])]:
                message += part
                _bounded(len(message))
            done += struct.pack("!BI", 0, len(message)) + concealer.replace(bytes(message))
            del held[:end]
            if len(done) > PIECE_BYTES:
                yield bytes(done)
                done.clear()
        yield bytes(done)
    if held:
        raise EOFError


def _bounded(size: int) -> int:
    if size > MAX_GRPC_MESSAGE_BYTES:
        raise ValueError(f"a gRPC message is over {MAX_GRPC_MESSAGE_BYTES >> 20} MiB")
    return size


def pass_stream(concealer: Callable[[], Replacer], server: Channel, client: Channel) -> None:
    for piece in _replaced(iter(server.recv, b""), concealer(), holds_back=False):
        client.sendall(piece)


def pass_websocket(concealer: Callable[[], Replacer], server: Channel, client: Channel) -> None:
    """A value may span the fragments of a message, so each is framed anew (RFC 6455, section 5.2)."""
    stream = StreamReplacer(concealer())
    while start := server.recv():
        server.unread(start)
        first, missing = server.read_exactly(2)
        if first & 0x70 or missing & 0x80:
            raise ValueError("the server uses an extension that was not offered, or masks its frames")
        if missing > 125:
            missing = int.from_bytes(server.read_exactly(2 if missing == 126 else 8))
        opcode = first & 0xF
        if opcode >= _FIRST_CONTROL_OPCODE:
            client.sendall(_frame(first, concealer().replace(server.read_exactly(min(missing, 125)))))
            continue
        stream = StreamReplacer(concealer()) if opcode else stream
        while missing > MAX_REWRITTEN_BYTES:
            client.sendall(_frame(opcode, stream.feed(server.read_exactly(MAX_REWRITTEN_BYTES))))
            missing, opcode = missing - MAX_REWRITTEN_BYTES, 0
        last = stream.feed(server.read_exactly(missing)) + (stream.finish() if first & _FIN else b"")
        client.sendall(_frame(first & _FIN | opcode, last))


def _frame(first: int, payload: bytes) -> bytes:
    size = len(payload)
    if size < 126:
        return bytes([first, size]) + payload
    return (
        struct.pack("!BBH", first, 126, size) if size < 1 << 16 else struct.pack("!BBQ", first, 127, size)
    ) + payload
