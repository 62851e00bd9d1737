"""Memory that the control process and all workers share, so that a worker can decide without asking.

The workers are forks, since Python runs one thread at a time. A mapping made with MAP_SHARED before a fork stays one
piece of memory in all of them, and the kernel gives it a page only when that is first written, so a large table costs
what is used of it. There are two kinds of knowledge:

- A mark only ever loosens: "the session made this file". There can be millions, so they go into a table of fixed size,
  with no lock. Each is one aligned word, which the processor writes whole. A mark that is pushed out, or lost in a
  race, costs a card or an undo copy that was not needed.
- A fact, a grant or a rule may tighten, so it must never be lost. These are appended to a file in memory, whose length
  is a shared word. Each process compares that word with what it has read, which takes no system call.
"""

import contextlib
import fcntl
import io
import mmap
import os
import struct
import threading
from collections.abc import Callable, Hashable, Iterator
from enum import IntEnum, auto
from typing import Any

from ..base import pickling
from ..kernel import files
from ..undo.write_times import WriteTimes
from .clean_files import CleanFiles
from .hand_overs import HandOvers

_SLOTS = 1 << 20
_STEPS = tuple(probe * (_SLOTS // 4 + 1) for probe in range(4))  # from a subject's home to each slot that it may take
_HALF = (1 << 31) - 1


def _integers(count: int, code: Any) -> memoryview:
    return memoryview(mmap.mmap(-1, count * 8)).cast(code)


class Mark(IntEnum):
    SOCKET = auto()  # by inode: the session's own
    ABSTRACT_SOCKET = auto()  # by type, name and inode
    CLIENT = auto()  # by port: the address of a socket that is connected to one of our own servers
    RESOLVER = auto()  # by process and descriptor: the resolver that a socket believes it is connected to
    IPC_OBJECT = auto()  # by family and id
    JUDGED_PIPE = auto()  # by inode: a database client's stdin, whose statements have been judged
    TABLE = auto()  # by its bare name: the session made one in some database
    IDENTIFIED_LISTENER = auto()  # by inode: one outside, whose program has been looked at
    HOLDS_NO_KEY = auto()  # by device and inode: the version that was looked into
    KEY_BEING_WRITTEN = auto()  # by path: its device and inode
    GIVEN_COPY = auto()  # by path and process: it has read that file with placeholders
    REBUILDABLE = auto()  # by path: a build folder that is ignored, or its tool's own
    INTERRUPTED = auto()  # by thread: the number and first arguments of a blocked call that a signal has ended


class Fact(IntEnum):
    """Most are about a process, by its pid and start time."""

    ENGINE = auto()
    ENGINE_ROOT = auto()  # the first process of an engine that started within the session
    HAS_ARRIVED = auto()  # by the id of the exec that was to make one
    STARTED_BY = auto()  # with the root of such an engine
    WRAPPED_SHELL = auto()
    HOUSEKEEPING = auto()
    HELPER = auto()  # an MCP server, a hook or the like
    HAS_CREDENTIALS = auto()
    RUNS_TERMINALS = auto()  # the helper that runs an ACP agent's commands
    SUBSTITUTE_READ = auto()  # by path, and the process that got a copy without its secrets, or None for any
    HELD_A_SECRET = auto()  # by path: one that the session has not seen
    ASKS_TO_CONNECT = auto()  # It was given a deleting subcommand. By None: some process was
    HAS_DRAFT = auto()  # by path
    TAKES_LOCK_REQUESTS = auto()  # by inode: a UDP socket outside
    RUNS_CODE = auto()  # by inode: a listener outside, such as a debugger's
    SPEAKS = auto()  # by server, and a database's protocol or "" for none
    MOUNTED = auto()  # by path: a running container sees it. By None: some path is
    PAST_THE_LAUNCHER = auto()
    PAST_THE_SHIM = auto()
    DESCRIPTORS_ARE_SHARED = auto()  # between some two processes of the session


class Marks:
    """A table of fixed size, in which each subject has one value. It may forget."""

    def __init__(self) -> None:
        self._slots = _integers(_SLOTS, "q")

    def _find(self, home: int, subject: Hashable) -> tuple[int, int]:
        """The subject's slot, or else a free one, and its tag."""
        tag = hash(subject) & _HALF | 1
        for step in _STEPS:
            index = (home + step) % _SLOTS
            held = self._slots[index]
            if not held or held >> 31 == tag:
                return index, tag
        return home % _SLOTS, tag

    def set(self, mark: Mark, subject: Hashable, value: Hashable = True) -> None:
        index, tag = self._find(hash(subject := (mark, subject)), subject)
        self._slots[index] = tag << 31 | hash((subject, value)) & _HALF

    def has(self, mark: Mark, subject: Hashable, value: Hashable = True) -> bool:
        index, tag = self._find(hash(subject := (mark, subject)), subject)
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


class SignalActions:
    """The actions that the broker has changed, as their programs gave them. It may forget."""

    _SLOT, _COUNT = struct.Struct("ii32sq"), 1 << 14  # pid, signal, action, and a checksum against a torn slot

    def __init__(self) -> None:
        self._slots = mmap.mmap(-1, self._SLOT.size * self._COUNT)

    def _offset(self, pid: int, number: int) -> int:
        return hash((pid, number)) % self._COUNT * self._SLOT.size

    def remember(self, pid: int, number: int, start: Callable[[], int], action: bytes) -> None:
        """A shell sets the same one for each command, and `start` takes a look in /proc."""
        held = self._SLOT.unpack_from(self._slots, offset := self._offset(pid, number))
        if held[:3] != (pid, number, action):
            self._SLOT.pack_into(self._slots, offset, pid, number, action, hash((pid, start(), action)))

    def forget(self, pid: int, number: int) -> None:
        if self._SLOT.unpack_from(self._slots, offset := self._offset(pid, number))[:2] == (pid, number):
            self._SLOT.pack_into(self._slots, offset, 0, 0, b"", 0)

    def recall(self, pid: int, number: int, start: Callable[[], int]) -> bytes | None:
        *subject, action, checksum = self._SLOT.unpack_from(self._slots, self._offset(pid, number))
        return action if subject == [pid, number] and checksum == hash((pid, start(), action)) else None


class UpdateFeed:
    """An update can be read in every process from the moment that `post` returns."""

    def __init__(self) -> None:
        self.file = files.memory_file()
        self._lock = threading.Lock()
        self.length = _integers(1, "q")

    def post(self, *update: Any) -> None:
        with self._lock:
            fcntl.lockf(self.file, fcntl.LOCK_EX)  # Unlike flock, this belongs to the process.
            try:
                self.length[0] += os.pwrite(self.file, pickling.dumps(update), self.length[0])
            finally:
                fcntl.lockf(self.file, fcntl.LOCK_UN)

    def since(self, start: int, end: int) -> Iterator[Any]:
        stream = io.BytesIO(os.pread(self.file, end - start, start))
        while stream.tell() < end - start:
            yield pickling.load(stream)


class Facts:
    """A set that never forgets."""

    def __init__(self) -> None:
        self.feed = UpdateFeed()
        self._known: set[Hashable] = set()
        self._read_up_to = 0
        self._reading = threading.Lock()

    def note(self, fact: Fact, subject: Hashable = None, is_so: bool = True) -> None:
        if self.has(fact, subject) != is_so:
            self.feed.post((int(fact), subject), is_so)

    def has(self, fact: Fact, subject: Hashable = None) -> bool:
        if self.feed.length[0] != self._read_up_to:
            with self._reading:
                for entry, is_so in self.feed.since(self._read_up_to, end := self.feed.length[0]):
                    (self._known.add if is_so else self._known.discard)(entry)
                self._read_up_to = end
        return (fact, subject) in self._known


class NameLock:
    """Every call that changes a file holds this shared. One that must see a tree stand still holds it alone."""

    def __init__(self) -> None:
        self.file = files.memory_file()

    def detach(self) -> None:
        """flock belongs to the open file, so each worker needs its own."""
        self.file = os.open(files.own_link(self.file), os.O_RDONLY)

    def take(self, alone: bool) -> None:
        fcntl.flock(self.file, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)

    def release(self) -> None:
        fcntl.flock(self.file, fcntl.LOCK_UN)

    @contextlib.contextmanager
    def held_alone(self) -> Iterator[None]:
        """For a thread of the control process. Meanwhile each call that would change a file waits."""
        with open(files.own_link(self.file), "rb") as own:
            fcntl.flock(own, fcntl.LOCK_EX)
            yield


class Shared:
    """Made before the workers fork."""

    def __init__(self) -> None:
        self.marks, self.facts = Marks(), Facts()
        self.clean_files = CleanFiles()
        self.updates = UpdateFeed()
        self.signal_actions = SignalActions()
        self.names = NameLock()
        self.hand_overs = HandOvers()
        self.write_times = WriteTimes()
        self.commands_asked = _integers(1, "q")  # about how many execs have gone to the control process
        self.latest_exec = _integers(1, "Q")  # the id of its call
        self.port_owners = _integers(1 << 16, "q")  # which process connected from a port to one of our own servers

    def descriptors(self) -> tuple[int, ...]:
        return self.updates.file, self.facts.feed.file, self.names.file, self.hand_overs.sender.fileno()

    def close(self) -> None:
        *descriptors, _ = self.descriptors()
        self.hand_overs.close()
        # A thread that is late gets an error, not somebody else's file.
        self.updates.file = self.facts.feed.file = self.names.file = -1
        for descriptor in descriptors:
            os.close(descriptor)
