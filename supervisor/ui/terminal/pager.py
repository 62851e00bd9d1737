"""Pausing a pager further down our pipeline, which would otherwise take the keys meant for a card."""

import contextlib
import os
import signal

import psutil


class PausedPagers:
    def __init__(self) -> None:
        self._processes = _downstream()
        self._send(signal.SIGSTOP)

    def __bool__(self) -> bool:
        return bool(self._processes)

    def resume(self) -> None:
        self._send(signal.SIGWINCH)  # makes it draw its screen again
        self._send(signal.SIGCONT)

    def _send(self, number: int) -> None:
        for process in self._processes:
            with contextlib.suppress(psutil.Error):
                process.send_signal(number)


def _downstream() -> list[psutil.Process]:
    """The processes of this job that our standard output flows to, through any number of pipes."""
    readers: dict[str, list[tuple[psutil.Process, str]]] = {}
    for process in psutil.process_iter():
        with contextlib.suppress(OSError):
            if os.getpgid(process.pid) == os.getpgrp():
                source, sink = (os.readlink(f"/proc/{process.pid}/fd/{fd}") for fd in (0, 1))
                readers.setdefault(source, []).append((process, sink))
    found = []
    pipes = [os.readlink("/proc/self/fd/1")]
    for pipe in pipes:
        if pipe.startswith(("pipe:", "socket:")):
            for process, sink in readers.pop(pipe, ()):
                found.append(process)
                pipes.append(sink)
    return found
