"""The control process's end of the engines' hooks. Whoever connects can ask, but can answer or grant nothing."""

import itertools
import json
import os
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..approval import refusal_text
from ..approval.approvals import Approvals
from ..approval.live_undo import LiveUndo
from ..base.threads import in_thread
from ..classify.classifier import Classifier
from ..policy.engine_commands import command_text, is_models_line
from ..policy.grants import ENGINE_ONCE_SECONDS
from ..policy.model import Asker, Kind, Request
from ..state.command import Exec
from ..state.live_policy import LivePolicy
from ..state.processes import Processes
from . import hook_socket
from .concealing import Concealer
from .hook_socket import HookMessage
from .launch import HookChannel
from .presets import filled

_MAX_OPEN_CALLS = 256
_BEFORE = ("PreToolUse", "BeforeTool")
_AFTER = ("PostToolUse", "PostToolUseFailure", "AfterTool")
_FOR_NOTES = ("SessionStart", "BeforeAgent")
_PROMPTS = ("UserPromptSubmit", "BeforeAgent")
_APPROVAL = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}


class _Approved(NamedTuple):
    """A tool call that has been let through, and has not ended."""

    key: str
    requests: Sequence[Request]
    when: float


class Hooks:
    def __init__(
        self,
        channel: HookChannel,
        approvals: Approvals,
        classifier: Classifier,
        processes: Processes,
        concealer: Concealer,
        undo: LiveUndo,
    ) -> None:
        self._channel, self._approvals, self._classifier, self._processes = channel, approvals, classifier, processes
        self._view, self._concealer, self._preset = approvals.view, concealer, channel.resolved.preset
        self._undo = undo
        self._tickets = itertools.count(1)
        self._open: list[_Approved] = []
        self._commands: dict[str, list[Request]] = {}  # approved at the hook, and not yet started
        in_thread(hook_socket.serve, channel.listener, self._reply)

    def _reply(self, message: HookMessage) -> Any:
        event, fields, notes = message.event, message.fields, self._channel.notes
        if event == "ShellStart":
            return "conceal" if is_models_line(fields.get("words") or [""], self._channel.engine) else ""
        if event == "ShellOutput":
            return self._concealer.text(str(fields.get("text")))
        if self._channel.root in self._view.unheard:
            self._view.post(LivePolicy.await_hooks, self._channel.root, False)
        if event in _PROMPTS:
            in_thread(self._concealer.learn)  # while the model thinks
        if event in _FOR_NOTES or event in _PROMPTS:
            news = self._undo.on_prompt(str(fields.get("prompt") or "")) if event in _PROMPTS else ""
            return _context(event, "\n\n".join(filter(None, (notes * (event in _FOR_NOTES), news))))
        if event in _AFTER:
            self._end(_key_of(fields))
            return self._without_secrets(fields) or _context(event, self._undo.news())
        if event not in _BEFORE:
            raise ValueError("no such event")
        try:
            refusal = self._judge(message.pid, fields, message.is_waiting)
        except Exception as error:
            refusal = refusal_text.of_a_fault(error)
        if refusal:
            return filled(self._preset.refusal_reply, {"reason": refusal})
        is_for_the_person = self._preset.tools.get(fields["tool_name"]) in (("question",), ("internal",))
        return _APPROVAL if fields.get("permission_mode") in self._channel.approves_in and not is_for_the_person else {}

    def _without_secrets(self, fields: dict[str, Any]) -> Any:
        result: Any = fields
        for name in self._preset.result_field.split("."):
            result = result.get(name) if isinstance(result, dict) else None
        try:
            if (concealed := self._concealer.whole(result)) == result:
                return {}
        except Exception as error:  # With no reply, most engines would show the result as it is.
            concealed = f"stopline: the result is left out, because it could not be checked for secrets: {error!r}"
        text = concealed if isinstance(concealed, str) else json.dumps(concealed, ensure_ascii=False)
        return filled(self._preset.result_reply, {"result": concealed, "text": text})

    def _judge(self, pid: int, message: dict[str, Any], is_waiting: Callable[[], bool]) -> str:
        from .hook_tools import HookedToolUse

        use = HookedToolUse(self._classifier, self._channel.resolved, message, self._channel.environment)
        if loss := self._concealer.loss_by(use.text, use.plain_files()):
            return loss
        requests = use.requests()
        if not requests:
            return ""
        engine = self._engine_behind(pid)._replace(program=self._channel.engine.name, cwd=use.cwd)
        # Under a lineage of its own, a `once` for one tool call answers for no other.
        asker = engine._replace(command=use.spelled, lineage=((0, next(self._tickets)),))
        # An engine may read a file just before it calls the hook, and that has had its card.
        asked = [each for each in requests if each.action != "read" or not self._view.peek(each, engine).grant]
        request, verdict = self._approvals.settle(
            asked or requests, asker if asked else engine, is_waiting, use.requests
        )
        if verdict.verdict != "allow":
            return refusal_text.line(request, verdict)
        self._approvals.record({"event": "tool", "target": use.name, "command": use.spelled, "cwd": use.cwd})
        if use.action == "skill":
            self._classifier.outbox.note_skill(use.subject)
        with self._view.lock:
            if use.action == "bash":
                for oldest in list(self._commands)[:-_MAX_OPEN_CALLS]:
                    self._commands.pop(oldest, None)
                self._commands[_gist(use.subject)] = requests if verdict.grant else []
            else:
                self._open = [*self._open[-_MAX_OPEN_CALLS:], _Approved(_key_of(message), requests, time.monotonic())]
                # Without a card, only a host that a rule for the page has allowed needs lending.
                lent = [each for each in requests if verdict.grant or each.kind is Kind.NETWORK]
                self._lend(lent, engine, verdict.grant.answer if verdict.grant else "once")
        return ""

    def _lend(self, requests: Sequence[Request], borrower: Asker, answer: str = "once") -> None:
        wanted = [each._replace(identity=None) for each in requests if each.kind is not Kind.FREE]
        self._approvals.grants.lend(wanted, answer, borrower)

    def _end(self, key: str) -> None:
        with self._view.lock:
            ended = next((call for call in self._open if call.key == key), None)
            self._open = [call for call in self._recent() if call is not ended]
            if not self._open:
                self._approvals.grants.end_tool_call()

    def _recent(self) -> list[_Approved]:
        """Not every engine reports the end of a call that failed."""
        return [call for call in self._open if time.monotonic() - call.when < ENGINE_ONCE_SECONDS]

    def _engine_behind(self, pid: int) -> Asker:
        processes = self._processes
        chain = processes.lineage(pid)
        own = (process.pid for at, process in enumerate(chain) if processes.is_engine(chain[at:]))
        return processes.asker(next(own, self._channel.root[0] if self._channel.root else processes.root))

    def hand_over_command(self, started: Exec, caller: Asker) -> None:
        """The yes at the hook passes to the process that runs the command, and lasts as long as that does."""
        line = command_text(started.words, self._channel.engine)
        if started.is_issued and line and (requests := self._commands.pop(_gist(line), None)):
            as_run = [each._replace(target=line) for each in requests if each.action == "command"]
            self._lend([*requests, *as_run], caller._replace(is_engine=False))

    def cover_saving(self, requests: Sequence[Request], asker: Asker) -> None:
        """To save a file, an engine makes its folders, or writes a draft beside it and renames that."""
        saved = [each for call in self._recent() for each in call.requests if each.action == "write"]
        if asker.is_engine:
            parts = [asked for asked in requests if any(self._is_part(asked, each) for each in saved)]
            self._lend([each._replace(effects=()) for each in parts], asker)

    def _is_part(self, asked: Request, saved: Request) -> bool:
        folder, name = os.path.split(saved.target)
        is_draft = os.path.dirname(asked.target) == folder and os.path.basename(asked.target).startswith(
            (f"{name}.", f".{name}.")
        )
        is_new = not os.path.lexists(asked.target) or (is_draft and self._classifier.world.made(asked.target))
        is_on_the_way = saved.target.startswith(f"{asked.target}/")
        return is_new and (is_draft or is_on_the_way) and asked.kind.gravity <= saved.kind.gravity


def _context(event: str, text: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}} if text else {}


def _key_of(message: dict[str, Any]) -> str:
    return str(message.get("tool_use_id") or message.get("tool_name"))


def _gist(line: str) -> str:
    """Engines trim a command, and some close its stdin."""
    return line.replace(" < /dev/null", "").strip()
