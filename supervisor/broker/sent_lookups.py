"""Lookups that are sent from a socket which is not connected, as musl does."""

import contextlib
import errno
import os
import socket
import time

from ..classify.hosts import is_for_a_resolver, plain
from ..kernel import memory, sockets
from ..kernel.notify import Listener
from ..kernel.pidfd import borrowed_descriptor
from ..network.dns import wire as dns
from ..network.dns.server import UPSTREAM_SECONDS, Stub
from .questions import Question
from .subjects import SentLookup

_SO_PEEK_OFF = 42


def serve_unconnected(stub: Stub, listener: Listener, question: Question, asked: SentLookup) -> int:
    """musl checks that a reply comes from port 53, which we can't bind. Its sendto is held until one is there.

    Returns an errno, or 0.
    """
    try:
        query = dns.parse_query(asked.wire)
    except ValueError:
        return errno.EACCES
    own = stub.own_reply(query, question.asker)
    is_for_us = plain(asked.destination)[0] == stub.socket.getsockname()[0]
    try:
        with _socket_of(question, asked) as held:
            if own and is_for_us and listener.is_waiting(question.call):
                _deliver(stub, own, held, question.thread, asked)
            if own or is_for_us:
                # musl ignores the error. Another resolver moves on to the next server without a wait.
                return errno.EACCES if own else errno.ENETUNREACH
            _send_on(stub, query, held, asked)
    except OSError as error:
        return error.errno or errno.EIO
    return 0


def _deliver(stub: Stub, reply: bytes, held: socket.socket, thread: int, asked: SentLookup) -> None:
    """musl compares a reply's source with the very address that it gave to sendto. So that gets our true port."""
    if not held.getsockname()[1]:
        return
    with contextlib.suppress(OSError):
        memory.write(thread, asked.destination_at + 2, stub.socket.getsockname()[1].to_bytes(2))
        stub.socket.sendto(reply, ("127.0.0.1", held.getsockname()[1]))


def _send_on(stub: Stub, query: dns.Query, held: socket.socket, asked: SentLookup) -> None:
    """On the caller's own socket. We peek at the reply, and leave it for the caller to read."""
    sockets.accept_any_datagram(held)
    held.sendto(query.rebuilt(), socket.MSG_DONTWAIT, asked.destination)
    held.setsockopt(socket.SOL_SOCKET, _SO_PEEK_OFF, 0)
    deadline, pause = time.monotonic() + UPSTREAM_SECONDS, 0.0001
    try:
        while time.monotonic() < deadline:
            try:
                reply, source = held.recvfrom(65536, socket.MSG_PEEK | socket.MSG_DONTWAIT)
            except BlockingIOError:
                time.sleep(pause := min(pause * 1.5, 0.005))
                continue
            # Any of the real servers will do, so that one that is down does not hold up the others.
            if reply[:2] == asked.wire[:2] and is_for_a_resolver(stub.clients.view, source):
                stub.learn(query, reply)
                if dns.is_an_answer(reply) or plain(source) == plain(asked.destination):
                    return
    finally:
        held.setsockopt(socket.SOL_SOCKET, _SO_PEEK_OFF, -1)


def _socket_of(question: Question, asked: SentLookup) -> socket.socket:
    with borrowed_descriptor(question.asker.lineage[0][0], asked.descriptor) as descriptor:
        held = socket.socket(fileno=os.dup(descriptor))
    if held.family not in sockets.INTERNET or held.proto != socket.IPPROTO_UDP:
        held.close()
        raise OSError(errno.EBADF, "another thread has swapped the socket")
    return held
