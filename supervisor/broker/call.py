"""One trapped call, while a worker has it."""

import errno
import os
from collections.abc import Hashable, Iterator
from typing import NoReturn

from ..classify.actor import Actor
from ..classify.file_acts import ORDINARY
from ..kernel import memory, procfs
from ..kernel.entry import Entry
from ..kernel.libc import fail, signed
from ..policy.model import COPY_ANSWERS, NEEDLESS, Asker, Kind, Request
from ..state.shared_memory import Fact
from .questions import ClosedDrafts, Connecting, Permission, Subject
from .worker_state import WorkerState

_NOT_HELD, _SHARED, _ALONE = range(3)  # how a call holds the lock on names


class Consult(Exception):
    """The control process must look at this call. Nothing has been done for it yet."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject


class StartOver(Exception):
    """What was seen has changed, or must be seen again under a stronger lock."""


def pass_for(request: Request) -> Hashable:
    return request.kind, request.action, request.target, request.identity


class Call(Actor):
    __slots__ = ("_asker", "asked", "held", "id", "lock", "notification", "passes", "thread", "worker")

    def __init__(self, worker: WorkerState, notification: tuple[int, ...]) -> None:
        self.worker, self.view, self.notification = worker, worker.view, notification
        self.aliases, self.contents = worker.aliases, worker.contents
        self.id, self.thread = notification[:2]
        self.passes: dict[object, str] = {}
        self.held: list[int] = []
        self.asked: Hashable = None
        self.lock = _NOT_HELD
        self._asker: Asker | None = None

    def hold(self, descriptor: int) -> int:
        """Close it when the call is over."""
        self.held.append(descriptor)
        return descriptor

    def release(self) -> None:
        while self.held:
            os.close(self.held.pop())
        if self.lock:
            self.lock = _NOT_HELD
            self.view.shared.names.release()

    def lock_names(self) -> None:
        if not self.lock:
            self.lock = _ALONE if _ALONE in self.passes else _SHARED
            self.view.shared.names.take(self.lock == _ALONE)

    def need_names_alone(self) -> None:
        if self.lock != _ALONE:
            self.passes[_ALONE] = ""
            raise StartOver

    def path(self, address: int) -> str:
        return memory.read_path(self.thread, address)

    def read(self, address: int, size: int) -> bytes:
        return memory.read(self.thread, address, size)

    def pid(self) -> int:
        return self.worker.callers.process_of(self.thread)

    def cwd(self) -> str:
        return os.readlink(f"/proc/{self.thread}/cwd")

    def take_umask(self) -> None:
        self.worker.callers.take_umask(self.thread)

    def descriptor(self, number: int) -> int:
        """A duplicate of one of the caller's descriptors, which no other thread can swap."""
        return self.hold(self.worker.callers.descriptor(self.thread, signed(number)))

    def asker(self) -> Asker:
        if self._asker is None:
            self._asker = self.worker.processes.asker(self.pid())
            if not self.worker.listener.is_waiting(self.id):
                fail(errno.ESRCH)  # Its pid may be another process's by now.
        return self._asker

    def has_made(self, entry: Entry) -> bool:
        try:
            return self.view.shared.marks.made(entry.folder, entry.name if entry.status else "", entry.status)
        except FileNotFoundError:
            raise StartOver from None

    def wait_for_draft(self, path: str) -> None:
        if self.view.shared.facts.has(Fact.HAS_DRAFT, path):
            self.consult_once(ClosedDrafts())

    def works_for_the_engine(self) -> bool:
        return self.worker.processes.works_for_the_engine(self.pid())

    def may_look_into(self, pid: int) -> bool:
        if pid == self.thread or pid == self.pid():
            return True
        processes = self.worker.processes
        return (
            processes.is_inside(pid)
            and not processes.is_becoming_an_engine(pid)
            and (not processes.holds_credentials(pid) or processes.holds_credentials(self.thread))
        )

    def is_supervisor(self, pid: int) -> bool:
        return self.worker.processes.is_supervisor(pid)

    def processes_at_hand(self) -> Iterator[int]:
        yield self.thread
        yield from (process.pid for process in procfs.descendants(self.worker.processes.guardian))

    def require(self, *requests: Request) -> str:
        """Go on only if all of these may. If only a copy may be read, returns the answer that says which."""
        unsettled, copy = [], ""
        for request in requests:
            if request is ORDINARY:
                continue
            answer = self.passes.get(pass_for(request)) if self.passes else None
            if answer is None:
                verdict = self.view.decide(request, self.asker)
                if verdict.verdict == "deny" and (error := self.worker.refused.get((self.thread, pass_for(request)))):
                    fail(error)  # It has been logged, and this thread has been told.
                if verdict.verdict != "allow" or verdict.warning:
                    if NEEDLESS in request.traits:
                        self.view.note_quiet_refusal(request.action, request.target, self.asker().program)
                        fail(errno.EACCES)
                    unsettled.append(request)
                answer = verdict.grant.answer if verdict.grant else ""
            copy = answer if answer in COPY_ANSWERS else copy
        if unsettled:
            self.asked = pass_for(unsettled[0]) if len(unsettled) == 1 else None
            raise Consult(Permission(unsettled))
        return copy

    def require_to_connect(self, *requests: Request) -> None:
        facts = self.view.shared.facts
        if facts.has(Fact.ASKS_TO_CONNECT) and any(request.kind is not Kind.FREE for request in requests):
            lineage = self.worker.processes.lineage(self.pid())
            if any(facts.has(Fact.ASKS_TO_CONNECT, process.identity) for process in lineage):
                self.consult_once(Connecting(list(requests)))
        self.require(*requests)

    def consult_once(self, subject: Subject) -> None:
        if type(subject) not in self.passes:
            raise Consult(subject)

    def refuse(self, action: str, target: str, reason: str) -> NoReturn:
        raise Consult(Permission([Request(Kind.OWN, action, target, reason)]))

    def give_descriptor(self, descriptor: int, flags: int) -> None:
        self.worker.listener.give_descriptor(self.id, descriptor, flags & os.O_CLOEXEC)

    def let_through(self) -> None:
        self.worker.listener.let_through(self.id)
