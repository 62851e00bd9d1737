"""Our end of shims/acp_helper.py, which carries out an ACP agent's file and terminal requests inside the sandbox."""

import contextlib
import errno
import json
import socket
import sys
from collections.abc import Iterator
from typing import Any

from ...base import folders
from ...session.session import Session
from ...state.command import Command
from ...state.shared_memory import Fact
from .. import jsonrpc
from ..jsonrpc import Message, ProtocolError, text_at

NOT_FOUND = -32002
_MAX_REPLY_BYTES = 64 << 20


class Helper:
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


def not_found(subject: str) -> ProtocolError:
    return ProtocolError(NOT_FOUND, f"Resource not found: {subject}")  # Some agents go by the words, not the code.


def outcome_of(link: socket.socket, subject: str, may_be_missing: bool = False) -> Message:
    with link.makefile("rb") as stream:
        done: Message = json.loads(stream.readline(_MAX_REPLY_BYTES) or '{"error": "the work was cut short"}')
    if done.get("errno") == errno.ENOENT and not may_be_missing:
        raise not_found(subject)
    if "error" in done and done.get("errno") != errno.ENOENT:
        raise ProtocolError(jsonrpc.INTERNAL_ERROR, text_at(done, "refusal") or f"{subject}: {done['error']}")
    return done


def count_in(params: Message, name: str) -> int | None:
    count: int | None = params.get(name)
    if count is not None and (type(count) is not int or count < 0):
        raise ProtocolError(jsonrpc.INVALID_PARAMS, f"`{name}` must be a whole number")
    return count
