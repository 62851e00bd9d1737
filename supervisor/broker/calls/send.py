"""Sending with an address, or with one that could be in memory: sendto, sendmsg and sendmmsg."""

import array
import errno
import os
import select
import signal
import socket
import struct
from typing import Any, NamedTuple

from ...classify.hosts import is_for_a_resolver, plain
from ...kernel import memory, sockets, threads
from ...kernel.libc import fail, signed
from ...state.shared_memory import Fact
from ..blocking import keep_trying
from ..call import Call, Consult
from ..subjects import SentLookup
from .connect import judged, note_client, read_address, socket_of, time_limit

MAX_DATAGRAM_BYTES = 8 << 20
_MAX_STREAM_BYTES = 0x7FFFF000  # The kernel's own limit for one call.
_CHUNK_BYTES = 256 << 10
_CHUNKS_IN_A_TURN = 16  # Then the worker goes on to other calls.
_MAX_PIECES = 1024
_MAX_CONTROL_BYTES = 1 << 17
_MAX_PASSED_DESCRIPTORS = 253
_MSG_ZEROCOPY = 0x4000000
_HEADER = struct.Struct("QI4xQQQQ8x")
_CONTROL_HEADER = struct.Struct("Qii")
_MMSGHDR_BYTES = 64
# IP_RETOPTS, IPV6_2292RTHDR and IPV6_RTHDR would send the packet by way of an address that nobody judged.
_SOURCE_ROUTES = ((socket.IPPROTO_IP, 7), (socket.IPPROTO_IPV6, 5), (socket.IPPROTO_IPV6, 57))


class _Message(NamedTuple):
    pieces: list[tuple[int, int]]  # addresses and sizes in the caller's memory
    control: list[tuple[int, int, bytes]]
    address: bytes
    address_at: int

    @property
    def size(self) -> int:
        return min(sum(size for _, size in self.pieces), _MAX_STREAM_BYTES)

    def read(self, call: Call, start: int, limit: int) -> list[bytes]:
        parts = []
        for address, size in self.pieces:
            if taken := min(max(size - start, 0), limit):
                parts.append(call.read(address + start, taken))
            start, limit = max(start - size, 0), limit - taken
        return parts


def sendto(call: Call, number: int, buffer: int, size: int, flags: int, address: int, length: int) -> int | None:
    with socket_of(call, number) as held:
        return _send(call, held, _Message([(buffer, size)], [], read_address(call, address, length), address), flags)


def sendmsg(call: Call, number: int, header: int, flags: int, *_: int) -> int | None:
    is_alone = call.worker.callers.field(call.thread, b"Threads") == 1
    is_alone &= not call.view.shared.facts.has(Fact.DESCRIPTORS_ARE_SHARED)  # Second: a sharer may just have ended.
    with socket_of(call, number) as held:
        if is_alone and not _takes_an_address(held, flags):
            # No thread is there to swap the socket. Nothing is copied, and the receiver sees the true sender.
            call.let_through()
            return None
        return _send(call, held, _read_message(call, header), flags)


def sendmmsg(call: Call, number: int, headers: int, count: int, flags: int, *_: int) -> int | None:
    sent = 0
    with socket_of(call, number) as held:
        for header in range(headers, headers + min(count & 0xFFFFFFFF, _MAX_PIECES) * _MMSGHDR_BYTES, _MMSGHDR_BYTES):
            try:
                message = _read_message(call, header)
                size = _send(call, held, message, flags | (socket.MSG_DONTWAIT if sent else 0), header + _HEADER.size)
            except (OSError, Consult):
                if not sent:
                    raise
                break  # The caller meets it when it sends the rest.
            if size is None:
                return None
            sent += 1
            if size < message.size:
                break
    return sent


def _takes_an_address(held: socket.socket, flags: int) -> bool:
    if held.family == socket.AF_UNIX:
        return held.type == socket.SOCK_DGRAM
    return held.proto != socket.IPPROTO_TCP or bool(flags & socket.MSG_FASTOPEN)


def _read_message(call: Call, header: int) -> _Message:
    name, name_length, vector, count, control, control_length = _HEADER.unpack(call.read(header, _HEADER.size))
    if count > _MAX_PIECES or control_length > _MAX_CONTROL_BYTES:
        fail(errno.EMSGSIZE if count > _MAX_PIECES else errno.ENOBUFS)
    return _Message(
        list(struct.iter_unpack("QQ", call.read(vector, count * 16))),
        _translate(call, call.read(control, control_length)),
        read_address(call, name, min(name_length, sockets.MAX_ADDRESS_BYTES)) if name else b"",
        name,
    )


def _translate(call: Call, raw: bytes) -> list[tuple[int, int, bytes]]:
    """The caller's descriptor numbers mean nothing here, or worse, mean our own."""
    items, offset = [], 0
    while offset + _CONTROL_HEADER.size <= len(raw):
        length, level, kind = _CONTROL_HEADER.unpack_from(raw, offset)
        if not _CONTROL_HEADER.size <= length <= len(raw) - offset:
            fail(errno.EINVAL)
        body = raw[offset + _CONTROL_HEADER.size : offset + length]
        offset += (length + 7) & ~7
        if (level, kind) in _SOURCE_ROUTES:
            fail(errno.EPERM)
        if (level, kind) == (socket.SOL_SOCKET, socket.SCM_RIGHTS):
            numbers = array.array("i", body[: len(body) & ~3])
            if len(numbers) > _MAX_PASSED_DESCRIPTORS:
                fail(errno.EINVAL)
            body = array.array("i", map(call.descriptor, numbers)).tobytes()
        if (level, kind) != (socket.SOL_SOCKET, socket.SCM_CREDENTIALS):
            items.append((level, kind, body))
    return items


def _send(call: Call, held: socket.socket, message: _Message, flags: int, length_field: int = 0) -> int | None:
    """`length_field` is where sendmmsg wants the count of bytes."""
    if flags & _MSG_ZEROCOPY:
        fail(errno.ENOBUFS)  # as when the kernel can't pin the pages: the caller then sends a copy
    if held.type != socket.SOCK_STREAM and message.size > MAX_DATAGRAM_BYTES:
        fail(errno.EMSGSIZE)
    transfer = _Transfer(call, message, flags, length_field)
    if message.address and _takes_an_address(held, flags):
        destination = sockets.parse_address(message.address, held.family)
        if held.family in sockets.INTERNET and _is_a_query(call, destination):
            _hand_over_query(call, held, message, destination)
            return transfer.report(message.size)
        transfer.destination = judged(call, held, destination)
    return transfer.run(held)


def _is_a_query(call: Call, destination: tuple[Any, ...]) -> bool:
    return is_for_a_resolver(call.view, destination) or plain(destination) == call.view.setup.resolver


def _hand_over_query(call: Call, held: socket.socket, message: _Message, destination: tuple[Any, ...]) -> None:
    if held.proto != socket.IPPROTO_UDP:
        fail(errno.EOPNOTSUPP)  # With no TCP fast open, the resolver connects in the usual way.
    wire = b"".join(message.read(call, 0, 1 << 16))
    call.consult_once(SentLookup(signed(call.notification[3]), wire, destination, message.address_at))
    del call.passes[SentLookup]  # It was for this message alone.


class _Transfer:
    """One message on its way from the caller's memory into its socket."""

    def __init__(self, call: Call, message: _Message, flags: int, length_field: int) -> None:
        self._call, self._message, self._length_field = call, message, length_field
        self._flags, self._pid = flags & 0x7FFFFFFF, call.pid()
        self._sent = 0
        self.destination: Any = None

    def run(self, held: socket.socket) -> int | None:
        """The count of bytes, or None if the call is answered once there has been room for them all."""
        may_wait = not self._flags & socket.MSG_DONTWAIT and os.get_blocking(held.fileno())
        destination = self.destination
        try:
            if self._push(held, may_wait) or not may_wait:
                return self.report(self._sent)
        finally:
            if destination is not None:
                note_client(self._call, held, destination)
        kept = held.dup()

        def is_through() -> bool:
            if is_done := self._push(kept, may_wait=True):
                self._call.worker.listener.give(self._call.id, self._result() or bool(self._length_field))
            return is_done

        limit = time_limit(held, errno.EAGAIN)
        keep_trying(self._call, is_through, (kept.fileno(), select.POLLOUT), limit, self._result, kept.close)
        return None

    def report(self, size: int) -> int:
        if self._length_field:
            memory.write(self._call.thread, self._length_field, struct.pack("I", size))
        return size

    def _result(self) -> int:
        return min(self.report(self._sent), 1) if self._length_field else self._sent

    def _push(self, held: socket.socket, may_wait: bool) -> bool:
        """True if the call is over. As in the kernel, an error after some bytes is left for the next call."""
        try:
            for _ in range(_CHUNKS_IN_A_TURN):
                self._push_chunk(held)
                if self._sent >= self._message.size:
                    return True
            return False
        except BlockingIOError:
            if not (may_wait or self._sent):
                raise
            return False
        except OSError as error:
            if self._sent:
                return True
            if error.errno == errno.EPIPE and not self._flags & socket.MSG_NOSIGNAL:
                # In that very thread, which may have blocked it while the others have not.
                threads.send_signal(self._pid, self._call.thread, signal.SIGPIPE)
            raise

    def _push_chunk(self, held: socket.socket) -> None:
        flags, address = self._flags, [] if self.destination is None else [self.destination]
        limit = MAX_DATAGRAM_BYTES
        if held.type == socket.SOCK_STREAM:
            limit = min(_CHUNK_BYTES, self._message.size - self._sent)
            self._flags, self.destination = flags & ~socket.MSG_FASTOPEN, None  # Only the first try connects.
        parts = self._message.read(self._call, self._sent, limit)
        control = [] if self._sent else self._message.control
        self._sent += held.sendmsg(parts, control, flags | socket.MSG_DONTWAIT, *address)
