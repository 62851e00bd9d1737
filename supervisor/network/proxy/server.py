"""Taking the session's connections to a proxy, and judging the hosts that they are for."""

import contextlib
import errno
import ipaddress
import socket
import threading
import time
from collections import Counter
from collections.abc import Mapping

from ...base.threads import in_thread
from ...classify import hosts as destinations
from ...kernel.libc import fail
from ...policy import hosts
from ...policy.model import Asker, Request
from ...state.live_policy import LivePolicy
from ..clients import Clients
from . import address
from .address import Proxy
from .connection import CHUNK_BYTES, Conversation, shut

_LOCATE_AGAIN_SECONDS = 30
_LINGER_SECONDS = 1.0
_LOOPBACKS = [ipaddress.ip_address("127.0.0.1"), ipaddress.ip_address("::1")]


class Relays:
    def __init__(self, clients: Clients, listeners: Mapping[Proxy, socket.socket]) -> None:
        self._clients, self._view, self._listeners = clients, clients.view, listeners
        self._talks: set[Conversation] = set()
        self._reached: Counter[str] = Counter()
        self._locating, self._located_until = threading.Lock(), 0.0
        self._is_closed = False
        for proxy in listeners:
            in_thread(self._serve, proxy)

    def _serve(self, proxy: Proxy) -> None:
        while not self._is_closed:
            try:
                self._clients.spawn(self._converse, proxy, *self._listeners[proxy].accept())
            except OSError:
                time.sleep(0.01)  # Out of descriptors, or closed.

    def close(self) -> None:
        self._is_closed = True
        for listener in self._listeners.values():
            shut(listener)
            listener.close()
        for talk in list(self._talks):
            talk.abort()

    def locate(self) -> None:
        """Have connects to the addresses of the named proxies sent to their relays too."""
        with self._locating:
            if time.monotonic() < self._located_until:
                return
            for (name, port), relay in list(self._view.redirects.items()):
                with contextlib.suppress(OSError):
                    found = socket.getaddrinfo(name.encode(), port, type=socket.SOCK_STREAM)
                    for host in {each for *_, at in found for each in address.spellings(str(at[0]))}:
                        if (host, port) not in self._view.redirects:
                            self._view.post(LivePolicy.add_redirect, (host, port), relay)
            self._located_until = time.monotonic() + _LOCATE_AGAIN_SECONDS

    def _converse(self, proxy: Proxy, client: socket.socket, peer: tuple[str, int]) -> None:
        with client:
            # The client speaks first, and by then the broker has noted whose socket it is.
            first = client.recv(1, socket.MSG_PEEK)
            asker = self._clients.asker_at(peer, forget=True)
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            talk = Conversation(client, proxy, lambda host, port: self._refusal(proxy, asker, host, port))
            self._talks.add(talk)
            try:
                converse(talk, first)
            finally:
                self._talks.discard(talk)

    def _refusal(self, proxy: Proxy, asker: Asker, host: str, port: int) -> str | None:
        place = hosts.endpoint(host, port)
        if self._is_a_proxy(host, port):
            return f"stopline: refused to connect to {place}: through a proxy, it would hide the host behind it"
        try:
            requests = self._requests(proxy, asker, host, port)
        except OSError as error:
            return f"stopline: can't connect to {place}: {error.strerror}"
        way = f"through the proxy {hosts.endpoint(proxy.host, proxy.port)}"
        shown = [request._replace(reason=f"{request.reason} ({way})") for request in requests]
        if shown and (refusal := self._clients.refusal(shown, asker)):
            return refusal
        if shown:
            self._count(shown[0].target)
        return None

    def _count(self, target: str) -> None:
        """The log gets the first connect, and then ever larger batches."""
        self._reached[target] += 1
        count = self._reached[target]
        if count.bit_count() == 1:
            self._clients.approvals.record({"event": "connect", "target": target, "count": count - count // 2})

    def _is_a_proxy(self, host: str, port: int) -> bool:
        if any(port == own_port for _, own_port in list(self._view.redirects)):
            self.locate()
        is_relayed = destinations.relay_for(self._view, host, port, address.is_this_machine(host))
        return bool(is_relayed) or destinations.is_own_server(self._view, (host, port))

    def _requests(self, proxy: Proxy, asker: Asker, host: str, port: int) -> list[Request]:
        view, found = self._view, hosts.parse_address(host)
        with self._view.lock:
            # Only to a proxy on this machine does localhost mean this machine.
            is_shared = not (found.is_loopback if found else True) or address.is_this_machine(proxy.host)
            if is_shared and address.is_this_machine(host):
                return self._local_requests(asker, [found] if found else _LOOPBACKS, port)
            if found:
                return destinations.remote_requests(view, lambda: asker, found, port)
            return [destinations.host_request(view, host, port, lambda: asker) or fail(errno.EACCES)]

    def _local_requests(self, asker: Asker, candidates: list[hosts.Address], port: int) -> list[Request]:
        """Which address a proxy picks for localhost is its own affair, so each that has a listener counts."""
        judged = []
        for candidate in candidates:
            with contextlib.suppress(ConnectionRefusedError):
                judged.append(
                    destinations.local_requests(self._view, lambda: asker, socket.SOCK_STREAM, candidate, port)
                )
        return [request for requests in judged or fail(errno.ECONNREFUSED) for request in requests]


def converse(talk: Conversation, first: bytes) -> None:
    from . import http, socks

    try:
        {b"\4": socks.serve_4, b"\5": socks.serve_5}.get(first, http.serve)(talk)
        # To close with a request half read would reset the connection, and the client would lose our answer.
        shut(talk.client, socket.SHUT_WR)
        talk.client.settimeout(_LINGER_SECONDS)
        deadline = time.monotonic() + _LINGER_SECONDS
        while talk.client.recv(CHUNK_BYTES) and time.monotonic() < deadline:
            pass
    finally:
        talk.abort()
        talk.hang_up()
