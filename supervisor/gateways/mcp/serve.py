"""`stopline mcp`: a server in the sandbox, behind the gate for its tool calls."""

import os
import re
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any

from ...approval import refusal_text
from ...approval.card import Surface
from ...base.errors import StoplineError
from ...base.text import printable
from ...base.threads import in_thread
from ...classify.tool_calls import spelled_call
from ...policy.model import READ_ONLY, Grant, Kind
from ...session.plan import Options, Plan
from ...session.session import Session, run
from ...settings.model import PolicyOptions
from ...state.environment import secrets_in
from .. import stdio
from .gate import Judge, McpGate, Ruling, ToolUse
from .nested import OuterJudge, is_inside_a_session

_MAX_LOGGED_CHARACTERS = 2000
_LAUNCHER = re.compile(r"(python|node|ruby)[\d.]*|npx|bunx?|deno|pnpm|dlx|yarn|uvx?|pipx|env|run|exec|(ba)?sh|\w+=.*")
_ENTRY_FILES = ("index", "main", "__main__", "server", "cli", "dist", "build", "src", "bin")


class SessionJudge:
    def __init__(self, session: Session, server: str) -> None:
        self._session, self._server = session, server
        self._lock, self._running = threading.Lock(), 0

    def add_surface(self, surface: Surface) -> None:
        if self._session.options.approver is None:
            self._session.services.add_surface(surface)

    def rule(self, use: ToolUse, is_waiting: Callable[[], bool], before_asking: Callable[[], None]) -> Ruling:
        session, approvals = self._session, self._session.services.approvals
        if session.plan.settings.classifier:
            before_asking()
        requests = session.services.classifier.tool(use.name, use.arguments, use.annotations, self._server)
        asker = stdio.call_asker(session.plan.cwd, self._server, spelled_call(use.name, use.arguments))
        if any(approvals.view.peek(request, asker).verdict == "ask" for request in requests):
            before_asking()
        request, verdict = approvals.settle(requests, asker, is_waiting)
        if verdict.verdict != "allow":
            return Ruling(refusal_text.line(request, verdict))
        command = asker.command[:_MAX_LOGGED_CHARACTERS]
        approvals.record(
            {"event": "tool", "action": "tool", "target": use.name, "command": command, "rule": verdict.rule}
        )
        # The server acts on this call only now, and the person must not be asked twice.
        take_back = stdio.lend(approvals, requests, asker, _while_the_call_lasts)
        with self._lock:
            self._running += 1

        def finish(result: Any) -> None:
            take_back()
            if READ_ONLY in requests[0].traits and use.arguments:
                session.services.classifier.outbox.note_result(use.arguments, result)
            with self._lock:
                self._running -= 1
                if not self._running:
                    approvals.grants.end_tool_call()

        return Ruling(finish=finish)


def _while_the_call_lasts(grant: Grant) -> Grant | None:
    return None if grant.kind is Kind.TOOL or grant.action in ("pay", "post") else grant._replace(expires=None)


def server_name(command: Sequence[str]) -> str:
    """From the command, which the person wrote, and never from what the server says of itself."""
    for word in command:
        if not word.startswith("-") and not _LAUNCHER.fullmatch(os.path.basename(word)):
            parts = [re.sub(r"\.(py|[cm]?[jt]s|rb|sh)$|(?<=.)(@|==).*", "", part) for part in word.split("/")]
            return next((part for part in reversed(parts) if part.strip(".") and part not in _ENTRY_FILES), parts[-1])
    return os.path.basename(command[0])


def serve(options: Options, name: str | None) -> int:
    name = name or server_name(options.command)
    (server_in, to_server), (from_server, server_out) = os.pipe(), os.pipe()
    options = options._replace(streams=(server_in, server_out, 2), interactive=_has_own_terminal())
    running: Session | _Child
    judge: Judge
    if is_inside_a_session():
        running, judge, hint = _Child(options), OuterJudge(name), ""
    else:
        plan = stdio.plan_for(options)
        if plan.program is None:
            return run(options)  # It says that there is no such command.
        running, hint = Session(options, plan), _withheld(options, plan)
        judge = SessionJudge(running, name)
        if hint:
            running.say(hint)
    os.close(server_in)
    os.close(server_out)
    if not options.interactive:
        stdio.end_on_signals(running.end)
    client, server = stdio.outer_peer("client"), stdio.inner_peer("server", from_server, to_server, running.say)
    gate = McpGate(client, server, judge)
    reader = in_thread(server.listen, gate.from_inside)

    def hear_client() -> None:
        client.listen(gate.from_outside)
        stdio.wind_down(client, server, gate.is_busy, running.end)

    in_thread(hear_client)
    status = running.wait()
    stdio.see_out(client, server, gate.is_busy, reader, f"the server has ended, with status {status}. {hint}".strip())
    return status


class _Child:
    """A server in the session that we are in ourselves."""

    def __init__(self, options: Options) -> None:

        if options.policy != PolicyOptions():
            raise StoplineError("inside a Stopline session, that session's policy applies; leave out the policy flags")
        self.say("inside a Stopline session: its sandbox confines the server, and its policy and cards judge each call")
        given = dict(entry.split("=", 1) for entry in options.pass_env if "=" in entry)
        if missing := [name for name in options.pass_env if "=" not in name and name not in os.environ]:
            raise StoplineError(
                f"--env {missing[0]}: there is no such variable here; the outer session needs --env too"
            )
        stdin, stdout, _ = options.streams
        try:
            self._process = subprocess.Popen(options.command, stdin=stdin, stdout=stdout, env=os.environ | given)
        except OSError as error:
            raise StoplineError(f"{options.command[0]}: {error.strerror}") from None

    def say(self, text: str) -> None:
        print(f"stopline: {printable(text)}", file=sys.stderr, flush=True)

    def end(self, status: int, why: str) -> None:
        self._process.kill()

    def wait(self) -> int:
        code = self._process.wait()
        return code if code >= 0 else 128 - code


def _withheld(options: Options, plan: Plan) -> str:
    passed = {entry.partition("=")[0] for entry in options.pass_env}
    names = sorted(secrets_in(plan.environment).keys() - passed - {*plan.engine.secret_variables})
    return f"the server had placeholders for {', '.join(names)}; `--env NAME` passes a real one" if names else ""


def _has_own_terminal() -> bool:
    """A full-screen client keeps our stderr to itself, and the terminal is then not ours to draw on."""
    try:
        return not os.isatty(0) and os.tcgetpgrp(2) == os.getpgrp()
    except OSError:
        return False
