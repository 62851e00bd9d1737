"""Connecting a caller's socket to the relay, so that its connect still ends as the one to the real server does.

The worker starts a connect of its own to the server, and aims the caller's at a doorway: a listener that drops every
packet. Once the server has accepted, the relay connects from the doorway's address to the caller's, which TCP takes
for a simultaneous open. If the server can't be reached, the doorway closes, and the caller's next SYN is refused.
"""

import contextlib
import errno
import os
import select
import socket
import sys
from collections.abc import Iterator
from typing import Any

from ..classify.hosts import plain
from ..kernel.files import has_event
from ..kernel.libc import fail
from ..state.hand_overs import Destination, HandOver
from .call import Call
from .destinations import redirected

_IP_MINTTL, _HIGHEST_TTL = 21, 255


def handing_over(call: Call, held: socket.socket, destination: Destination) -> contextlib.AbstractContextManager[Any]:
    """Start the caller's connect within, to the address that this gives."""
    return _by_unix_socket(call, destination) if held.family == socket.AF_UNIX else _by_tcp(call, held, destination)


@contextlib.contextmanager
def _by_unix_socket(call: Call, destination: Destination) -> Iterator[bytes]:
    """Both connects end at once, so the relay gets two finished connections."""
    with socket.socket(socket.AF_UNIX) as server, socket.socket(socket.AF_UNIX) as listener:
        server.setblocking(False)
        server.connect(destination.address[0])
        listener.setblocking(False)
        listener.bind("")
        listener.listen()
        yield listener.getsockname()
        with listener.accept()[0] as peer:
            if int.from_bytes(peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 4), sys.byteorder) != os.getpid():
                fail(errno.ECONNREFUSED)
            call.view.shared.hand_overs.send(HandOver(destination, call.asker(), ("", 0), peer, server))


@contextlib.contextmanager
def _by_tcp(call: Call, held: socket.socket, destination: Destination) -> Iterator[tuple[Any, ...]]:
    with socket.socket(held.family) as server, socket.socket() as doorway:
        server.setblocking(False)
        error = server.connect_ex(destination.address)
        if error == errno.EINPROGRESS:
            error = server.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR) if has_event(server, select.POLLOUT) else 0
        if error:
            fail(error)
        doorway.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        doorway.setsockopt(socket.IPPROTO_IP, _IP_MINTTL, _HIGHEST_TTL)  # A filter on a TCP socket may take privilege.
        held.setsockopt(socket.IPPROTO_IP, socket.IP_TTL, _HIGHEST_TTL - 1)
        doorway.bind((call.view.setup.resolver[0], 0))
        doorway.listen()
        yield redirected(held, doorway.getsockname())
        client = plain(held.getsockname())
        call.view.shared.hand_overs.send(HandOver(destination, call.asker(), client, doorway, server))
