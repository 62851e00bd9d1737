"""The socket that hooks and shims talk to.

A message is the sender's pid, a newline, the hook's JSON and a zero byte. The reply is one line of JSON. A shell
reads a line byte by byte, so an empty line comes before a long one, and the shell then leaves the rest to cat.
"""

import contextlib
import json
import select
import socket
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from ..base.threads import in_thread
from ..kernel.files import has_event

MAX_MESSAGE_BYTES = 32 << 20
MAX_AT_ONCE = 64
_SENDING_SECONDS = 30
_LONG_REPLY_BYTES = 4096


class HookMessage(NamedTuple):
    pid: int  # as the sender says
    fields: dict[str, Any]
    is_waiting: Callable[[], bool]

    @property
    def event(self) -> str:
        return str(self.fields.get("hook_event_name"))


def serve(listener: socket.socket, reply: Callable[[HookMessage], Any]) -> None:
    room = threading.Semaphore(MAX_AT_ONCE)

    def converse(link: socket.socket) -> None:
        """A client that gets no reply blocks the tool call."""
        try:
            with link, contextlib.suppress(OSError, ValueError, RecursionError):
                line = json.dumps(reply(_receive(link))).encode() + b"\n"
                link.sendall(b"\n" * (len(line) > _LONG_REPLY_BYTES) + line)
        finally:
            room.release()

    with contextlib.suppress(OSError, RuntimeError), listener:
        while room.acquire():
            in_thread(converse, listener.accept()[0])


def _receive(link: socket.socket) -> HookMessage:
    link.settimeout(_SENDING_SECONDS)
    received = bytearray()
    while not received.endswith(b"\0"):
        part = link.recv(1 << 16)
        received += part
        if not part or len(received) > MAX_MESSAGE_BYTES:
            raise ValueError("cut short, or too long")
    pid, _, body = received[:-1].partition(b"\n")
    if not isinstance(fields := json.loads(body), dict):
        raise ValueError("not an object")
    return HookMessage(int(pid), fields, lambda: not has_event(link, select.POLLHUP))
