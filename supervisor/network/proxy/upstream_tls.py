"""A proxy that is itself reached over TLS."""

import contextlib
import functools
import select
import socket
import ssl
import threading

from .connection import CHUNK_BYTES


@functools.cache
def _context() -> ssl.SSLContext:
    return ssl.create_default_context()


def secured(connection: socket.socket, host: str) -> socket.socket:
    """A plain socket that stands for the secured one, which two threads could not safely share."""
    outer = _context().wrap_socket(connection, server_hostname=host)
    ours, theirs = socket.socketpair()
    threading.Thread(target=_shuttle, args=(ours, outer), daemon=True).start()
    return theirs


def _shuttle(inner: socket.socket, outer: ssl.SSLSocket) -> None:
    """TLS has no half-close, so the end of either side is the end of both."""
    other: dict[socket.socket, socket.socket] = {inner: outer, outer: inner}
    unsent = dict.fromkeys(other, b"")  # by the socket that is to send it
    with inner, outer, contextlib.suppress(OSError):
        inner.setblocking(False)
        outer.setblocking(False)
        while True:
            poller, has_moved = select.poll(), False
            for end, opposite in other.items():
                with contextlib.suppress(BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError):
                    if not unsent[opposite]:
                        unsent[opposite] = end.recv(CHUNK_BYTES)
                        if not unsent[opposite]:
                            return
                    unsent[opposite] = unsent[opposite][opposite.send(unsent[opposite]) :]
                    has_moved = True
            for end, opposite in other.items():
                if events := (select.POLLOUT if unsent[end] else 0) | (0 if unsent[opposite] else select.POLLIN):
                    poller.register(end, events)
            if not has_moved:
                poller.poll()
