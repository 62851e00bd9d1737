"""An ACP agent's file and terminal requests, carried out inside the sandbox by shims/acp_helper.py."""

import contextlib
import errno
import json
import os
import shlex
import signal
import socket
import stat
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

from ...base import folders
from ...base.threads import in_thread
from ...kernel.files import closing
from ...policy.engine_commands import shell_line
from ...policy.model import WITH_PLACEHOLDERS, Asker, Kind
from ...policy.path_labels import Zone
from ...session.session import Session
from ...state.command import Command
from ...state.shared_memory import Fact
from ...undo.kept_files import CannotKeep
from ...undo.recorder import Recorder
from .. import jsonrpc
from ..jsonrpc import Message, Peer, ProtocolError, member, objects, required_text, text_at

NOT_FOUND = -32002
MAX_OUTPUT_BYTES = 4 << 20
_MAX_REPLY_BYTES = 64 << 20
_READ_SECONDS = 10.0
_DRAIN_SECONDS = 0.5


class Helper:
    """Our end of the helper's socket."""

    def __init__(self, agent_stdin: int) -> None:
        self._ours, self.stdin = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        socket.send_fds(self._ours, [b"."], [agent_stdin])

    def wrap(self, command: Command) -> Command:
        start = [sys.executable, "-IS", folders.shipped("shims", "acp_helper.py")]
        return command._replace(program=sys.executable, arguments=[*start, command.program, *command.arguments])

    def introduce(self, session: Session) -> None:
        """Whatever the helper starts is the model's command, and never the engine's own housekeeping."""
        self.stdin.close()
        with contextlib.suppress(OSError, ValueError, IndexError):  # The launch failed, and the session says why.
            identity = session.services.processes.lineage(int(self._ours.recv(20)))[0].identity
            session.view.shared.facts.note(Fact.RUNS_TERMINALS, identity)

    def start(self, job: Message, *descriptors: int) -> socket.socket:
        link, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._ours, [b"."], [theirs.fileno(), *descriptors])
        link.sendall(json.dumps(job).encode() + b"\n")
        return link

    @contextlib.contextmanager
    def do(self, **job: Any) -> Iterator[Message]:
        with self.start(job) as link:
            yield outcome_of(link, job["path"], may_be_missing=job["do"] == "read")


def _not_found(subject: str) -> ProtocolError:
    return ProtocolError(NOT_FOUND, f"Resource not found: {subject}")  # Some agents go by the words, not the code.


def outcome_of(link: socket.socket, subject: str, may_be_missing: bool = False) -> Message:
    with link.makefile("rb") as stream:
        done: Message = json.loads(stream.readline(_MAX_REPLY_BYTES) or '{"error": "the work was cut short"}')
    if done.get("errno") == errno.ENOENT and not may_be_missing:
        raise _not_found(subject)
    if "error" in done and done.get("errno") != errno.ENOENT:
        raise ProtocolError(jsonrpc.INTERNAL_ERROR, text_at(done, "refusal") or f"{subject}: {done['error']}")
    return done


class Files:
    """The sandbox opens each file first. An ordinary one then goes to the editor, which may hold unsaved changes."""

    def __init__(self, session: Session, helper: Helper, editor: Peer) -> None:
        self._session, self._helper, self._editor = session, helper, editor
        self._recorder = Recorder(session.info.folder, session.view.shared.write_times)

    def read(self, params: Message, has_editor: bool) -> Message:
        path, first, limit = _path_in(params), _count_in(params, "line"), _count_in(params, "limit")
        with self._helper.do(do="read", path=path) as done, self._held("read", path, done, has_editor) as real:
            response = real and self._editor.call("fs/read_text_file", {**params, "path": real}, _READ_SECONDS)
        if isinstance(content := member(response, "result", "content"), str):
            return {"content": content}
        if "error" in done:
            raise _not_found(path)
        lines = [f"{line}\n" for line in text_at(done, "content").split("\n")]
        lines[-1] = lines[-1][:-1]
        return {"content": "".join(lines[max((first or 1) - 1, 0) :][:limit])}

    def write(self, params: Message, has_editor: bool) -> Message:
        path, content = _path_in(params), required_text(params, "content")
        is_new = not os.path.lexists(path)
        real, response = "", None
        if has_editor and self._is_ordinary(path, os.path.realpath(path)):
            with self._helper.do(do="write", path=path) as done, self._held("write", path, done, has_editor) as real:
                response = self._editor.call("fs/write_text_file", {**params, "path": real}) if real else None
        if not response:
            with self._helper.do(do="write", path=path, content=content):
                return {}
        if "error" in response:
            if is_new and not os.path.getsize(real):
                with contextlib.suppress(ProtocolError), self._helper.do(do="remove", path=real):
                    pass
            raise ProtocolError(jsonrpc.INTERNAL_ERROR, f"the editor said: {text_at(response, 'error', 'message')}")
        return {}

    @contextlib.contextmanager
    def _held(self, action: str, path: str, done: Message, has_editor: bool) -> Iterator[str]:
        """The real path, if the editor may be given it. Meanwhile nothing in the sandbox can change a name."""
        session = self._session
        if not has_editor:
            yield ""
            return
        # The helper could lie, so the verdict is found again here. Its pid only brings the grants of `once`.
        asker = Asker(
            lineage=tuple(process.identity for process in session.services.processes.lineage(int(done["pid"])))
        )
        with session.view.shared.names.held_alone():
            real = os.path.realpath(path)
            is_allowed = (
                (action == "read" or os.path.isfile(real))  # A file that is not saved yet may be in a buffer.
                and self._is_ordinary(path, real)
                and session.view.peek(session.services.classifier.file(action, real, as_if_there=True), asker).verdict
                == "allow"
            )
            yield real if is_allowed and (action == "read" or self._is_kept(real)) else ""

    def _is_ordinary(self, path: str, real: str) -> bool:
        """Not a file whose guard looks at its contents, or that may be another file under a second name."""
        both = [self._session.view.policy.paths.labels(name) for name in (os.path.normpath(path), real)]
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            if not stat.S_ISREG((status := os.lstat(real)).st_mode) or status.st_nlink > 1:
                return False
        is_guarded = any(labels.key or labels.protected or labels.own or labels.history for labels in both)
        read = self._session.services.classifier.file("read", real)
        is_guarded = is_guarded or read.kind is Kind.KEY or WITH_PLACEHOLDERS in read.traits
        return not is_guarded and both[1].zone in (Zone.WORKSPACE, Zone.OUTSIDE)

    def _is_kept(self, real: str) -> bool:
        world = self._session.services.classifier.world
        if world.zone(real) == "rebuildable":
            return True
        try:
            with closing(os.open(os.path.dirname(real), os.O_PATH)) as folder:
                self._recorder.before_change(folder, os.path.basename(real), real, os.lstat(real), world.made(real))
        except CannotKeep:
            return False
        return True


class EditorTerminal:
    def __init__(self, session: Session, helper: Helper, params: Message, cwd: str) -> None:
        command, arguments = required_text(params, "command"), params.get("args") or []
        if not isinstance(arguments, list) or not all(isinstance(word, str) for word in arguments):
            raise ProtocolError(jsonrpc.INVALID_PARAMS, "`args` must be a list of strings")
        # Editors give a command to a shell, and agents count on that. It also makes this the model's own command.
        words = [command, *arguments]
        if shell_line(words) is None:
            is_line = not arguments and not os.path.isfile(command)
            words = [
                "/bin/bash" if os.path.exists("/bin/bash") else "/bin/sh",
                "-c",
                command if is_line else shlex.join(words),
            ]
        variables = {required_text(each, "name"): required_text(each, "value") for each in objects(params.get("env"))}
        hidden = [name for name in session.plan.engine.secret_variables if name not in variables]
        limit = _count_in(params, "outputByteLimit")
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


def _path_in(params: Message) -> str:
    if not (path := required_text(params, "path")).startswith("/") or "\0" in path:
        raise ProtocolError(jsonrpc.INVALID_PARAMS, "`path` must be an absolute path")
    return path


def _count_in(params: Message, name: str) -> int | None:
    count: int | None = params.get(name)
    if count is not None and (type(count) is not int or count < 0):
        raise ProtocolError(jsonrpc.INVALID_PARAMS, f"`{name}` must be a whole number")
    return count
