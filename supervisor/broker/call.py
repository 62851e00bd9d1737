"""One trapped call, while a worker has it."""

import errno
import os
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NoReturn

from ..kernel import memory
from ..kernel.libc import fail, signed
from ..policy.model import Asker, Kind, Request

if TYPE_CHECKING:
    from .worker import Worker


class Consult(Exception):
    """The control process must look at this call. Nothing has been done for it yet."""

    def __init__(self, topic: str, details: Any) -> None:
        self.topic, self.details = topic, details


class StartOver(Exception):
    """What was seen has changed, or must be seen again under a stronger lock."""


# Stands for any request whose verdict is known to be `allow` without looking at its particulars.
ORDINARY = Request(Kind.FREE, "use", "", "it is ordinary work")


def pass_for(request: Request) -> Hashable:
    return request.kind, request.action, request.target, request.identity


class Call:
    __slots__ = ("_asker", "asked", "held", "id", "lock", "notification", "passes", "thread", "view", "worker")

    def __init__(self, worker: "Worker", notification: tuple[int, ...]) -> None:
        self.worker, self.view, self.notification = worker, worker.view, notification
        self.id, self.thread = notification[:2]
        self.passes: dict[Hashable, str] = {}
        self.held: list[int] = []
        self.asked: Hashable = None
        self.lock = ""
        self._asker: Asker | None = None

    def hold(self, descriptor: int) -> int:
        """Close it when the call is over."""
        self.held.append(descriptor)
        return descriptor

    def release(self) -> None:
        while self.held:
            os.close(self.held.pop())
        if self.lock:
            self.lock = ""
            self.view.shared.names.release()

    def lock_names(self) -> None:
        if not self.lock:
            self.lock = "alone" if "alone" in self.passes else "shared"
            self.view.shared.names.take(self.lock == "alone")

    def need_names_alone(self) -> None:
        if self.lock != "alone":
            self.passes["alone"] = ""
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

    def allows(self, request: Request) -> bool:
        verdict = self.view.decide(request, self.asker)
        return verdict.verdict == "allow" and not verdict.warning

    def require(self, *requests: Request) -> bool:
        """Go on only if all of these may. True if it is only a redacted copy that was allowed."""
        unsettled, redacted = [], False
        for request in requests:
            if request is ORDINARY:
                continue
            answer = self.passes.get(pass_for(request)) if self.passes else None
            if answer is None:
                verdict = self.view.decide(request, self.asker)
                if verdict.verdict == "deny" and (error := self.worker.refused.get((self.thread, pass_for(request)))):
                    fail(error)  # It has been logged, and this thread has been told.
                if verdict.verdict != "allow" or verdict.warning:
                    unsettled.append(request)
                answer = verdict.grant.answer if verdict.grant else ""
            redacted |= answer == "redacted"
        if unsettled:
            self.asked = pass_for(unsettled[0]) if len(unsettled) == 1 else None
            raise Consult("requests", unsettled)
        return redacted

    def consult_once(self, topic: str, details: Any) -> None:
        if topic not in self.passes:
            raise Consult(topic, details)

    def refuse(self, action: str, target: str, reason: str) -> NoReturn:
        raise Consult("refusal", (action, target, reason))

    def give_descriptor(self, descriptor: int, flags: int) -> None:
        self.worker.listener.give_descriptor(self.id, descriptor, flags & os.O_CLOEXEC)

    def let_through(self) -> None:
        self.worker.listener.let_through(self.id)
