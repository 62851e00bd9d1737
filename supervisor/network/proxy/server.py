"""Taking the session's connections to a proxy, and judging the hosts that they are for."""

import contextlib
import errno
import functools
import ipaddress
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping

from ...base.threads import in_thread
from ...classify import hosts as destinations
from ...classify.opening import may_open, reason_to_open
from ...kernel.libc import fail
from ...policy import hosts
from ...policy.model import Asker, Request
from ...state.live_policy import LivePolicy
from ..channel import Channel, channel_of, shut, splice
from ..clients import Clients
from ..http.messages import Passage, WireRequest
from ..relay.gate import Route
from ..relay.relayed import Relayed
from ..relay.server import Relay
from . import address, http, socks
from .address import Proxy
from .connection import Conversation, dial

_LOCATE_AGAIN_SECONDS = 30
_LOOPBACKS = [ipaddress.ip_address("127.0.0.1"), ipaddress.ip_address("::1")]


class Relays:
    def __init__(self, clients: Clients, listeners: Mapping[Proxy, socket.socket], relay: Callable[[], Relay]) -> None:
        self._clients, self._view, self._listeners = clients, clients.view, listeners
        self._relay = relay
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

    def _converse(self, proxy: Proxy, connection: socket.socket, peer: tuple[str, int]) -> None:
        with connection:
            # The client speaks first, and by then the broker has noted whose socket it is.
            connection.recv(1, socket.MSG_PEEK)
            asker, relay = self._clients.asker_at(peer, forget=True), self._relay()
            client, outside = channel_of(connection), set[tuple[str, int]]()

            def route(host: str, port: int) -> Route | None:
                """None unless it is to be opened. The session's own servers never are."""
                has_reason = (host, port) in outside and reason_to_open(self._view, host, port)
                is_open = has_reason and may_open(self._view, asker, port, [host])
                return Route((host,), port, address.is_this_machine(host)) if is_open else None

            def serve_tunnel(host: str, port: int, server: Channel, again: Callable[[], Channel]) -> None:
                if found := route(host, port):
                    return relay.web.serve(Relayed(client, server, again, (host,), port, found.is_local, asker))
                return splice(client, server)

            def admit(host: str, port: int, request: WireRequest) -> Passage:
                found = route(host, port)
                return relay.web.gate.admit(request, found, asker, client) if found else Passage(request)

            refusal = functools.partial(self._refusal, proxy, asker, outside)
            with relay.serving(client, asker):
                converse(Conversation(client, proxy, functools.partial(dial, proxy), refusal, serve_tunnel, admit))

    def _refusal(self, proxy: Proxy, asker: Asker, outside: set[tuple[str, int]], host: str, port: int) -> str | None:
        """It keeps `outside` to those that are not the session's own."""
        endpoint = hosts.endpoint(host, port)
        if self._is_a_proxy(host, port):
            return f"stopline: refused to connect to {endpoint}: through a proxy, it would hide the host behind it"
        try:
            requests = self._requests(proxy, asker, host, port)
        except OSError as error:
            return f"stopline: can't connect to {endpoint}: {error.strerror}"
        way = f"through the proxy {hosts.endpoint(proxy.host, proxy.port)}"
        shown = [request._replace(reason=f"{request.reason} ({way})") for request in requests]
        if shown and (refusal := self._clients.refusal(self._relay().uses.with_foreseen(shown, asker), asker)):
            return refusal
        (outside.add if shown else outside.discard)((host, port))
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


def converse(talk: Conversation) -> None:
    talk.client.unread(first := talk.client.recv())
    {b"\4": socks.serve_4, b"\5": socks.serve_5}.get(first[:1], http.serve)(talk)
    talk.client.linger()
