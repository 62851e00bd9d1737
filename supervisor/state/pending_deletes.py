"""Deleting commands that ask only if they reach out of the session: those with no rule, and those that a gate sees."""

import os
import threading
from collections.abc import Sequence

from ..policy.grants import carrying_out
from ..policy.model import Asker, Kind, Request
from .shared_memory import Fact, Facts

ON_CONNECT = "on connect"  # the trait of their requests
_REACHING_OUT = ("connect", "socket")


class PendingDeletes:
    """The control process has the requests. The workers know only whose connects they must not settle alone."""

    def __init__(self, facts: Facts) -> None:
        self._facts, self._lock = facts, threading.Lock()
        self._requests: dict[tuple[int, int], Sequence[Request]] = {}

    def put_off(self, requests: Sequence[Request], asker: Asker) -> list[Request]:
        """Keep those of an exec that can wait, and return the others."""
        if later := [each for each in requests if ON_CONNECT in each.traits]:
            covering = [each._replace(effects=each.effects + carrying_out([each])) for each in later]
            self._note(asker.lineage[0], covering)
        return [each for each in requests if ON_CONNECT not in each.traits]

    def _note(self, process: tuple[int, int], requests: Sequence[Request]) -> None:
        with self._lock:
            self._forget([each for each in self._requests if not os.path.exists(f"/proc/{each[0]}")])
            self._requests.setdefault(process, requests)  # An interpreter's exec follows that of its script.
            self._facts.note(Fact.ASKS_TO_CONNECT, process)
            self._facts.note(Fact.ASKS_TO_CONNECT)

    def due(self, requests: Sequence[Request], asker: Asker) -> tuple[Sequence[Request], Asker | None]:
        """What must be allowed along with these requests, and whose it is: the asker's or an ancestor's."""
        if any(
            (each.action in _REACHING_OUT and each.kind is not Kind.FREE) or _deletes_no_file(each) for each in requests
        ):
            for at, process in enumerate(asker.lineage):
                if found := self._requests.get(process):
                    return found, asker._replace(lineage=asker.lineage[at:])
        return (), None

    def note_allowed(self, requests: Sequence[Request], asker: Asker) -> None:
        """A yes to any delete that is not of a file says what the programs above the asker were for."""
        if self._requests and any(map(_deletes_no_file, requests)):
            with self._lock:
                self._forget([each for each in asker.lineage if each in self._requests])

    def _forget(self, processes: list[tuple[int, int]]) -> None:
        for process in processes:
            del self._requests[process]
            self._facts.note(Fact.ASKS_TO_CONNECT, process, is_so=False)
        self._facts.note(Fact.ASKS_TO_CONNECT, is_so=bool(self._requests))


def _deletes_no_file(request: Request) -> bool:
    return request.kind is Kind.STOP_LINE and request.action == "delete" and request.target[:1] != "/"
