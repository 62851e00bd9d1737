"""The control process's side of a trapped call: each question from a worker is settled in a thread of its own."""

import errno
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..approval import refusal_text
from ..approval.approvals import Approvals
from ..classify import git_init
from ..kernel.notify import Listener
from ..policy.decide import DRY_RUN
from ..policy.engine_commands import command_text
from ..policy.model import Asker, Kind, Request, Verdict
from .call import pass_for
from .calls.exec import Exec
from .questions import Answer, Link, Question, Reading, Tally

if TYPE_CHECKING:
    from ..classify.commands import Commands
    from ..classify.outgoing_messages import Outbox
    from ..classify.session_made_keys import OwnKeys
    from ..classify.workspace_view import LiveWorkspace

_MAX_REMEMBERED_LINES = 10_000


class ControlHandler:
    def __init__(
        self, approvals: Approvals, listener: Listener, search_path: str, outbox: "Callable[[], Outbox]"
    ) -> None:
        self._outbox = outbox
        self.approvals, self.listener, self._search_path = approvals, listener, search_path
        self.topics: dict[str, Callable[[Question], Answer | None]] = {
            "requests": self._on_requests,
            "exec": self._on_exec,
            "new key": lambda question: self._own_keys.expect(question.details),
            "refusal": self._on_refusal,
        }
        self.has_terminal = False
        self._told: set[tuple[Any, ...]] = set()

    @cached_property
    def world(self) -> "LiveWorkspace":
        from ..classify.workspace_view import LiveWorkspace

        return LiveWorkspace(self.approvals.view, self._search_path)

    @cached_property
    def commands(self) -> "Commands":
        from ..classify.commands import Commands

        return Commands(self.approvals.view, self.world, self._outbox)

    @cached_property
    def _own_keys(self) -> "OwnKeys":
        from ..classify.session_made_keys import OwnKeys

        return OwnKeys(self.world, self.approvals.view.shared.marks)

    def serve(self, link: Link) -> bool:
        """True if the worker has sent its last tally, and False if it has died."""
        for message in link:
            if isinstance(message, Tally):
                for record, count in message.counts.items():
                    self.approvals.record({**dict(record), "count": count})
                if message.is_last:
                    return True
            elif isinstance(message, Reading):
                self.commands.note_reading([message.text])
            else:
                try:
                    threading.Thread(target=self._answer, args=(link, message), daemon=True).start()
                except RuntimeError:
                    link.send(Answer(message.call, error=errno.EAGAIN))
        return False

    def _answer(self, link: Link, question: Question) -> None:
        try:
            answer = self.topics[question.topic](question) or Answer(question.call, {question.topic: ""})
        except Exception as error:
            message = f"stopline: refused, because Stopline could not judge it: {error!r}"
            answer = Answer(question.call, error=errno.EACCES, message=message)
        try:
            link.send(answer)
        except OSError:
            return  # The session has ended.

    def settle(self, question: Question, requests: Sequence[Request], asker: Asker | None = None) -> Answer | Verdict:
        """The refusal to send, or else the verdict that lets the call go on."""
        request, verdict = self.approvals.settle(
            requests, asker or question.asker, lambda: self.listener.is_waiting(question.call)
        )
        if verdict.verdict == "allow":
            return verdict
        error = errno.EROFS if verdict.rule == DRY_RUN and request.action in ("write", "delete") else errno.EACCES
        return Answer(question.call, error=error, message=self.line_for(request, verdict, question.asker))

    def line_for(self, request: Request, verdict: Verdict, asker: Asker) -> str:
        """Each process hears of each refusal once. A full-screen engine's own stderr is the screen."""
        subject = (asker.lineage[:1], request.action, request.target)
        is_the_screen = asker.is_engine and self.has_terminal and self.approvals.view.setup.engine.has_preset
        if subject in self._told or is_the_screen or asker.is_housekeeping:
            return ""
        if len(self._told) >= _MAX_REMEMBERED_LINES:
            self._told.clear()
        self._told.add(subject)
        return refusal_text.line(request, verdict)

    def _on_requests(self, question: Question) -> Answer:
        from ..classify.related_paths import deletes_behind_a_glob, widened

        asker, asked = question.asker, []
        for request in question.details:
            if request.kind is Kind.KEY and self._own_keys.holds_nothing_new(request, asker):
                is_edit = request.action != "read" and self.world.zone(request.target) in ("workspace", "rebuildable")
                is_own = self.world.made(request.target) or self.world.zone(request.target) != "outside"
                request = request._replace(kind=Kind.EDIT if is_edit else Kind.FREE if is_own else Kind.EXTERNAL)
            asked.append(self._described(widened(request, asker, self.world), asker))
        will_ask = self.approvals.peek(asked[0], asker).verdict == "ask"
        deletes = (
            deletes_behind_a_glob(asked[0], asker, lambda: self.commands, self.approvals.view.setup.engine)
            if will_ask
            else []
        )
        outcome = self.settle(question, deletes or asked)
        if isinstance(outcome, Answer):
            return outcome
        for original, request in zip(question.details, asked, strict=True):
            if original.kind is Kind.KEY and request.kind is not Kind.KEY and request.action == "write":
                self._own_keys.expect(request.target, request.identity)
        given = outcome.grant.answer if outcome.grant else ""
        return Answer(question.call, {pass_for(request): given for request in question.details})

    def _described(self, request: Request, asker: Asker) -> Request:
        if (
            request.action != "connect"
            or request.kind is not Kind.NETWORK
            or self.approvals.peek(request, asker).verdict != "ask"
        ):
            return request
        from ..classify.describe_host import described

        return described(request)

    def _on_refusal(self, question: Question) -> Answer | None:
        outcome = self.settle(question, [Request(Kind.OWN, *question.details)])
        return outcome if isinstance(outcome, Answer) else None

    def _on_exec(self, question: Question) -> Answer | None:
        from ..policy.command_rules import spelled

        started: Exec = question.details
        words, cwd = [started.watched_as or started.words[0], *started.words[1:]], question.asker.cwd
        line = command_text(started.words, self.approvals.view.setup.engine)
        # Until the exec is through, the caller is still a copy of its parent.
        asker = question.asker._replace(
            program=spelled(words[:1]),
            command=line or spelled(words) if started.is_issued or question.asker.is_engine else question.asker.command,
            is_engine=False,
        )
        requests = (
            self.commands.dangers_of_exec(words, cwd, started.environment, asker.lineage[0][0])
            if started.watched_as
            else []
        )
        if requests and git_init.is_making_a_repository(question.asker, self.approvals.view.policy):
            requests = [
                request for request in requests if request.kind is not Kind.PROTECTED
            ]  # It is a first checkout.
        if started.is_ruled:
            request = (
                self.commands.of_words(started.words, started.is_issued)
                if line is None
                else self.commands.of_line(line, started.is_issued)
            )
            if line and self.approvals.peek(request, asker).verdict == "ask":
                requests += self.commands.dangers_of_line(
                    line, cwd, started.environment
                )  # One card, of the gravest row.
            requests.append(request)
        if requests and isinstance(outcome := self.settle(question, requests, asker), Answer):
            return outcome
        if started.watched_as:
            from .sql_stdin import guard_stdin

            guard_stdin(self, question, asker, words, started.environment)
        return None
