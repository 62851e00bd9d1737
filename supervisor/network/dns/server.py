"""Answering the session's DNS queries, by the three ways in which resolvers send them."""

import contextlib
import errno
import os
import socket
import threading
import time
from collections.abc import Callable, Sequence

from ...broker.calls.send import SentLookup
from ...broker.questions import Answer, Question
from ...classify.hosts import DNS_PORT, is_for_a_resolver, plain
from ...kernel import files, memory, sockets
from ...policy import hosts
from ...policy.model import Asker
from ..clients import Clients
from . import wire as dns
from .lookups import Lookups

_PATIENCE_SECONDS = 0.5  # less than any resolver's first time-out
_UPSTREAM_SECONDS = 2.5
_SO_PEEK_OFF = 42


class Stub:
    def __init__(self, clients: Clients, lookups: Lookups, server: socket.socket, nameservers: Sequence[str]) -> None:
        self.clients, self.lookups, self._server, self._nameservers = clients, lookups, server, nameservers
        self._silent: frozenset[str] = frozenset()  # These are tried last.

    def serve_datagram(self, wire: bytes, peer: tuple[str, int]) -> None:
        """From a socket that the broker has connected to us: glibc, Go, c-ares and Chromium."""
        query, asker = dns.parse_query(wire), self.clients.asker_at(peer)

        def send_to_tcp() -> None:
            # A resolver gives up on UDP within seconds. Told to use TCP, it connects, and a connect can be held.
            with contextlib.suppress(OSError):
                self._server.sendto(query.reply(dns.TRUNCATED), peer)

        timer = threading.Timer(_PATIENCE_SECONDS, send_to_tcp)
        timer.daemon = True
        own = self._own_reply(query, asker, timer.start)
        is_in_time = not timer.finished.is_set()
        timer.cancel()
        if is_in_time:
            self._server.sendto(own or self._forward(query, socket.SOCK_DGRAM), peer)

    def serve_stream(self, client: socket.socket, peer: tuple[str, int]) -> None:
        with client, client.makefile("rb") as stream:
            while wire := stream.read(int.from_bytes(stream.read(2))):
                query = dns.parse_query(wire)
                reply = self._own_reply(query, self.clients.asker_at(peer)) or self._forward(query, socket.SOCK_STREAM)
                client.sendall(_framed(reply))

    def serve_unconnected(self, question: Question) -> Answer | None:
        """musl checks that a reply comes from port 53, which we can't bind. Its sendto is held until one is there."""
        asked: SentLookup = question.details
        try:
            query = dns.parse_query(asked.wire)
        except ValueError:
            return Answer(question.call, error=errno.EACCES)
        own = self._own_reply(query, question.asker)
        is_for_us = plain(asked.destination)[0] == self._server.getsockname()[0]
        try:
            with _socket_of(question) as held:
                if own and is_for_us:
                    self._deliver(own, held, question)
                if own or is_for_us:
                    # musl ignores the error. Another resolver moves on to the next server without a wait.
                    return Answer(question.call, error=errno.EACCES if own else errno.ENETUNREACH)
                self._send_on(query, held, asked)
        except OSError as error:
            return Answer(question.call, error=error.errno or errno.EIO)
        return None

    def _deliver(self, reply: bytes, held: socket.socket, question: Question) -> None:
        """musl compares a reply's source with the very address that it gave to sendto. So that gets our true port."""
        if not held.getsockname()[1] or not self.clients.is_waiting(question):
            return
        with contextlib.suppress(OSError):
            memory.write(
                question.thread, question.details.destination_at + 2, self._server.getsockname()[1].to_bytes(2)
            )
            self._server.sendto(reply, ("127.0.0.1", held.getsockname()[1]))

    def _send_on(self, query: dns.Query, held: socket.socket, asked: SentLookup) -> None:
        """On the caller's own socket. We peek at the reply, and leave it for the caller to read."""
        sockets.accept_any_datagram(held)
        held.sendto(query.rebuilt(), socket.MSG_DONTWAIT, asked.destination)
        held.setsockopt(socket.SOL_SOCKET, _SO_PEEK_OFF, 0)
        deadline, pause = time.monotonic() + _UPSTREAM_SECONDS, 0.0001
        try:
            while time.monotonic() < deadline:
                try:
                    reply, source = held.recvfrom(65536, socket.MSG_PEEK | socket.MSG_DONTWAIT)
                except BlockingIOError:
                    time.sleep(pause := min(pause * 1.5, 0.005))
                    continue
                # Any of the real servers will do, so that one that is down does not hold up the others.
                if reply[:2] == asked.wire[:2] and is_for_a_resolver(self.clients.view, source):
                    self._learn(query, reply)
                    if dns.is_an_answer(reply) or plain(source) == plain(asked.destination):
                        return
        finally:
            held.setsockopt(socket.SOL_SOCKET, _SO_PEEK_OFF, -1)

    def _own_reply(self, query: dns.Query, asker: Asker, before_asking: Callable[[], object] = int) -> bytes | None:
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
                    self._learn(query, reply)
                    return reply
        return query.reply(dns.SERVFAIL)

    def _learn(self, query: dns.Query, reply: bytes) -> None:
        self.lookups.learn(query.name, [str(hosts.parse_address(text)) for text in dns.addresses_in(reply)])


def _socket_of(question: Question) -> socket.socket:
    process = os.pidfd_open(question.asker.lineage[0][0])
    try:
        held = socket.socket(fileno=files.take_descriptor(process, question.details.descriptor))
    finally:
        os.close(process)
    if held.family not in sockets.INTERNET or held.proto != socket.IPPROTO_UDP:
        held.close()
        raise OSError(errno.EBADF, "another thread has swapped the socket")
    return held


def _framed(wire: bytes) -> bytes:
    return len(wire).to_bytes(2) + wire


def _exchange(wire: bytes, address: str, kind: int) -> bytes:
    family, _, _, _, server = socket.getaddrinfo(address.encode(), DNS_PORT, flags=socket.AI_NUMERICHOST)[0]
    with socket.socket(family, kind) as upstream, upstream.makefile("rb") as stream:
        upstream.settimeout(_UPSTREAM_SECONDS)
        upstream.connect(server)
        upstream.sendall(wire if kind == socket.SOCK_DGRAM else _framed(wire))
        reply = upstream.recv(65536) if kind == socket.SOCK_DGRAM else stream.read(int.from_bytes(stream.read(2)))
    if reply[:2] != wire[:2]:
        raise OSError(errno.EBADMSG, "not the reply to this query")
    return reply
