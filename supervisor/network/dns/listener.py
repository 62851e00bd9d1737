"""The session's DNS stub: its sockets, and the resolv.conf that points at it."""

import contextlib
import errno
import select
import socket
from collections.abc import Callable
from typing import TYPE_CHECKING

from ...base.text import text_of
from ...base.threads import Lazy, in_thread
from ...kernel.files import polling

if TYPE_CHECKING:
    from ..clients import Clients
    from ..relay.uses import Uses
    from .server import Stub

ADDRESS = "127.83.76.53"
_MAX_NAMESERVERS = 3


class Resolver:
    def __init__(self) -> None:
        text = text_of("/etc/resolv.conf")
        lines = [words for line in text.split("\n") if len(words := line.split()) > 1 and words[0][0] not in "#;"]
        named = [words[1] for words in lines if words[0] == "nameserver"]
        self.nameservers = tuple(named[:_MAX_NAMESERVERS] or ["127.0.0.1"])
        self._others = [words for words in lines if words[0] != "nameserver"]
        # c-ares drops a reply that comes from another address than it asked, so the stub must be named. musl does
        # not connect, so it can't be pointed at the stub, and must find a real one here.
        listed = [["nameserver", address] for address in (ADDRESS, *self.nameservers)[:_MAX_NAMESERVERS]]
        self.file = "".join(" ".join(words) + "\n" for words in listed + self._others).encode()
        self._stream, self._datagrams = _bound_pair()
        self.address: tuple[str, int] = self._stream.getsockname()

    def start(self, clients: "Clients", uses: "Callable[[], Uses]") -> None:
        self.loaded = Lazy(lambda: self._make_stub(clients, uses))
        in_thread(self._serve)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._stream.shutdown(socket.SHUT_RD)

    def _make_stub(self, clients: "Clients", uses: "Callable[[], Uses]") -> "Stub":
        """At the first lookup, since dnspython takes 40 ms and 10 MB."""
        from .lookups import Lookups, SearchDomains
        from .server import Stub

        lookups = Lookups(clients, SearchDomains.read(self._others), uses)
        return Stub(clients, lookups, self._datagrams, self.nameservers)

    def _serve(self) -> None:
        with self._stream, self._datagrams:
            poller = polling({self._stream: select.POLLIN, self._datagrams: select.POLLIN})
            while not (events := dict(poller.poll()).get(self._stream.fileno(), 0)) & select.POLLHUP:
                stub = self.loaded()
                with contextlib.suppress(OSError):
                    if events:
                        stub.clients.spawn(stub.serve_stream, *self._stream.accept())
                    else:
                        stub.clients.spawn(stub.serve_datagram, *self._datagrams.recvfrom(4096))


def _bound_pair() -> tuple[socket.socket, socket.socket]:
    while True:
        stream, datagrams = socket.socket(), socket.socket(type=socket.SOCK_DGRAM)
        with contextlib.suppress(OSError):  # Where loopback is down, nothing can be looked up anyway.
            stream.bind((ADDRESS, 0))
        stream.listen(128)
        try:
            datagrams.bind(stream.getsockname())
            return stream, datagrams
        except OSError as error:
            stream.close()
            datagrams.close()
            if error.errno != errno.EADDRINUSE:
                raise
