"""Judging where an internet socket is to connect or send to, and sending it to our own servers instead."""

import contextlib
import errno
import socket
from typing import Any

from ..classify.hosts import THIS_MACHINE, is_own_server, local_requests, names_of, relay_for, remote_requests
from ..classify.opening import OpeningReason, may_open, reason_to_open
from ..kernel import sockets
from ..kernel.libc import fail
from ..policy import hosts
from ..state.hand_overs import CONTAINERS, WEB, Destination
from . import container_connections, database_connections
from .call import Call
from .subjects import OutsideListener, ProxyAddresses

_QUIC_PORT = 443


def redirected(held: socket.socket, server: tuple[str, int]) -> tuple[Any, ...]:
    """Our own servers have IPv4 addresses."""
    if held.family == socket.AF_INET6:
        with contextlib.suppress(OSError):  # It is too late once the socket is bound.
            held.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
    return sockets.for_family(held.family, *server)


def judged(call: Call, held: socket.socket, destination: tuple[Any, ...], is_connecting: bool) -> tuple[Any, ...]:
    """The address to use, once the caller may. A `Destination` is to be reached by way of the relay."""
    view, port, is_stream = call.view, destination[1], held.type == socket.SOCK_STREAM
    if is_own_server(view, destination):
        return destination
    address = hosts.reached_by(hosts.parse_address(destination[0]) or fail(errno.EINVAL))
    if address.is_loopback:
        destination = sockets.for_family(held.family, str(address), port)
    is_local = sockets.is_this_machine(address, *destination[3:])
    if is_stream and (relay := _relay_in_front_of(call, address, port, is_local)):
        return redirected(held, relay)
    if is_local:
        requests = local_requests(
            view, call.asker, held.type, address, port, lambda inode: call.consult_once(OutsideListener(inode, port))
        )
    else:
        requests = remote_requests(view, call.asker, address, port)
    # glibc connects a UDP socket to each address that it has looked up, only to sort them by their routes.
    is_probe = is_connecting and held.proto == socket.IPPROTO_UDP and view.policy.hosts.is_route_probe(address, port)
    if is_probe and not all(map(call.allows, requests)):
        fail(errno.ENETUNREACH)
    names = (*names_of(view, str(address)), *([THIS_MACHINE] if address.is_loopback else []), str(address))
    if is_stream and container_connections.at_port(call, names, port, requests):
        call.require(*(map(container_connections.as_gated, requests) if is_local else requests))
        call.worker.tally(event="connect", target=requests[0].target)
        return _by_the_relay(held, Destination(destination, names, is_local, CONTAINERS), is_connecting)
    reason = _reason_to_open(call, names, port) if requests and (is_stream or port == _QUIC_PORT) else None
    local = address if is_local else None
    database = database_connections.at_port(call, names, port, local, is_own=not requests) if is_stream else ""
    # Where the stop line reads each request, there is no need to guess from the command line.
    (call.require if is_probe or reason is OpeningReason.STOP_LINE else call.require_to_connect)(*requests)
    if requests and not is_probe:
        call.worker.tally(event="connect", target=requests[0].target)
    if not (is_stream or address.is_loopback):
        sockets.accept_any_datagram(held)  # or the reply would be lost
    if not (reason or database):
        return destination
    relayed = Destination(destination, tuple(dict.fromkeys(names)), is_local, database or WEB, is_own=not requests)
    return _by_the_relay(held, relayed, is_connecting)


def _reason_to_open(call: Call, names: tuple[str, ...], port: int) -> OpeningReason:
    reason = max(reason_to_open(call.view, name, port) for name in names)
    return reason if reason and may_open(call.view, call.asker(), port, names) else OpeningReason.NONE


def _by_the_relay(held: socket.socket, destination: Destination, is_connecting: bool) -> tuple[Any, ...]:
    """QUIC and TCP fast open would go past it. They fail quietly, as where they are off, and clients fall back."""
    if not is_connecting:
        fail(errno.EOPNOTSUPP if held.type == socket.SOCK_STREAM else errno.ECONNREFUSED)
    if held.type == socket.SOCK_STREAM:
        return destination
    with contextlib.suppress(OSError):  # It takes effect all the same. The connect must work, for glibc's sorting.
        held.shutdown(socket.SHUT_WR)
    return destination.address


def _relay_in_front_of(call: Call, address: hosts.Address, port: int, is_local: bool) -> tuple[str, int] | None:
    proxies = [host for host, own_port in call.view.redirects if own_port == port]
    if not proxies:
        return None
    if relay := relay_for(call.view, str(address), port, is_local):
        return relay
    if not all(map(hosts.parse_address, set(proxies) - {THIS_MACHINE})):
        call.consult_once(ProxyAddresses())  # It may be a named proxy, reached without a lookup.
    return None
