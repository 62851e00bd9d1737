"""Stopline for harnesses and apps that launch engines themselves.

result = stopline.api.run(["make", "test"], cwd="project", approver=lambda card: "deny")
"""

import contextlib
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple

from .approval.card import Card
from .base import folders
from .base.errors import FAILURE_STATUS, StoplineError
from .base.threads import in_thread
from .broker.questions import Link
from .session import for_api
from .session.plan import Options
from .settings.model import PolicyOptions

__all__ = ["Card", "Decision", "Options", "PolicyOptions", "Result", "Session", "StoplineError", "run"]

_INTERRUPTED_STATUS = 130
_PROGRAM = f"import sys; sys.path[:] = sys.argv[2:]; from {for_api.__name__} import main; main(int(sys.argv[1]))"


class Decision(NamedTuple):
    """A card, a refusal or a warning. What simply went ahead is in the log."""

    verdict: str  # allow or deny
    kind: str
    action: str
    target: str
    reason: str
    rule: str
    program: str
    command: str
    answer: str | None  # None if there was no card, or nobody answered it


class Result(NamedTuple):
    status: int
    session: str  # for `stopline log`, `diff` and `undo`
    verdicts: list[Decision]


class Session:
    """One guarded command. A fresh process supervises it, and ends it if this one dies."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self._running: Future[for_api.Begun] = Future()
        self._ended: Future[for_api.Ended] = Future()
        self._early_ends: list[for_api.End] = []
        self._link: Link | None = None
        self._lock = threading.Lock()

    def start(self) -> None:
        options, has_callback = self.options, callable(self.options.approver)
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                supervisor = subprocess.Popen(
                    [sys.executable, "-E", "-P", "-c", _PROGRAM, str(theirs.fileno()), *_import_path(options)],
                    pass_fds=(theirs.fileno(), *options.streams),
                    start_new_session=not options.interactive,
                )
            except (OSError, ValueError) as error:
                ours.close()
                raise StoplineError(f"the session can't start: {error}") from None
        link = Link(ours)
        in_thread(self._listen, link, supervisor)
        try:
            with self._lock, contextlib.suppress(ConnectionError):
                self._link = link
                for message in (for_api.Start(_portable(options), has_callback), *self._early_ends):
                    link.send(message)
            self._running.result()
        except BaseException:
            with contextlib.suppress(OSError):
                ours.shutdown(socket.SHUT_WR)
            raise

    def end(self, status: int, why: str) -> None:
        """From any thread."""
        with self._lock, contextlib.suppress(OSError):  # It may be over already.
            (self._link.send if self._link else self._early_ends.append)(for_api.End(status, why))

    def wait(self) -> int:
        if not self._link:
            raise StoplineError("the session has not been started")
        try:
            return self._ended.result().status
        except BaseException:
            self.end(_INTERRUPTED_STATUS, "the program that started it was interrupted")
            self._ended.exception()
            raise

    def run(self) -> int:
        self.start()
        return self.wait()

    def result(self) -> Result:
        """Waits for the end."""
        status, records = self.wait(), self._ended.result().decisions
        decisions = [Decision(*(record[field] for field in Decision._fields)) for record in records]
        return Result(status, self._running.result().session, decisions)

    def _listen(self, link: Link, supervisor: "subprocess.Popen[bytes]") -> None:
        outcome = None
        for message in link:
            if isinstance(message, Card):
                in_thread(self._answer, link, message)
            elif isinstance(message, for_api.Begun):
                self._running.set_result(message)
            else:
                outcome = message
                break
        status = supervisor.wait()
        link.end.close()
        if not self._running.done():
            self._running.set_exception(outcome or StoplineError(f"the supervisor can't start (exit status {status})"))
        if isinstance(outcome, StoplineError):
            self._ended.set_exception(outcome)
        else:
            self._ended.set_result(outcome or for_api.Ended(FAILURE_STATUS, []))

    def _answer(self, link: Link, card: Card) -> None:
        assert callable(self.options.approver)
        try:
            result = for_api.CallbackResult(card.id, str(self.options.approver(card)))
        except BaseException as error:
            result = for_api.CallbackResult(card.id, "deny", str(error) or type(error).__name__)
        with contextlib.suppress(OSError):  # The session may be over.
            link.send(result)


def _portable(options: Options) -> Options:
    """In types that another process can have."""
    return options._replace(
        command=[os.fspath(word) for word in options.command],
        approver=None if callable(options.approver) else options.approver,
        pass_env=list(options.pass_env),
        env=None if options.env is None else dict(options.env),
    )


def _import_path(options: Options) -> list[str]:
    """Ours, and last the folder that Stopline is in, in case that is within the workspace."""
    cwd = options.cwd or os.getcwd()
    return [
        *folders.import_path_outside(folders.find_workspace(cwd) or cwd),
        os.path.dirname(os.path.dirname(__file__)),
    ]


def run(
    command: Sequence[str],
    *,
    policy: PolicyOptions | None = None,
    approver: Callable[[Card], str] | str | None = None,
    cwd: str | None = None,
    env: Mapping[str, str] | None = None,
    streams: tuple[int, int, int] = (0, 1, 2),
    **options: Any,
) -> Result:
    """Run a command to its end. `approver` is called from other threads, and returns one of the card's `choices`."""
    session = Session(
        Options(command, policy or PolicyOptions(), approver, cwd=cwd, env=env, streams=streams, **options)
    )
    session.start()
    return session.result()
