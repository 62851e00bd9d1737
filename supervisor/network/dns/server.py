"""Answering the session's DNS queries, from sockets that the broker has connected to us."""

import contextlib
import errno
import socket
import threading
from collections.abc import Callable, Sequence

from ...classify.hosts import DNS_PORT
from ...policy import hosts
from ...policy.model import Asker
from ..clients import Clients
from . import wire as dns
from .lookups import Lookups

_PATIENCE_SECONDS = 0.5  # less than any resolver's first time-out
UPSTREAM_SECONDS = 2.5


class Stub:
    def __init__(self, clients: Clients, lookups: Lookups, server: socket.socket, nameservers: Sequence[str]) -> None:
        self.clients, self.lookups, self.socket, self._nameservers = clients, lookups, server, nameservers
        self._silent: frozenset[str] = frozenset()  # These are tried last.

    def serve_datagram(self, wire: bytes, peer: tuple[str, int]) -> None:
        """From a socket that the broker has connected to us: glibc, Go, c-ares and Chromium."""
        query, asker = dns.parse_query(wire), self.clients.asker_at(peer)

        def send_to_tcp() -> None:
            # A resolver gives up on UDP within seconds. Told to use TCP, it connects, and a connect can be held.
            with contextlib.suppress(OSError):
                self.socket.sendto(query.reply(dns.TRUNCATED), peer)

        timer = threading.Timer(_PATIENCE_SECONDS, send_to_tcp)
        timer.daemon = True
        own = self.own_reply(query, asker, timer.start)
        is_in_time = not timer.finished.is_set()
        timer.cancel()
        if is_in_time:
            self.socket.sendto(own or self._forward(query, socket.SOCK_DGRAM), peer)

    def serve_stream(self, client: socket.socket, peer: tuple[str, int]) -> None:
        with client, client.makefile("rb") as stream:
            while wire := stream.read(int.from_bytes(stream.read(2))):
                query = dns.parse_query(wire)
                reply = self.own_reply(query, self.clients.asker_at(peer)) or self._forward(query, socket.SOCK_STREAM)
                client.sendall(_framed(reply))

    def own_reply(self, query: dns.Query, asker: Asker, before_asking: Callable[[], object] = int) -> bytes | None:
        """None if the query may leave."""
        if hosts.is_loopback_name(query.name):
            return query.loopback_reply()
        return None if self.lookups.may_leave(query.name, asker, before_asking) else query.reply(dns.NXDOMAIN)

    def _forward(self, query: dns.Query, kind: int) -> bytes:
        wire = query.rebuilt()
        # Over TCP the client may only have come because we sent it, and not every server takes TCP.
        for transport in dict.fromkeys((socket.SOCK_DGRAM, kind)):
            for address in sorted(self._nameservers, key=lambda each: each in self._silent):
                try:
                    reply = _exchange(wire, address, transport)
                except OSError:
                    self._silent = self._silent | {address}
                    continue
                self._silent = self._silent - {address}
                if dns.flags_of(reply) & dns.TRUNCATED and transport != kind:
                    break
                if dns.is_an_answer(reply):
                    self.learn(query, reply)
                    return reply
        return query.reply(dns.SERVFAIL)

    def learn(self, query: dns.Query, reply: bytes) -> None:
        self.lookups.learn(query.name, [str(hosts.parse_address(text)) for text in dns.addresses_in(reply)])


def _framed(wire: bytes) -> bytes:
    return len(wire).to_bytes(2) + wire


def _exchange(wire: bytes, address: str, kind: int) -> bytes:
    family, _, _, _, server = socket.getaddrinfo(address.encode(), DNS_PORT, flags=socket.AI_NUMERICHOST)[0]
    with socket.socket(family, kind) as upstream, upstream.makefile("rb") as stream:
        upstream.settimeout(UPSTREAM_SECONDS)
        upstream.connect(server)
        upstream.sendall(wire if kind == socket.SOCK_DGRAM else _framed(wire))
        reply = upstream.recv(65536) if kind == socket.SOCK_DGRAM else stream.read(int.from_bytes(stream.read(2)))
    if reply[:2] != wire[:2]:
        raise OSError(errno.EBADMSG, "not the reply to this query")
    return reply
