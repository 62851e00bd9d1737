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

from ...approval.card import Surface
from ...classify.classifier import HEARD, TOOL_QUESTION
from ...kernel import files, pidfd
from .gate import Ruling, ToolUse

_CHECK_SECONDS = 0.2


class OuterJudge:
    def __init__(self, server: str) -> None:
        self._server = server

    def add_surface(self, surface: Surface) -> None:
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
                files.close_range(3)
                os.execv(program, [TOOL_QUESTION])
            finally:
                os._exit(126)
        stack.callback(os.close, process := pidfd.open_process(child))
        while not select.select([process], [], [], _CHECK_SECONDS)[0]:
            if not is_waiting():
                pidfd.send_signal(process, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if 0 <= code != 126 and os.pread(streams[1], 100, 0) == HEARD:  # BusyBox's `true` fails under another name.
            return ""
        said = os.pread(streams[2], 1 << 16, 0).decode(errors="replace").strip()
        return said or "stopline: refused, because the session around this server did not allow it"
