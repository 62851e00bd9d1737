"""The control process's end of the engines' hooks. Whoever connects can ask, but can answer or grant nothing.

A message is the sender's pid, a newline, the hook's JSON and a zero byte. The reply is a line for the hook to print.
"""

import contextlib
import itertools
import json
import os
import select
import socket
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ..approval import refusal_text
from ..broker.questions import Answer, Question
from ..policy.engine_commands import command_text
from ..policy.grants import ENGINE_ONCE_SECONDS, grants_for
from ..policy.model import Asker, Kind, Request

if TYPE_CHECKING:
    from ..session.session import Session

MAX_MESSAGE_BYTES = 32 << 20
MAX_AT_ONCE = 64
_SENDING_SECONDS = 30
_MAX_OPEN_CALLS = 256
_BEFORE = ("PreToolUse", "BeforeTool")
_AFTER = ("PostToolUse", "PostToolUseFailure", "AfterTool")
_FOR_NOTES = ("SessionStart", "BeforeAgent")


class _Approved(NamedTuple):
    """A tool call that has been let through, and has not ended."""

    key: str
    requests: Sequence[Request]
    when: float


class Hooks:
    def __init__(self, session: "Session", environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._session, self._approvals = session, session.approvals
        self._room = threading.Semaphore(MAX_AT_ONCE)
        self._tickets = itertools.count(1)
        self._open: list[_Approved] = []
        self._commands: dict[str, list[Request]] = {}  # approved at the hook, and not yet started
        self._precede("exec", self._hand_over_command)
        self._precede("requests", self._cover_saving)

    def serve(self, listener: socket.socket) -> None:
        with contextlib.suppress(OSError, RuntimeError), listener:
            while self._room.acquire():
                threading.Thread(target=self._converse, args=(listener.accept()[0],), daemon=True).start()

    def _converse(self, link: socket.socket) -> None:
        """A client that gets no reply blocks the tool call."""
        try:
            with link, contextlib.suppress(OSError, ValueError, RecursionError):
                pid, message = _receive(link)
                link.sendall(json.dumps(self._reply(pid, message, lambda: _is_still_there(link))).encode() + b"\n")
        finally:
            self._room.release()

    def _reply(self, pid: int, message: dict[str, Any], is_waiting: Callable[[], bool]) -> dict[str, Any]:
        event, notes = message.get("hook_event_name"), self._session.plan.settings.profile.instructions
        if event in _FOR_NOTES:
            return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": notes}} if notes else {}
        if event in _AFTER:
            self._end(_key_of(message))
            return {}
        if event not in _BEFORE:
            raise ValueError("no such event")
        try:
            refusal = self._judge(pid, message, is_waiting)
        except Exception as error:
            refusal = f"stopline: refused, because Stopline could not judge it: {error!r}"
        if not refusal:
            return {}
        if event == "BeforeTool":
            return {"decision": "deny", "reason": refusal}
        decision = {"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": refusal}
        return {"hookSpecificOutput": decision}

    def _judge(self, pid: int, message: dict[str, Any], is_waiting: Callable[[], bool]) -> str:
        from .hook_tools import HookedToolUse

        use = HookedToolUse(self._session, message, self._environment)
        requests = use.requests()
        if not requests:
            return ""
        engine = self._engine_behind(pid)._replace(program=self._session.plan.engine.name, cwd=use.cwd)
        # Under a lineage of its own, a `once` for one tool call answers for no other.
        asker = engine._replace(command=use.spelled, lineage=((0, next(self._tickets)),))
        # An engine may read a file just before it calls the hook, and that has had its card.
        asked = [each for each in requests if each.action != "read" or not self._approvals.peek(each, engine).grant]
        request, verdict = self._approvals.settle(asked or requests, asker if asked else engine, is_waiting)
        if verdict.verdict != "allow":
            return refusal_text.line(request, verdict)
        self._approvals.record({"event": "tool", "target": use.name, "command": use.spelled, "cwd": use.cwd})
        if use.action == "skill":
            self._session.outbox.note_skill(use.subject)
        answer = "redacted" if verdict.grant and verdict.grant.answer == "redacted" else "once"
        with self._approvals.grants.lock:
            if use.action == "bash":
                self._commands = dict(list(self._commands.items())[-_MAX_OPEN_CALLS:])
                self._commands[_gist(use.subject)] = requests if verdict.grant else []
            else:
                self._open = [*self._open[-_MAX_OPEN_CALLS:], _Approved(_key_of(message), requests, time.monotonic())]
                self._grant(requests, engine, answer, is_all=verdict.grant is not None)
        return ""

    def _grant(self, requests: Sequence[Request], asker: Asker, answer: str = "once", is_all: bool = True) -> None:
        """So that the calls which carry out an approved tool call raise no card of their own."""
        autonomy = self._approvals.view.policy.autonomy
        wanted = [each for each in requests if each.kind is not Kind.FREE and (is_all or each.kind is Kind.NETWORK)]
        if grants := [
            grant for each in wanted for grant in grants_for(answer, each._replace(identity=None), asker, autonomy)
        ]:
            self._approvals.grants.add(grants)

    def _end(self, key: str) -> None:
        with self._approvals.grants.lock:
            ended = next((call for call in self._open if call.key == key), None)
            self._open = [call for call in self._recent() if call is not ended]
            if not self._open:
                self._approvals.grants.end_tool_call()

    def _recent(self) -> list[_Approved]:
        """Not every engine reports the end of a call that failed."""
        return [call for call in self._open if time.monotonic() - call.when < ENGINE_ONCE_SECONDS]

    def _engine_behind(self, pid: int) -> Asker:
        processes = self._session.processes
        chain = processes.lineage(pid)
        own = (process.pid for at, process in enumerate(chain) if processes.is_engine(chain[at:]))
        return processes.asker(next(own, processes.root))

    def _precede(self, topic: str, first: Callable[[Question], None]) -> None:
        topics = self._session.handler.topics
        then = topics[topic]

        def both(question: Question) -> Answer | None:
            with self._approvals.grants.lock:
                first(question)
            return then(question)

        topics[topic] = both

    def _hand_over_command(self, question: Question) -> None:
        """The yes at the hook passes to the process that runs the command, and lasts as long as that does."""
        line = command_text(question.details.words, self._session.plan.engine)
        if question.details.is_issued and line and (requests := self._commands.pop(_gist(line), None)):
            as_run = [each._replace(target=line) for each in requests if each.action == "command"]
            self._grant([*requests, *as_run], question.asker._replace(is_engine=False))

    def _cover_saving(self, question: Question) -> None:
        """To save a file, an engine makes its folders, or writes a draft beside it and renames that."""
        saved = [each for call in self._recent() for each in call.requests if each.action == "write"]
        if question.asker.is_engine:
            parts = [asked for asked in question.details if any(self._is_part(asked, each) for each in saved)]
            self._grant([each._replace(effects=()) for each in parts], question.asker)

    def _is_part(self, asked: Request, saved: Request) -> bool:
        folder, name = os.path.split(saved.target)
        is_draft = os.path.dirname(asked.target) == folder and os.path.basename(asked.target).startswith(
            (f"{name}.", f".{name}.")
        )
        is_new = not os.path.lexists(asked.target) or (is_draft and self._session.handler.world.made(asked.target))
        is_on_the_way = saved.target.startswith(f"{asked.target}/")
        return is_new and (is_draft or is_on_the_way) and asked.kind.gravity <= saved.kind.gravity


def _receive(link: socket.socket) -> tuple[int, dict[str, Any]]:
    link.settimeout(_SENDING_SECONDS)
    received = bytearray()
    while not received.endswith(b"\0"):
        part = link.recv(1 << 16)
        received += part
        if not part or len(received) > MAX_MESSAGE_BYTES:
            raise ValueError("cut short, or too long")
    pid, _, body = received[:-1].partition(b"\n")
    if not isinstance(message := json.loads(body), dict):
        raise ValueError("not an object")
    return int(pid), message


def _is_still_there(link: socket.socket) -> bool:
    poller = select.poll()
    poller.register(link, select.POLLHUP)
    return not poller.poll(0)


def _key_of(message: dict[str, Any]) -> str:
    return str(message.get("tool_use_id") or message.get("tool_name"))


def _gist(line: str) -> str:
    """Engines trim a command, and some close its stdin."""
    return line.replace(" < /dev/null", "").strip()
