"""Memory that the control process and all workers share, so that a worker can decide without asking."""

import fcntl
import io
import mmap
import os
import pickle
import threading
from collections.abc import Hashable, Iterator
from typing import Any

from ..kernel import files

_SLOTS = 1 << 20
_PROBES = 4
_STRIDE = _SLOTS // _PROBES + 1
_HALF = (1 << 31) - 1


def _integers(count: int, code: Any) -> memoryview:
    return memoryview(mmap.mmap(-1, count * 8)).cast(code)


class SharedFacts:
    """A fixed-size set of facts, each a subject with one value. It may forget, so a mark must only ever loosen."""

    def __init__(self) -> None:
        self._slots = _integers(_SLOTS, "q")

    def _find(self, home: int, subject: Hashable) -> tuple[int, int]:
        """The subject's slot, or else a free one, and its tag."""
        tag = hash(subject) & _HALF | 1
        for probe in range(_PROBES):
            index = (home + probe * _STRIDE) % _SLOTS
            held = self._slots[index]
            if not held or held >> 31 == tag:
                return index, tag
        return home % _SLOTS, tag

    def set(self, subject: Hashable, value: Hashable = True) -> None:
        index, tag = self._find(hash(subject), subject)
        self._slots[index] = tag << 31 | hash((subject, value)) & _HALF

    def has(self, subject: Hashable, value: Hashable = True) -> bool:
        index, tag = self._find(hash(subject), subject)
        return bool(self._slots[index] == tag << 31 | hash((subject, value)) & _HALF)

    # Files are placed by inode number, so that neighbours share a page and a reused number takes the same slot.
    # The birth time tells the session's file from a later one of somebody else's with that number.

    def note_made(self, folder: int, name: str = "") -> int:
        """Returns its inode number."""
        device, inode, birth = files.identity(folder, name)
        index, tag = self._find(inode, (device, inode))
        self._slots[index] = tag << 31 | birth % _HALF
        return inode

    def made(self, folder: int, name: str = "", seen: os.stat_result | None = None) -> bool:
        """`seen` is what the name led to when it was judged, if it could have been swapped since."""
        device, inode, birth = files.identity(folder, name)
        index, tag = self._find(inode, (device, inode))
        is_same = seen is None or (seen.st_ino == inode and seen.st_dev == device)
        return is_same and bool(self._slots[index] == tag << 31 | birth % _HALF)


class UpdateFeed:
    """News from the control process. It is in force in every worker from the moment that `post` returns."""

    def __init__(self) -> None:
        self.file = os.memfd_create("updates")
        self._lock = threading.Lock()
        self.length = _integers(1, "q")

    def post(self, *news: Any) -> None:
        with self._lock:
            self.length[0] += os.pwrite(self.file, pickle.dumps(news), self.length[0])

    def since(self, start: int, end: int) -> Iterator[Any]:
        stream = io.BytesIO(os.pread(self.file, end - start, start))
        while stream.tell() < end - start:
            yield pickle.load(stream)


class NameLock:
    """Every call that changes a file holds this shared. One that must see a tree stand still holds it alone."""

    def __init__(self) -> None:
        self.file = os.memfd_create("names")

    def detach(self) -> None:
        """flock belongs to the open file, so each worker needs its own."""
        self.file = os.open(files.own_link(self.file), os.O_RDONLY)

    def take(self, alone: bool) -> None:
        fcntl.flock(self.file, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)

    def release(self) -> None:
        fcntl.flock(self.file, fcntl.LOCK_UN)


class Shared:
    """Made before the workers fork."""

    def __init__(self) -> None:
        self.marks = SharedFacts()
        self.updates = UpdateFeed()
        self.names = NameLock()
        self.commands_asked = _integers(1, "q")  # about how many execs have gone to the control process
        self.port_owners = _integers(1 << 16, "q")  # which process connected from a port to one of our own servers

    def descriptors(self) -> tuple[int, int]:
        return self.updates.file, self.names.file

    def close(self) -> None:
        descriptors = self.descriptors()
        self.updates.file = self.names.file = -1  # A thread that is late gets an error, not somebody else's file.
        for descriptor in descriptors:
            os.close(descriptor)
