"""An ACP agent's terminals, whose commands run inside the sandbox."""

import contextlib
import os
import shlex
import signal
import socket
import threading
from collections.abc import Callable

from ...base.threads import in_thread
from ...kernel.files import closing
from ...policy.engine_commands import shell_line
from ...session.session import Session
from .. import jsonrpc
from ..jsonrpc import Message, ProtocolError, objects, required_text, text_at
from .editor import Editor, text_content
from .helper import Helper, count_in, outcome_of

MAX_TERMINALS = 64
MAX_OUTPUT_BYTES = 4 << 20
_MAX_SHOWN_CHARACTERS = 20_000
_DRAIN_SECONDS = 0.5


class EditorTerminal:
    def __init__(self, session: Session, helper: Helper, params: Message, cwd: str) -> None:
        command, arguments = required_text(params, "command"), params.get("args") or []
        if not isinstance(arguments, list) or not all(isinstance(word, str) for word in arguments):
            raise ProtocolError(jsonrpc.INVALID_PARAMS, "`args` must be a list of strings")
        # Editors give a command to a shell, and agents count on that. It also makes this the model's own command.
        words = [command, *arguments]
        if shell_line(words) is None:
            is_line = not arguments and not os.path.isfile(command)
            shell = "/bin/bash" if os.path.exists("/bin/bash") else "/bin/sh"
            words = [shell, "-c", command if is_line else shlex.join(words)]
        variables = {required_text(each, "name"): required_text(each, "value") for each in objects(params.get("env"))}
        hidden = [name for name in session.plan.engine.secret_variables if name not in variables]
        limit = count_in(params, "outputByteLimit")
        self._limit = MAX_OUTPUT_BYTES if limit is None else min(limit, MAX_OUTPUT_BYTES)
        self._output, self._is_truncated = bytearray(), False
        self._status: Message | None = None
        self._ended = threading.Event()
        self.on_exit: Callable[[], None] = lambda: None
        source, sink = os.pipe()
        job = {"do": "run", "words": words, "cwd": text_at(params, "cwd") or cwd, "variables": variables}
        with closing(sink):
            reader = in_thread(self._collect, source)
            self._link = helper.start({**job, "hidden": hidden}, sink)
        in_thread(self._follow, reader, job["cwd"])

    def output(self) -> Message:
        status, kept = self._status, bytes(self._output)
        if self._is_truncated:
            kept = kept.lstrip(bytes(range(0x80, 0xC0)))  # The cut may have split a character.
        found = {"output": kept.decode(errors="replace"), "truncated": self._is_truncated}
        return found | ({"exitStatus": status} if status else {})

    def wait(self) -> Message:
        self._ended.wait()
        return self._status or {}

    def kill(self) -> None:
        with contextlib.suppress(OSError):
            self._link.shutdown(socket.SHUT_WR)

    def _collect(self, source: int) -> None:
        with open(source, "rb", 0) as stream:
            while chunk := stream.read(1 << 16):
                self._add(chunk)

    def _add(self, chunk: bytes) -> None:
        self._output += chunk
        if (excess := len(self._output) - self._limit) > 0:
            self._is_truncated = True
            del self._output[:excess]

    def _follow(self, reader: threading.Thread, cwd: str) -> None:
        with self._link:
            try:
                code = int(outcome_of(self._link, cwd)["status"])
                status = {"exitCode": code} if code >= 0 else {"signal": signal.Signals(-code).name}
            except Exception as problem:
                self._add(f"{problem}\n".encode(errors="replace"))
                status = {"exitCode": 126}
        reader.join(_DRAIN_SECONDS)  # A process left in the background may keep the pipe open.
        self._status = status
        self.on_exit()
        self._ended.set()


class Terminals:
    def __init__(self, session: Session, helper: Helper) -> None:
        self._session, self._helper = session, helper
        self._terminals: dict[str, tuple[str, EditorTerminal]] = {}  # with their conversations
        self._released: dict[str, str] = {}  # the end of their output, which a tool call may yet show
        self._lock = threading.Lock()

    def perform(self, method: str, params: Message, cwd: str) -> Message:
        if method == "terminal/create":
            with self._lock:
                if len(self._terminals) >= MAX_TERMINALS:
                    raise ProtocolError(jsonrpc.INTERNAL_ERROR, f"{MAX_TERMINALS} terminals are open; release one")
                made = EditorTerminal(self._session, self._helper, params, cwd or self._session.plan.cwd)
                self._terminals[id := f"terminal-{os.urandom(6).hex()}"] = (params["sessionId"], made)
            return {"terminalId": id}
        if method not in ("terminal/output", "terminal/wait_for_exit", "terminal/kill", "terminal/release"):
            raise ProtocolError(jsonrpc.METHOD_NOT_FOUND, f"the method {method[:100]} is not passed to the editor")
        if not (found := self._terminals.get(id := required_text(params, "terminalId"))):
            raise ProtocolError(jsonrpc.INVALID_PARAMS, "there is no such terminal")
        if method in ("terminal/output", "terminal/wait_for_exit"):
            return found[1].output() if method == "terminal/output" else found[1].wait()
        found[1].kill()
        if method == "terminal/release":
            with self._lock:
                self._released = dict([*self._released.items(), (id, _tail(found[1]))][-MAX_TERMINALS:])
                self._terminals.pop(id, None)
        return {}

    def shown(self, conversation: str, call: Message, editor: Editor) -> Message:
        """A tool call, with the output of our terminals in place of their ids."""
        items = objects(call.get("content"))
        ids = [text_at(item, "terminalId") for item in items]
        live = {id: found[1] for id in ids if (found := self._terminals.get(id))}
        if not live and self._released.keys().isdisjoint(ids):
            return call

        def content() -> list[Message]:
            texts = self._released | {id: _tail(terminal) for id, terminal in live.items()}
            return [text_content(texts[id]) if id in texts else item for id, item in zip(ids, items, strict=True)]

        for terminal in live.values():
            terminal.on_exit = lambda: editor.update(
                conversation, sessionUpdate="tool_call_update", toolCallId=call["toolCallId"], content=content()
            )
        return {**call, "content": content()}

    def stop_commands(self, conversation: str) -> None:
        for held_in, terminal in list(self._terminals.values()):
            if held_in == conversation:
                terminal.kill()


def _tail(terminal: EditorTerminal) -> str:
    return str(terminal.output()["output"])[-_MAX_SHOWN_CHARACTERS:]
