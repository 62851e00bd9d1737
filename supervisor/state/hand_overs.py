"""How a worker hands a connection to the relay, in the control process."""

import socket
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..base import pickling
from ..policy.model import Asker

WEB, CONTAINERS = "web", "containers"  # protocols. The second is Docker's and Podman's API
_MAX_MESSAGE_BYTES = 1 << 18
_MAX_COMMAND_CHARACTERS = 8192


class Destination(NamedTuple):
    """Where the caller meant to connect."""

    address: tuple[Any, ...]  # as the socket module takes it, or a unix socket's path and 0
    names: tuple[str, ...]  # those that are known to lead there, and last the address itself
    is_local: bool
    protocol: str = WEB  # or CONTAINERS, or a database's
    is_own: bool = False  # The session itself listens there.

    @property
    def port(self) -> int:
        return int(self.address[1])


class HandOver(NamedTuple):
    destination: Destination
    asker: Asker
    client: tuple[str, int]  # the address of the caller's socket, whose connect is under way
    # Where that connect is aimed. It listens, but lets no packet in. For a unix socket: its peer.
    doorway: socket.socket
    server: socket.socket  # its connect to the destination is under way too


class HandOvers:
    """Made before the forks."""

    def __init__(self) -> None:
        self.sender, self._receiver = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.sender.setblocking(False)  # If the relay is stuck, connects fail, and the workers go on.

    def send(self, handed: HandOver) -> None:
        asker = handed.asker._replace(command=handed.asker.command[:_MAX_COMMAND_CHARACTERS])
        message = pickling.dumps((handed.destination, asker, handed.client))
        socket.send_fds(self.sender, [message], [handed.doorway.fileno(), handed.server.fileno()])

    def __iter__(self) -> Iterator[HandOver]:
        """Until `close`."""
        with self._receiver:
            while True:
                message, descriptors, _, _ = socket.recv_fds(self._receiver, _MAX_MESSAGE_BYTES, 2)
                if not message:
                    return
                ends = [socket.socket(fileno=descriptor) for descriptor in descriptors]
                if len(ends) == 2:  # Fewer come when this process is out of descriptors.
                    yield HandOver(*pickling.loads(message), *ends)

    def close(self) -> None:
        with self.sender:
            self.sender.shutdown(socket.SHUT_WR)
