"""One client of a relay, and its connection to the real proxy."""

import contextlib
import socket
import threading
from collections.abc import Callable

from .address import Proxy

CHUNK_BYTES = 256 << 10
_CONNECT_SECONDS = 30


class Conversation:
    def __init__(self, client: socket.socket, proxy: Proxy, refusal: Callable[[str, int], str | None]) -> None:
        """`refusal` blocks until a host and port are judged, and gives None if they are allowed."""
        self.client, self.proxy, self.refusal = client, proxy, refusal
        self.upstream: socket.socket | None = None
        self._replies: threading.Thread | None = None
        self._is_hanging_up = False

    def dial(self) -> socket.socket:
        self.hang_up()
        upstream = socket.create_connection((self.proxy.host, self.proxy.port), _CONNECT_SECONDS)
        upstream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if self.proxy.uses_tls:
            from .upstream_tls import secured

            upstream = secured(upstream, self.proxy.host)
        upstream.settimeout(None)
        self.upstream = upstream
        return upstream

    def pass_replies(self, upstream: socket.socket) -> None:
        """From now on, all that the proxy says goes to the client."""

        def run() -> None:
            with contextlib.suppress(OSError):
                copy(upstream, self.client)
            if not self._is_hanging_up:
                shut(self.client, socket.SHUT_WR)

        self._replies = threading.Thread(target=run, daemon=True)
        self._replies.start()

    def splice(self, upstream: socket.socket, early: bytes = b"") -> None:
        self.pass_replies(upstream)
        upstream.sendall(early)
        copy(self.client, upstream)
        self.finish()

    def finish(self) -> None:
        """The client has said all, but may still be listening."""
        if self.upstream and self._replies:
            shut(self.upstream, socket.SHUT_WR)
            self._replies.join()

    def hang_up(self) -> None:
        """On the proxy. The client stays."""
        upstream, replies, self.upstream, self._replies = self.upstream, self._replies, None, None
        if upstream:
            self._is_hanging_up = True
            shut(upstream)
            if replies:
                replies.join()
            upstream.close()
            self._is_hanging_up = False

    def abort(self) -> None:
        """From any thread."""
        for end in filter(None, (self.client, self.upstream)):
            shut(end)


def read_exactly(source: socket.socket, size: int) -> bytes:
    content = b""
    while len(content) < size:
        if not (more := source.recv(size - len(content))):
            raise EOFError
        content += more
    return content


def read_through(source: socket.socket, ending: bytes, limit: int) -> bytes:
    """Up to and with `ending`, and not a byte more."""
    content = b""
    while not content.endswith(ending):
        seen = content + source.recv(limit - len(content), socket.MSG_PEEK) if len(content) < limit else b""
        if len(seen) <= len(content):
            raise EOFError
        end = seen.find(ending)
        content += read_exactly(source, (end + len(ending) if end >= 0 else len(seen)) - len(content))
    return content


def copy(source: socket.socket, sink: socket.socket) -> None:
    while chunk := source.recv(CHUNK_BYTES):
        sink.sendall(chunk)


def shut(end: socket.socket, how: int = socket.SHUT_RDWR) -> None:
    with contextlib.suppress(OSError):
        end.shutdown(how)
