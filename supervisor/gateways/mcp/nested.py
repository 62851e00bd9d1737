"""`stopline mcp` inside a session. Sandboxes can't nest, so that session confines the server and judges the calls.

The question is an exec under a watched name, with the call on stdin. Only the supervisor writes to its stdout.
"""

import contextlib
import json
import os
import select
import shutil
import signal
from collections.abc import Callable
from typing import TYPE_CHECKING

from ...approval.card import Surface
from ...classify.commands import TOOL_QUESTION
from ...classify.tool_calls import call_requests
from ...kernel import files
from ...kernel.peek_stdin import peek_stdin
from ...policy.model import Request
from ..jsonrpc import MAX_FRAME_BYTES
from .gate import Ruling, ToolUse

if TYPE_CHECKING:
    from ...classify.commands import Commands

_HEARD = b"heard"
_CHECK_SECONDS = 0.2


class OuterJudge:
    def __init__(self, server: str) -> None:
        self._server = server

    def add_surface(self, place: Surface) -> None:
        """Nothing inside a session may answer its cards."""

    def rule(self, use: ToolUse, is_waiting: Callable[[], bool], before_asking: Callable[[], None]) -> Ruling:
        def is_still_waiting() -> bool:
            before_asking()
            return is_waiting()

        return Ruling(_refusal_of([*use, self._server], is_still_waiting))


def is_inside_a_session() -> bool:
    """Not by the environment, which MCP clients clear."""
    with open("/proc/self/status") as status:
        return "Seccomp:\t2\n" in status and not _refusal_of([], lambda: True)


def requests_of_question(commands: "Commands", caller: int, cwd: str) -> list[Request]:
    """The supervisor's end."""
    call = json.loads(peek_stdin(caller, 4 * MAX_FRAME_BYTES)[0])
    requests = call_requests(commands, cwd, *call) if call else []
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, process := os.pidfd_open(caller))
        stack.callback(os.close, stdout := files.take_descriptor(process, 1))
        os.pwrite(stdout, _HEARD, 0)
    return requests


def _refusal_of(call: list[object], is_waiting: Callable[[], bool]) -> str:
    program = shutil.which("true", path=os.defpath) or shutil.which("true") or "/bin/true"
    with contextlib.ExitStack() as stack:
        streams = [files.memory_file(content) for content in (json.dumps(call).encode(), b"", b"")]
        for stream in streams:
            stack.callback(os.close, stream)
        # Not subprocess, whose vfork would stop every thread for as long as a card is open.
        if not (child := os.fork()):
            try:
                for number, stream in enumerate(streams):
                    os.dup2(stream, number)
                os.closerange(3, 1 << 20)
                os.execv(program, [TOOL_QUESTION])
            finally:
                os._exit(126)
        stack.callback(os.close, process := os.pidfd_open(child))
        while not select.select([process], [], [], _CHECK_SECONDS)[0]:
            if not is_waiting():
                signal.pidfd_send_signal(process, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if 0 <= code != 126 and os.pread(streams[1], 100, 0) == _HEARD:  # BusyBox's `true` fails under another name.
            return ""
        said = os.pread(streams[2], 1 << 16, 0).decode(errors="replace").strip()
        return said or "stopline: refused, because the session around this server did not allow it"
