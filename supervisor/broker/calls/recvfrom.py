"""recvfrom. Our DNS stub can't have port 53, and c-ares drops a reply that comes from anywhere but where it asked."""

import contextlib
import errno
import os
import socket
import struct

from ...classify.hosts import DNS_PORT, plain, resolvers
from ...kernel import memory, sockets
from ...kernel.libc import fail, signed
from ...state.shared_memory import Mark
from ..call import Call
from .connect import socket_of

_MAX_REPLY_BYTES = 1 << 16


def recvfrom(call: Call, number: int, buffer: int, size: int, flags: int, address: int, length_at: int) -> int | None:
    """Reading a socket needs no leave, so every other call is let through."""
    subject, marks = (call.pid(), signed(number)), call.view.shared.marks
    asked = next((each for each in resolvers(call.view.setup) if marks.has(Mark.RESOLVER, subject, each)), None)
    if asked and not signed(flags) & ~(socket.MSG_DONTWAIT | socket.MSG_PEEK):
        with socket_of(call, number) as held:
            if _is_connected_to_the_stub(call, held):
                try:
                    reply = held.recv(min(size, _MAX_REPLY_BYTES), signed(flags) | socket.MSG_DONTWAIT)
                except BlockingIOError:
                    if flags & socket.MSG_DONTWAIT or not os.get_blocking(held.fileno()):
                        raise
                else:
                    memory.write(call.thread, buffer, reply)
                    _write_address(call, sockets.pack_address(held.family, asked, DNS_PORT), address, length_at)
                    return len(reply)
    call.let_through()
    return None


def _is_connected_to_the_stub(call: Call, held: socket.socket) -> bool:
    """The number may be another socket's by now."""
    with contextlib.suppress(OSError):
        is_udp = held.family in sockets.INTERNET and held.proto == socket.IPPROTO_UDP
        return is_udp and plain(held.getpeername()) == call.view.setup.resolver
    return False


def _write_address(call: Call, source: bytes, address: int, length_at: int) -> None:
    (room,) = struct.unpack("i", call.read(length_at, 4))
    if room < 0:
        fail(errno.EINVAL)
    memory.write(call.thread, address, source[:room])
    memory.write(call.thread, length_at, struct.pack("i", len(source)))
