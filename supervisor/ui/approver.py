"""Surfaces where a program answers: `--approver CMD`, and the Python API's callback."""

import contextlib
import json
import os
import signal
import threading
from collections.abc import Callable

from ..approval.card import Card, Reply
from ..base.threads import in_thread
from ..kernel import files

MAX_AT_ONCE = 16
_MAX_ANSWER_BYTES = 4096


class Callback:
    """Calls a function once for each card, in a thread. A failure, or an answer that was not offered, denies."""

    def __init__(self, answer: Callable[[Card], str]) -> None:
        self._answer = answer
        self._turns = threading.Semaphore(MAX_AT_ONCE)
        self._open: set[str] = set()

    def show(self, card: Card, reply: Reply) -> None:
        self._open.add(card.id)
        in_thread(self._ask, card.for_remote(), reply)

    def withdraw(self, card: Card, answer: str) -> None:
        self._open.discard(card.id)

    def _ask(self, card: Card, reply: Reply) -> None:
        with self._turns:
            if card.id not in self._open:
                return
            try:
                answer = self._answer(card)
                problem = "" if answer in card.choices else f"it said {answer[:40]!r}"
            except Exception as error:
                answer, problem = "deny", str(error) or type(error).__name__
            reply("deny" if problem else answer, "approver", failure=problem)


class Approver(Callback):
    """Runs a shell command outside the sandbox, with the card as JSON on its stdin."""

    def __init__(self, command: str, cwd: str, environment: dict[str, str]) -> None:
        super().__init__(self._run)
        self._command, self._cwd, self._environment = command, cwd, environment
        self._running: dict[str, int] = {}
        self._starting = threading.Lock()  # A card may close, and the session end, while its approver starts.

    def withdraw(self, card: Card, answer: str) -> None:
        with self._starting:
            super().withdraw(card, answer)
            group = self._running.get(card.id)
        if group:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)

    def _run(self, card: Card) -> str:
        import subprocess

        # Files, not pipes: an approver that reads nothing, or leaves a child behind, can't hold us up.
        question = files.memory_file(json.dumps(card.as_json()).encode() + b"\n")
        with open(question, "rb") as stdin, open(files.memory_file(b""), "rb") as stdout:
            with self._starting:
                if card.id not in self._open:
                    return "deny"
                child = subprocess.Popen(
                    ["/bin/sh", "-c", self._command],
                    stdin=stdin,
                    stdout=stdout,
                    cwd=self._cwd,
                    env=self._environment,
                    start_new_session=True,
                )
                self._running[card.id] = child.pid
            status = child.wait()
            del self._running[card.id]
            if status:
                raise ChildProcessError(f"exit status {status}")
            return os.pread(stdout.fileno(), _MAX_ANSWER_BYTES, 0).decode(errors="replace").strip().lower()
