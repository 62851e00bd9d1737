"""One end of a connection, from which one thread may read while another writes."""

import contextlib
import select
import socket
import struct
import time
from collections.abc import Callable

from ..base.threads import in_thread
from ..kernel.files import has_event, polling

PIECE_BYTES = 256 << 10
_LINGER_SECONDS = 1.0
_CONNECT_SECONDS = 30


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self.is_drained = False  # The peer has ended, and all that it sent was taken.
        self._unread = b""
        self._fault: OSError | None = None

    def recv(self) -> bytes:
        """Empty at the end."""
        if self._fault:
            raise self._fault
        piece, self._unread = self._unread or self._receive(0), b""
        return piece

    def sendall(self, content: bytes) -> None:
        self.socket.sendall(content)

    def end_writing(self) -> None:
        shut(self.socket, socket.SHUT_WR)

    def unread(self, content: bytes) -> None:
        self._unread = content + self._unread

    def read_exactly(self, size: int) -> bytes:
        pieces, missing = [], size
        while missing > 0:
            pieces.append(self.recv())
            if not pieces[-1]:
                raise EOFError
            missing -= len(pieces[-1])
        content = b"".join(pieces)
        self.unread(content[size:])
        return content[:size]

    def read_through(self, ending: bytes, limit: int) -> bytes:
        """Up to and with `ending`."""
        content = b""
        while (end := content.find(ending, 0, limit)) < 0:
            if len(content) >= limit or not (more := self.recv()):
                raise EOFError
            content += more
        self.unread(content[end + len(ending) :])
        return content[: end + len(ending)]

    def is_ready(self) -> bool:
        """Whether `recv` would return at once."""
        try:
            self._unread = self._unread or self._receive(socket.MSG_DONTWAIT)
        except BlockingIOError:
            return False
        except OSError as error:
            self._fault = error  # The kernel tells it only once, and a reset must not pass for a proper end.
        return True

    def has_hung_up(self) -> bool:
        return has_event(self.socket, select.POLLRDHUP)

    def linger(self) -> None:
        """To close with input unread would reset the connection, and the peer would lose our last answer."""
        self.end_writing()
        deadline = time.monotonic() + _LINGER_SECONDS
        while first_ready([self], deadline - time.monotonic()) and self.recv() and time.monotonic() < deadline:
            pass

    def abort(self) -> None:
        """From any thread. Whoever waits on it wakes."""
        shut(self.socket)

    def reset(self) -> None:
        """Have `close` tell the peer that the connection broke, where a plain end could pass for a whole reply."""
        with contextlib.suppress(OSError):
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def close(self) -> None:
        self.socket.close()

    def _receive(self, flags: int) -> bytes:
        piece = self.socket.recv(PIECE_BYTES, flags)
        self.is_drained = not piece and not flags
        return piece


Copier = Callable[[Channel, Channel], None]


def channel_of(connection: socket.socket) -> Channel:
    connection.setblocking(True)
    if connection.family != socket.AF_UNIX:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return Channel(connection)


def connect(host: str, port: int) -> Channel:
    return channel_of(socket.create_connection((host, port), _CONNECT_SECONDS))


def first_ready(channels: list[Channel], seconds: float | None = None) -> Channel | None:
    """None if the time ran out."""
    poller = polling({channel.socket: select.POLLIN for channel in channels})
    while not (ready := next((channel for channel in channels if channel.is_ready()), None)):
        if not poller.poll(None if seconds is None else max(0, seconds * 1000)):
            return None
    return ready


def copy(source: Channel, sink: Channel) -> None:
    while piece := source.recv():
        sink.sendall(piece)


def splice(client: Channel, server: Channel, pass_replies: Copier = copy, pass_requests: Copier = copy) -> None:
    """Pass everything both ways, until both have ended or one breaks."""

    def run(copier: Copier, source: Channel, sink: Channel) -> None:
        try:
            copier(source, sink)
            sink.end_writing()
        except BrokenPipeError:
            pass  # The sink takes no more, but what it has said may still be on its way.
        except (OSError, EOFError, ValueError):
            sink.reset()
            shut(sink.socket, socket.SHUT_RD)

    replies = in_thread(run, pass_replies, server, client)
    run(pass_requests, client, server)
    replies.join()


def shut(connection: socket.socket, how: int = socket.SHUT_RDWR) -> None:
    with contextlib.suppress(OSError):
        connection.shutdown(how)
