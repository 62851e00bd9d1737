"""The control process's side of what engines need: being started within a session, a browser, and the keyring."""

import contextlib
import errno
import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from ..approval.approvals import Approvals
from ..base.errors import StoplineError
from ..base.text import printable
from ..base.threads import in_thread
from ..kernel.notify import Listener
from ..kernel.unix_address import listen_at
from ..policy.engine import Engine
from ..policy.model import Request
from ..state.environment import without_workspace_on_path
from ..state.live_policy import LivePolicy
from ..state.started_engines import Arrival
from .questions import Answer, Question
from .subjects import EngineStart, Keyring, WebPage

if TYPE_CHECKING:
    from ..engines.started import StartedEngines


class EngineService:
    def __init__(
        self,
        approvals: Approvals,
        listener: Listener,
        engines: Callable[[], "StartedEngines"],
        environment: Mapping[str, str],
        passed: Sequence[str],
        cleanup: contextlib.ExitStack,
    ) -> None:
        """`environment` is as at launch, and `passed` holds the user's --env flags."""
        self._approvals, self._view, self._listener, self._engines = approvals, approvals.view, listener, engines
        self._environment, self._passed, self._cleanup = environment, passed, cleanup
        self._keyrings: dict[tuple[str, tuple[str, ...]], str] = {}

    def answer(self, question: Question) -> Answer | None:
        subject, engine = question.subject, self._view.engine_of(lambda: question.asker)
        if isinstance(subject, EngineStart):
            try:
                return self._start(question, subject)
            except StoplineError as error:
                message = printable(f"stopline: can't start {subject.name}: {error}")
                return Answer(question.call, error=errno.EACCES, message=message)
        if isinstance(subject, WebPage):
            try:
                refusal = self._open(question, subject.url, engine.login_pages if subject.is_by_the_engine else ())
            except (StoplineError, ValueError) as error:
                refusal = printable(f"stopline: can't open that page: {error}")
            return None if refusal is None else Answer(question.call, {WebPage: "not opened"}, message=refusal)
        return Answer(question.call, {Keyring: self._keyring_socket(engine)})

    def _start(self, question: Question, subject: EngineStart) -> Answer | None:
        caller, engines = question.asker, self._engines()
        if (wanted := engines.wanted(subject.name, subject.command, caller)) is None:
            return None
        if (refusal := self._refusal(question, wanted.request)) is not None:
            return Answer(question.call, error=errno.EACCES, message=refusal)
        script = engines.launch(wanted, caller, self._passed)
        arrival = Arrival(question.call, caller.lineage[0], subject.command.environment, script, subject.path_at)
        self._view.post(LivePolicy.expect_arrival, arrival)
        self._approvals.record({"event": "engine", "target": subject.name, "cwd": caller.cwd})
        return Answer(question.call, {EngineStart: subject.name})

    def _open(self, question: Question, url: str, login_pages: tuple[str, ...]) -> str | None:
        from ..classify.hosts import page_request
        from ..engines.browser import open_outside

        if (refusal := self._refusal(question, page_request(self._view.policy, url, login_pages))) is None:
            workspace, program = self._view.policy.layout.workspace, question.asker.program
            open_outside(url, without_workspace_on_path(self._environment, workspace), workspace)
            self._approvals.record({"event": "page", "target": url.partition("?")[0], "program": program})
        return refusal

    def _refusal(self, question: Question, request: Request) -> str | None:
        """None if it is allowed, and else the line for the caller, which may be empty."""
        asker = question.asker
        request, verdict = self._approvals.settle([request], asker, lambda: self._listener.is_waiting(question.call))
        return None if verdict.verdict == "allow" else self._approvals.line_for(request, verdict, asker)

    def _keyring_socket(self, engine: Engine) -> str:
        """It lies in the state folder, so only a worker can connect to it."""
        from ..engines.keyring import KeyringFilter

        def on_refusal(method: str) -> None:
            self._view.note_quiet_refusal("call", method, engine.name)

        with self._view.lock:
            if (wanted := (engine.session_bus, engine.keyring)) not in self._keyrings:
                path = f"{self._view.setup.folder}/keyring-{len(self._keyrings)}"
                in_thread(KeyringFilter(*wanted, on_refusal).serve, listen_at(path, self._cleanup))
                self._cleanup.callback(os.unlink, path)
                self._keyrings[wanted] = path
            return self._keyrings[wanted]
