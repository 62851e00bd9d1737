"""What workers and the control process say to each other."""

import socket
import threading
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

from ..base import pickling
from ..policy.model import Asker, Request


class Permission(NamedTuple):
    requests: list[Request]


class Connecting(NamedTuple):
    """Even if these are allowed, the program's command may not be."""

    requests: list[Request]


class ClosedDrafts(NamedTuple):
    """A file is wanted whose draft may not have been judged yet."""


Subject = tuple[Any, ...]  # one of the above, an Exec, or one of subjects.py


class Question(NamedTuple):
    """A call that a worker can't settle alone. The worker goes on to other calls meanwhile."""

    call: int
    thread: int
    asker: Asker
    subject: Subject


class Answer(NamedTuple):
    """Unless it has an error, the worker takes the call again from the start, with these passes."""

    call: int
    passes: dict[object, str] = {}  # noqa: RUF012
    error: int = 0
    message: str = ""  # for the caller's stderr


class Tally(NamedTuple):
    """What went ahead, for the log: records as tuples of items, with how often each happened."""

    counts: dict[tuple[tuple[str, str], ...], int]
    is_last: bool = False


class Reading(NamedTuple):
    """The arguments of a command that went ahead unasked. They may ground a later reply."""

    text: str


class Order(Enum):
    """From the control process."""

    BEGIN = auto()
    SEND_LAST_TALLY = auto()
    END_EVERYTHING = auto()
    EXIT = auto()


class Event(Enum):
    """What the control process waits for. Each comes with one detail."""

    ENGINE_EXITED = auto()  # its status
    LEFTOVERS_ENDED = auto()  # the processes that the engine left behind
    ENGINE_STOPPED = auto()
    GUARDIAN_DIED = auto()
    SIGNAL = auto()  # its number
    WOKEN = auto()  # only so that signal handlers run
    END = auto()  # a status, and why


class Link:
    """One end of a socket pair between two of the supervisor's processes."""

    def __init__(self, end: socket.socket) -> None:
        self.end = end
        self._sending = threading.Lock()

    def send(self, message: object) -> None:
        with self._sending:
            self.end.sendall(pickling.dumps(message))

    def __iter__(self) -> Iterator[Any]:
        with self.end.makefile("rb") as stream:
            while True:
                try:
                    yield pickling.load(stream)
                except (EOFError, OSError, pickling.UnpicklingError):
                    return
