"""inotify, for where watchdog won't do: events that must be known before a call is judged, and one-shot watches."""

import contextlib
import errno
import os
import select
import struct

from .files import polling
from .libc import checked, libc

IN_MODIFY, IN_CLOSE_WRITE, IN_MOVED_TO, IN_CREATE, IN_ONESHOT = 0x2, 0x8, 0x80, 0x100, 0x80000000
IN_OPEN = 0x20
OVERFLOW = -1  # in place of a watch, when events were lost
_HEADER = struct.Struct("iIII")
_BLIND_MILLISECONDS = 1000


def create() -> int:
    return checked(libc.inotify_init1(os.O_CLOEXEC | os.O_NONBLOCK))


def watch(descriptor: int, path: str, events: int) -> int:
    return checked(libc.inotify_add_watch(descriptor, os.fsencode(path), events))


def unwatch(descriptor: int, number: int) -> None:
    libc.inotify_rm_watch(descriptor, number)  # It fails if the file has taken the watch with it.


def drain(descriptor: int) -> list[tuple[int, str]]:
    """The watch and name of each event so far."""
    events = []
    with contextlib.suppress(BlockingIOError):
        while chunk := os.read(descriptor, 65536):
            offset = 0
            while offset < len(chunk):
                number, _, _, length = _HEADER.unpack_from(chunk, offset)
                offset += _HEADER.size + length
                events.append((number, os.fsdecode(chunk[offset - length : offset].rstrip(b"\0"))))
    return events


class Alarm:
    """Sleeping until something happens to a file. Once the user's watches have run out, it rings every second."""

    def __init__(self) -> None:
        self._descriptor, self._is_blind = -1, False

    def set(self, path: str, events: int) -> int | None:
        """The watch's number, if there is one."""
        try:
            if self._descriptor < 0:
                self._descriptor = create()
            return watch(self._descriptor, path, events)
        except OSError as error:
            self._is_blind |= error.errno != errno.ENOENT
            return None

    def wait(self, stop: int) -> bool:
        """False once the descriptor `stop` is readable."""
        poller = polling(dict.fromkeys({stop, self._descriptor} - {-1}, select.POLLIN))
        return stop not in dict(poller.poll(_BLIND_MILLISECONDS if self._is_blind else None))

    def events(self) -> list[tuple[int, str]]:
        return drain(self._descriptor) if self._descriptor >= 0 else []

    def close(self) -> None:
        """It can be set anew afterwards."""
        if self._descriptor >= 0:
            os.close(self._descriptor)
        self._descriptor, self._is_blind = -1, False
