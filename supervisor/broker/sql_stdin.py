"""Judging the statements that a database client reads from stdin, where the relay can't see them on the wire.

The client's stdin is swapped for a pipe of ours as it starts. Unlike a shim on PATH, that can't be skipped by naming
the client's full path, and it adds no process.
"""

import array
import contextlib
import fcntl
import os
import select
import signal
import termios
import time
from collections.abc import Callable
from typing import NamedTuple

from ..approval.approvals import Approvals
from ..base.folders import is_within
from ..base.threads import in_thread
from ..classify.commands import Commands
from ..classify.workspace_view import read_exactly
from ..commands.judge import script_reader
from ..commands.model import Finding, ScriptReader
from ..kernel.files import closing, has_event, polling
from ..kernel.pidfd import open_process, send_signal, take_descriptor
from ..policy.model import Asker
from ..policy.path_labels import Zone
from ..state import tell_stderr
from ..state.command import Exec
from ..state.shared_memory import Mark

_CHUNK_BYTES = 1 << 16
_DRAIN_SECONDS = 2.0


def guard_stdin(
    approvals: Approvals, commands: Commands, started: Exec, asker: Asker, replace_stdin: Callable[[int], None]
) -> None:
    reader = script_reader(started.as_watched, asker.cwd, started.environment, commands.world)
    if reader is None or (reader.is_on_the_wire and _is_the_real_client(commands, started, asker)):
        return
    marks = commands.view.shared.marks
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, process := open_process(asker.lineage[0][0]))
        try:
            stack.callback(os.close, source := take_descriptor(process, 0))
        except OSError:
            return  # It has no stdin.
        # A wrapper script may start the real client in its turn, and a terminal must stay a terminal.
        if os.isatty(source) or marks.has(Mark.JUDGED_PIPE, os.fstat(source).st_ino):
            return
        theirs, ours = os.pipe()
        stack.callback(os.close, ours)
        with closing(theirs):
            replace_stdin(theirs)
        marks.set(Mark.JUDGED_PIPE, os.fstat(ours).st_ino)
        in_thread(_StatementPipe(approvals, commands, asker, reader, process, source, ours).run, stack.pop_all())


def _is_the_real_client(commands: Commands, started: Exec, asker: Asker) -> bool:
    """Somebody's script under a client's name may hand its input to anything."""
    path = os.path.realpath(os.path.join(asker.cwd, started.words[0]))
    policy = commands.view.policy
    is_the_systems = policy.paths.labels(path).zone is Zone.SYSTEM and not is_within(path, policy.layout.home)
    return is_the_systems or read_exactly(path, 2) == b"\x7fE"


class _StatementPipe(NamedTuple):
    approvals: Approvals
    commands: Commands
    asker: Asker
    reader: ScriptReader
    process: int
    source: int
    sink: int

    def run(self, descriptors: contextlib.ExitStack) -> None:
        poller = polling({self.source: select.POLLIN, self.sink: 0})  # The sink has an error once the client has gone.
        with descriptors, contextlib.suppress(OSError), open(self.sink, "wb", closefd=False) as sink:
            while self.sink not in dict(poller.poll()):
                chunk = os.read(self.source, _CHUNK_BYTES)
                for statement, findings in self.reader.feed(chunk) if chunk else self.reader.finish():
                    if findings:
                        sink.flush()
                        if not self._may_go_on(findings):
                            return
                    sink.write(statement)
                sink.flush()
                if not chunk:
                    return

    def _may_go_on(self, findings: list[Finding]) -> bool:
        if not (requests := [each for found in findings for each in self.commands.requests(found, self.asker.command)]):
            return True
        request, verdict = self.approvals.settle(
            requests, self.asker, lambda: not has_event(self.process, select.POLLIN)
        )
        if verdict.verdict == "allow":
            self.approvals.let_carry_out(requests, self.asker)
        else:
            self._stop(self.approvals.line_for(request, verdict, self.asker))
        return verdict.verdict == "allow"

    def _stop(self, line: str) -> None:
        """At a plain end of input the client would commit what it has, and report success."""
        tell_stderr.write(line, [pid for pid, _ in self.asker.lineage])
        unread, deadline = array.array("i", [1]), time.monotonic() + _DRAIN_SECONDS
        while unread[0] and time.monotonic() < deadline:
            fcntl.ioctl(self.sink, termios.FIONREAD, unread)
            time.sleep(0.05)
        send_signal(self.process, signal.SIGTERM)
