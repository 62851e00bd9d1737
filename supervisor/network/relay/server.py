"""Taking the connections that the workers hand over, and seeing each to its end."""

import contextlib
import errno
import functools
import resource
import select
import socket
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from ...base.threads import Lazy
from ...classify.classifier import Classifier
from ...classify.hosts import local_requests
from ...kernel.files import has_event
from ...kernel.libc import fail
from ...policy import hosts
from ...policy.model import Asker
from ...state.hand_overs import CONTAINERS, WEB, Destination, HandOver
from ..channel import Channel, channel_of, connect
from ..clients import Clients
from .relayed import Relayed
from .uses import Uses
from .web import Web

if TYPE_CHECKING:
    from ..containers.gate import ContainerGate
    from ..databases.gate import Databases
    from .authority import Authority
    from .certificates import Certificates

_DRAIN_SECONDS = 3.0
_KEEPALIVE_SECONDS = 60


class Relay:
    def __init__(
        self, clients: Clients, classifier: Classifier, uses: Uses, authority: "Callable[[], Authority]"
    ) -> None:
        self._clients, self._classifier, self.uses, self._authority = clients, classifier, uses, authority
        self._open: set[Channel] = set()
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))  # Each connection holds two descriptors.
        self._certificates = Lazy(self._make_certificates)  # Plain traffic never loads them.
        self._containers, self._databases = Lazy(self._make_containers), Lazy(self._make_databases)
        self.web = Web(clients, classifier, uses, self._certificates)

    def take(self, handed: HandOver) -> None:
        destination, asker = handed.destination, handed.asker
        with handed.doorway:
            connection = handed.doorway.dup() if handed.server.family == socket.AF_UNIX else _meet(handed)
        with self.serving(channel_of(connection), asker) as client:
            dial = functools.partial(self._dial_again, destination, asker)
            where = destination.names, destination.port, destination.is_local
            self._serve(destination, Relayed(client, channel_of(handed.server), dial, *where, asker))

    @contextlib.contextmanager
    def serving(self, client: Channel, asker: Asker) -> Iterator[Channel]:
        """A fault ends the connection. Nothing passes but by the relay's own hand, so nothing passes then."""
        self._open.add(client)
        try:
            yield client
        except (OSError, EOFError):
            client.reset()
        except Exception as error:
            client.reset()
            # Only our own messages are sure to hold no secret.
            why = str(error) if type(error) is ValueError else f"the relay failed ({type(error).__name__})"
            self._clients.tell(asker, f"broke off a connection, since {why}")
        finally:
            self._open.discard(client)
            client.close()

    def close(self) -> None:
        """A program may send and exit at once, so what it sent gets a moment to leave."""
        deadline = time.monotonic() + _DRAIN_SECONDS
        while time.monotonic() < deadline and not all(client.is_drained for client in list(self._open)):
            time.sleep(0.002)
        for client in list(self._open):
            client.abort()
        if self._containers.made:
            self._containers.made.close()

    def _serve(self, destination: Destination, relayed: Relayed) -> None:
        if destination.protocol == WEB:
            self.web.serve(relayed)
        elif destination.protocol == CONTAINERS:
            self._containers().serve(relayed)
        else:
            self._databases().serve(destination.protocol, relayed, destination.is_own)

    def _dial_again(self, destination: Destination, asker: Asker) -> Channel:
        server = connect(destination.address[0], destination.port)
        address = hosts.parse_address(destination.address[0]) or fail(errno.EINVAL)
        view, port = self._clients.view, destination.port
        if destination.is_local and not local_requests(view, lambda: asker, socket.SOCK_STREAM, address, port):
            server.close()
            fail(errno.ECONNREFUSED)  # The session itself listens there now, and must get no secret.
        return server

    def _make_containers(self) -> "ContainerGate":
        from ..containers.gate import ContainerGate

        return ContainerGate(self._clients, self._classifier, self.uses)

    def _make_databases(self) -> "Databases":
        from ..databases.gate import Databases

        return Databases(self._clients, self._classifier.commands, self.uses, self._certificates)

    def _make_certificates(self) -> "Certificates":
        from .certificates import Certificates, trusted_by_the_user

        launched = self._clients.approvals.session.started
        return Certificates(self._authority(), trusted_by_the_user(self._classifier.environment, launched))


def _finish_connecting(server: socket.socket) -> None:
    has_event(server, select.POLLOUT, None)
    if error := server.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
        fail(error)
    # The client's own keepalives reach only us.
    server.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    server.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, _KEEPALIVE_SECONDS)


def _meet(handed: HandOver) -> socket.socket:
    """See broker/relayed.py."""
    _finish_connecting(handed.server)
    with contextlib.ExitStack() as on_failure:
        connection = on_failure.enter_context(socket.socket())
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        connection.bind(handed.doorway.getsockname())
        connection.connect(handed.client)
        on_failure.pop_all()
    return connection
