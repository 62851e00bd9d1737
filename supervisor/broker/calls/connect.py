"""connect, bind and listen, performed on a duplicate of the caller's socket. Data then flows at bare speed."""

import errno
import os
import select
import socket
from typing import Any

from ...classify.hosts import DNS_PORT, is_for_a_resolver, is_own_server, plain
from ...kernel import sockets
from ...kernel.libc import fail, signed
from ...policy import hosts
from ...state.hand_overs import Destination
from ...state.shared_memory import Mark
from .. import destinations
from ..blocking import keep_trying
from ..call import Call
from ..relayed import handing_over
from ..subjects import OpenLookups
from . import unix_sockets

_UNDER_WAY = (errno.EINPROGRESS, errno.EALREADY, errno.EAGAIN)


def socket_of(call: Call, number: int) -> socket.socket:
    """A duplicate of the caller's socket, to be closed by whoever asked."""
    held = socket.socket(fileno=call.descriptor(number))
    call.held.pop()
    return held


def read_address(call: Call, address: int, length: int) -> bytes:
    length &= 0xFFFFFFFF
    return call.read(address, length) if length <= sockets.MAX_ADDRESS_BYTES else fail(errno.EINVAL)


def judged(call: Call, held: socket.socket, destination: Any, is_connecting: bool = False) -> Any:
    """The address to use, once the caller may."""
    if held.family in sockets.INTERNET:
        return destinations.judged(call, held, destination, is_connecting)
    return unix_sockets.judged(call, held, destination) if held.family == socket.AF_UNIX else destination


def connect(call: Call, number: int, address: int, length: int, *_: int) -> int | None:
    with socket_of(call, number) as held:
        raw = read_address(call, address, length)
        if sockets.family_of(raw) == socket.AF_UNSPEC:
            sockets.disconnect(held.fileno())
            return 0
        destination = sockets.parse_address(raw, held.family)
        if sockets.is_in_use(held):
            # The caller only asks how its connect went, and the kernel ignores the address. Ours is harmless if not.
            destination = sockets.for_family(held.family, call.view.setup.resolver[0], 0)
        elif held.family in sockets.INTERNET and is_for_a_resolver(call.view, destination):
            if held.type == socket.SOCK_STREAM:
                call.consult_once(OpenLookups())
            call.view.shared.marks.set(Mark.RESOLVER, (call.pid(), signed(number)), plain(destination)[0])
            destination = destinations.redirected(held, call.view.setup.resolver)
        else:
            destination = judged(call, held, destination, is_connecting=True)
        is_blocking = os.get_blocking(held.fileno())
        if isinstance(destination, Destination):
            with handing_over(call, held, destination) as destination:
                error = _begin(held, destination, is_blocking)
        else:
            error = _begin(held, destination, is_blocking)
        note_client(call, held, destination)
        if not is_blocking or error not in _UNDER_WAY:
            return fail(error) if error else 0
        _wait(call, held.dup(), destination)
        return None


def _begin(held: socket.socket, destination: Any, is_blocking: bool) -> int:
    if not is_blocking or held.type == socket.SOCK_DGRAM:
        return held.connect_ex(destination)
    os.set_blocking(held.fileno(), False)
    try:
        return held.connect_ex(destination)
    finally:
        os.set_blocking(held.fileno(), True)


def _wait(call: Call, held: socket.socket, destination: Any) -> None:
    is_unix = held.family == socket.AF_UNIX  # It has no event for room in a listener's backlog.

    def is_through() -> bool:
        error = _begin(held, destination, is_blocking=True)
        if error in _UNDER_WAY:
            return False
        call.worker.listener.fail(call.id, 0 if error == errno.EISCONN else error)
        return True

    timeout = time_limit(held, errno.EAGAIN if is_unix else errno.EINPROGRESS)
    keep_trying(call, is_through, None if is_unix else (held.fileno(), select.POLLOUT), timeout, finish=held.close)


def time_limit(held: socket.socket, error: int) -> tuple[float, int] | None:
    return (seconds, error) if (seconds := sockets.send_timeout(held)) else None


def note_client(call: Call, held: socket.socket, destination: Any) -> None:
    """Replies from within the session may reach this socket, and our own servers will want to know whose it is."""
    shared = call.view.shared
    if held.family == socket.AF_UNIX:
        unix_sockets.note_own(call, held)
    elif held.family in sockets.INTERNET:
        if held.type == socket.SOCK_DGRAM:
            _note_own(call, held)
        if is_own_server(call.view, destination):
            address, port = plain(held.getsockname())
            shared.port_owners[port] = call.pid()
            shared.marks.set(Mark.CLIENT, port, address)


def _note_own(call: Call, held: socket.socket) -> None:
    call.view.shared.marks.set(Mark.SOCKET, sockets.inode_of(held))


def _address_in(text: str) -> hosts.Address:
    return hosts.parse_address(text) or fail(errno.EINVAL)


def bind(call: Call, number: int, address: int, length: int, *_: int) -> int:
    with socket_of(call, number) as held:
        local = sockets.parse_address(read_address(call, address, length), held.family)
        if held.family == socket.AF_UNIX:
            return unix_sockets.bind(call, held, local)
        if held.family in sockets.INTERNET and held.proto == socket.IPPROTO_UDP and local[1]:
            if local[1] == DNS_PORT:
                fail(errno.EACCES)  # From there, the session could forge the replies that give addresses their names.
            _keep_to_this_machine(call, held, local)
        _note_own(call, held)
        held.bind(local)
        return 0


def listen(call: Call, number: int, backlog: int, *_: int) -> int:
    with socket_of(call, number) as held:
        local = held.getsockname() if held.family in sockets.INTERNET and held.type == socket.SOCK_STREAM else None
        if local:
            _keep_to_this_machine(call, held, local)
            _note_own(call, held)
        held.listen(signed(backlog) if signed(backlog) >= 0 else socket.SOMAXCONN)
        if local and held.getsockname()[0] != local[0]:  # Another thread has disconnected it, which frees its address.
            held.shutdown(socket.SHUT_RDWR)
            fail(errno.EINVAL)
        return 0


def _keep_to_this_machine(call: Call, held: socket.socket, local: tuple[Any, ...]) -> None:
    address, port = _address_in(local[0]), local[1]
    if port and not address.is_multicast and _is_shared_with_an_outsider(call, held, address, port):
        fail(errno.EADDRINUSE)
    if address.is_loopback:
        return
    request = call.view.policy.hosts.listen_request(address, port)
    if hosts.opens_the_port(request) or not address.is_unspecified:
        call.require(request)
    elif held.type == socket.SOCK_STREAM:
        sockets.bind_to_loopback(held)
    else:
        sockets.accept_only_local_datagrams(held)


def _is_shared_with_an_outsider(call: Call, held: socket.socket, address: hosts.Address, port: int) -> bool:
    """With SO_REUSEPORT, the session could take a share of what is sent to one of the person's own servers."""
    reached = [hosts.reached_by(address)]
    if address.version == 6 and address.is_unspecified and not held.getsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY):
        reached.append(_address_in("127.0.0.1"))
    inodes = [sockets.receiver_inode(held.type, each.packed, port) for each in reached]
    return any(inode is not None and not call.view.shared.marks.has(Mark.SOCKET, inode) for inode in inodes)
