"""What workers and the control process say to each other."""

import pickle
import socket
import threading
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from ..policy.model import Asker


class Question(NamedTuple):
    """A call that a worker can't settle alone. The worker goes on to other calls meanwhile."""

    call: int
    thread: int
    asker: Asker
    topic: str
    details: Any


class Answer(NamedTuple):
    """Unless it has an error or a value, the worker takes the call again from the start, with these passes."""

    call: int
    passes: dict[Hashable, str] = {}  # noqa: RUF012
    error: int = 0
    message: str = ""  # for the caller's stderr
    value: int | None = None


class Tally(NamedTuple):
    """What went ahead, for the log: records as tuples of items, with how often each happened."""

    counts: dict[tuple[tuple[str, str], ...], int]
    is_last: bool = False


class Reading(NamedTuple):
    """The arguments of a command that went ahead unasked. They may ground a later reply."""

    text: str


class Launched(NamedTuple):
    """From the guardian, along with the listener."""

    guardian: int
    engine: int


class Link:
    """One end of a socket pair between two of the supervisor's processes."""

    def __init__(self, end: socket.socket) -> None:
        self.end = end
        self._sending = threading.Lock()

    def send(self, message: object) -> None:
        with self._sending:
            self.end.sendall(pickle.dumps(message))

    def __iter__(self) -> Iterator[Any]:
        with self.end.makefile("rb") as stream:
            while True:
                try:
                    yield pickle.load(stream)
                except (EOFError, OSError, pickle.UnpicklingError):
                    return
