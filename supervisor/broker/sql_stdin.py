"""Judging the statements that a database client reads from stdin.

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
import threading
import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ..commands.judge import script_reader
from ..commands.model import ScriptReader
from ..kernel import files
from ..policy.model import Asker
from ..state import tell_stderr
from .questions import Question

if TYPE_CHECKING:
    from .control_handler import ControlHandler

_CHUNK_BYTES = 1 << 16
_DRAIN_SECONDS = 2.0
_own_pipes: set[int] = set()


def guard_stdin(
    handler: "ControlHandler", question: Question, asker: Asker, words: Sequence[str], environment: Mapping[str, str]
) -> None:
    reader = script_reader(words, asker.cwd, environment, handler.world)
    if reader is None:
        return
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, process := os.pidfd_open(asker.lineage[0][0]))
        try:
            stack.callback(os.close, source := files.take_descriptor(process, 0))
        except OSError:
            return  # It has no stdin.
        # A wrapper script may start the real client in its turn, and a terminal must stay a terminal.
        if os.isatty(source) or os.fstat(source).st_ino in _own_pipes:
            return
        theirs, ours = os.pipe()
        stack.callback(os.close, ours)
        try:
            handler.listener.replace_descriptor(question.call, theirs, 0)
        finally:
            os.close(theirs)
        _own_pipes.add(inode := os.fstat(ours).st_ino)
        stack.callback(_own_pipes.discard, inode)
        relay = _Relay(handler, asker, reader, process, source, ours)
        threading.Thread(target=relay.run, args=(stack.pop_all(),), daemon=True).start()


class _Relay:
    def __init__(
        self, handler: "ControlHandler", asker: Asker, reader: ScriptReader, process: int, source: int, sink: int
    ) -> None:
        self._handler, self._asker, self._reader = handler, asker, reader
        self._process, self._source, self._sink = process, source, sink

    def run(self, descriptors: contextlib.ExitStack) -> None:
        poller = select.poll()
        poller.register(self._source, select.POLLIN)
        poller.register(self._sink, 0)  # It reports an error once the client has gone.
        with descriptors, contextlib.suppress(OSError), open(self._sink, "wb", closefd=False) as sink:
            while self._sink not in dict(poller.poll()):
                chunk = os.read(self._source, _CHUNK_BYTES)
                for statement, findings in self._reader.feed(chunk) if chunk else self._reader.finish():
                    requests = [
                        each
                        for found in findings
                        for each in self._handler.commands.requests(found, self._asker.command)
                    ]
                    if requests:
                        sink.flush()
                        request, verdict = self._handler.approvals.settle(requests, self._asker, self._is_running)
                        if verdict.verdict != "allow":
                            return self._stop(self._handler.line_for(request, verdict, self._asker))
                    sink.write(statement)
                sink.flush()
                if not chunk:
                    break
        return None

    def _is_running(self) -> bool:
        poller = select.poll()
        poller.register(self._process, select.POLLIN)
        return not poller.poll(0)

    def _stop(self, line: str) -> None:
        """At a plain end of input the client would commit what it has, and report success."""
        tell_stderr.write(line, [pid for pid, _ in self._asker.lineage])
        unread, deadline = array.array("i", [1]), time.monotonic() + _DRAIN_SECONDS
        while unread[0] and time.monotonic() < deadline:
            fcntl.ioctl(self._sink, termios.FIONREAD, unread)
            time.sleep(0.05)
        signal.pidfd_send_signal(self._process, signal.SIGTERM)
