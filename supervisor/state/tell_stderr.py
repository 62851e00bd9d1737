"""Putting a line of Stopline's on a program's stderr, where the model will read it."""

import contextlib
import os
import select

from ..kernel import procfs
from ..kernel.files import polling
from ..kernel.pidfd import borrowed_descriptor
from ..policy.model import Asker
from .processes import Processes

_NULL = os.makedev(1, 3)


def tell(processes: Processes, thread: int, line: str) -> None:
    """A program may swallow its child's errors, so the command that the engine issued gets the line as well."""
    with contextlib.suppress(OSError):
        chain = processes.lineage(procfs.thread_group(thread))
        told = write(line, [process.pid for process in chain])
        if chain:
            write(line, [processes.command_of(chain).pid], unless=told)


def tell_command(processes: Processes, terminal: str, asker: Asker, line: str) -> None:
    """Only the command that the engine issued, and not if it writes to `terminal`, where the person sees the card."""
    with contextlib.suppress(OSError):
        if not asker.is_known_engine and asker.lineage and (chain := processes.lineage(asker.lineage[0][0])):
            write(line, [processes.command_of(chain).pid], unless=os.stat(terminal) if terminal else None)


def write(line: str, pids: list[int], unless: os.stat_result | None = None) -> os.stat_result | None:
    """To the first of these processes that does not throw its errors away. It never blocks."""
    for pid in pids:
        with contextlib.suppress(OSError), borrowed_descriptor(pid, 2) as descriptor:
            status = os.fstat(descriptor)
            if not (unless and os.path.samestat(status, unless)) and write_to(descriptor, line):
                return status
    return None


def write_to(descriptor: int, line: str) -> bool:
    poller = polling({descriptor: select.POLLOUT})
    if os.fstat(descriptor).st_rdev == _NULL or poller.poll(0) != [(descriptor, select.POLLOUT)]:
        return False
    return bool(os.write(descriptor, line.encode()[: select.PIPE_BUF - 1] + b"\n"))
