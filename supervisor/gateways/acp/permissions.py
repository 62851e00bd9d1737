"""An ACP agent's own permission requests, and the permissions in a person's prompt."""

import contextlib
import os
import shlex
from collections.abc import Callable
from typing import Any, Literal

from ...approval import refusal_text
from ...approval.card import Card
from ...approval.card_text import code_span, shortened
from ...approval.named_grants import grant_for
from ...approval.permission_sentences import permissions_in
from ...base.errors import StoplineError
from ...base.folders import is_within
from ...classify.engine_tools import page_requests
from ...classify.predict import Predictor
from ...classify.tool_calls import spelled_call
from ...policy.decide import decide
from ...policy.engine_commands import shell_line
from ...policy.grants import TASK_SECONDS
from ...policy.matrix import is_unattended, origin_of, switches_apply
from ...policy.model import Asker, Grant, Kind, Level, Origin, Request, Source
from ...session.session import Session
from .. import stdio
from ..jsonrpc import Message, member, objects, text_at
from .editor import EDITOR

_MAX_SENTENCES = 5
_MAX_PATHS = 200
_PATH_ACTIONS = {"read": "read", "search": "read", "edit": "write", "move": "write", "delete": "delete"}


class Permissions:
    def __init__(self, session: Session) -> None:
        self._session, self._approvals = session, session.services.approvals
        self._view, self._classifier = session.view, session.services.classifier
        self._lent: list[tuple[str, Callable[[], object]]] = []  # by tool call

    def opening(self, params: Message) -> tuple[Message, str]:
        """A conversation's parameters as the agent gets them, and what the person should know."""
        plan, notices = self._session.plan, []
        if plan.settings.autonomy.origin is Origin.CHANNEL_OTHER and params.get("mcpServers"):
            params = {**params, "mcpServers": []}
            notices.append("A session started by someone else's message gets no MCP servers.")
        more = params.get("additionalDirectories")
        for folder in map(str, [params["cwd"], *(more if isinstance(more, list) else ())]):
            if not is_within(os.path.realpath(folder), plan.layout.workspace or "\0"):
                notices.append(
                    f"{folder} is outside this session's workspace ({plan.layout.workspace or 'it has none'}), "
                    "so work there asks. Start the agent in a project's folder to make that its workspace."
                )
        return params, "\n".join(notices)

    def on_unanswered(self, card: Card, is_cancelled: bool) -> None:
        options = self._session.options
        if is_cancelled or (options.approver is None and options.wait is None):
            why = "the user cancelled the turn" if is_cancelled else "the editor gave no answer"
            self._approvals.dismiss(why, lambda other: other.id == card.id)

    def verdict(self, call: Message, is_waiting: Callable[[], bool]) -> tuple[Literal["allow", "deny", "ask"], str]:
        """`ask` leaves it to the editor. What the agent says of a call binds nothing: the broker judges the deed."""
        session, autonomy = self._session, self._session.view.policy.autonomy
        requests = self._requests_of(call)
        asker = stdio.call_asker(session.plan.cwd, session.plan.engine.name, _line_of(call) or text_at(call, "title"))
        if any(self._view.peek(request, asker).verdict != "allow" for request in requests):
            request, verdict = self._approvals.settle(requests, asker, is_waiting, lambda: self._requests_of(call))
            if verdict.verdict != "allow":
                is_persons_own = verdict.source is Source.ANSWER and verdict.rule == EDITOR
                return "deny", "" if is_persons_own else refusal_text.line(request, verdict)
            self._lend(call["toolCallId"], requests, asker)
            return "allow", ""
        deciding = requests[:1] if call.get("kind") == "execute" else requests
        if deciding and all(self._is_answered(request, asker) for request in deciding):
            return "allow", ""
        if switches_apply(autonomy) and not is_unattended(autonomy):
            return "allow", ""
        if autonomy.never_ask:
            return "deny", "the agent asked for permission, and this session never asks"
        return "ask", ""

    def refusal_of_tool(self, name: str, arguments: Any, is_waiting: Callable[[], bool]) -> str:
        asker = stdio.call_asker(self._session.plan.cwd, self._session.plan.engine.name, spelled_call(name, arguments))
        request, verdict = self._approvals.settle(self._classifier.tool(name, arguments), asker, is_waiting)
        return "" if verdict.verdict == "allow" else refusal_text.line(request, verdict)

    def end_tool_call(self, id: str | None) -> None:
        """None stands for all of them."""
        with self._view.lock:
            for _, take_back in (each for each in self._lent if id in (None, each[0])):
                take_back()
            self._lent = [each for each in self._lent if id not in (None, each[0])]
            if id is None:
                self._approvals.grants.end_tool_call()

    def grants_in(self, text: str, confirms: Callable[[str, str], bool]) -> Callable[[], None] | None:
        """The work of confirming the permissions in a prompt, if it has any."""
        grants = []
        if origin_of(self._session.view.policy.autonomy) is Origin.USER:
            for permission in permissions_in(text)[:_MAX_SENTENCES]:
                with contextlib.suppress(StoplineError):
                    grants.append(grant_for(*permission))

        def confirm_each() -> None:
            for grant in grants:
                self._confirm(grant, confirms)

        return confirm_each if grants else None

    def _confirm(self, grant: Grant, confirms: Callable[[str, str], bool]) -> None:
        place = shortened(grant.place)
        beneath = " and everything in it" if grant.place.startswith("/") else ""
        understood = (
            f"Understood: the agent may {grant.action} {place}{beneath} with no card,\n"
            f"until this session ends or {TASK_SECONDS // 3600} hours pass. Keys and passwords still ask."
        )
        if confirms(f"allow {grant.action} {code_span(place)} for this task?", understood):
            fields = {"kind": str(grant.kind), "action": grant.action, "target": grant.place, "answer": "task"}
            self._approvals.record({"event": "grant", **fields, "answerer": EDITOR})
            self._approvals.grants.allow(grant)

    def _is_answered(self, request: Request, asker: Asker) -> bool:
        """By a rule or a grant, whatever the level."""
        if request.rule and request.rule.verdict == "allow":
            return True
        asking_always = self._view.policy.autonomy._replace(level=Level.ASK)
        with self._view.lock:
            grant = decide(request, asking_always, self._view.grants, lambda: asker).grant
        return grant is not None and grant.answer != "once"

    def _lend(self, id: str, requests: list[Request], asker: Asker) -> None:
        """So that the deed raises no second card. Which process will do it is not known."""

        def terms(grant: Grant) -> Grant | None:
            return None if grant.place == "*" else grant._replace(expires=None) if grant.kind is Kind.EDIT else grant

        with self._view.lock:
            self._lent.append((id, stdio.lend(self._approvals, requests, asker, terms)))

    def _requests_of(self, call: Message) -> list[Request]:
        session, kind, given = self._session, text_at(call, "kind"), call.get("rawInput")
        cwd = text_at(given, "cwd") if text_at(given, "cwd").startswith("/") else session.plan.cwd
        predictor = Predictor(self._classifier, cwd)
        name = text_at(call, "name") or text_at(call, "title")
        if name.startswith("mcp__"):
            return self._classifier.tool(name, given)
        if kind == "execute":
            return predictor.line(line) if (line := _line_of(call)) else []
        if kind == "fetch" and (url := text_at(given, "url")):
            with contextlib.suppress(ValueError):
                return list(page_requests(session.view.policy, "webfetch", "webfetch", url))
        named = [text_at(each, "path") for field in ("locations", "content") for each in objects(call.get(field))]
        named += [text_at(given, key) for key in ("path", "file_path", "filePath", "filepath")]
        paths = [path for path in dict.fromkeys(named) if path and "\0" not in path]
        if kind not in _PATH_ACTIONS or len(paths) > _MAX_PATHS:
            return []
        return [request for path in paths for request in predictor.path(_PATH_ACTIONS[kind], path)]


def _line_of(call: Message) -> str:
    command = member(call, "rawInput", "command") or member(call, "rawInput", "cmd")
    more = member(call, "rawInput", "args")
    words = [command, *more] if isinstance(command, str) and isinstance(more, list) and more else command
    if isinstance(words, list) and words and all(isinstance(word, str) for word in words):
        return shell_line(words) or shlex.join(words)
    return words if isinstance(words, str) else ""
