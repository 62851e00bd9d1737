"""Putting a line of Stopline's on a program's stderr, where the model will read it."""

import contextlib
import os
import select

from ..broker.call import Call
from ..kernel import files

_NULL = os.makedev(1, 3)


def tell(call: Call, line: str) -> None:
    """A program may swallow its child's errors, so the command that the engine issued gets the line as well."""
    with contextlib.suppress(OSError):
        processes = call.worker.processes
        chain = processes.lineage(call.pid())
        told = write(line, [process.pid for process in chain])
        if chain:
            write(line, [processes.command_of(chain).pid], unless=told)


def write(line: str, pids: list[int], unless: os.stat_result | None = None) -> os.stat_result | None:
    """To the first of these processes that does not throw its errors away. It never blocks."""
    for pid in pids:
        with contextlib.ExitStack() as stack, contextlib.suppress(OSError):
            stack.callback(os.close, process := os.pidfd_open(pid))
            stack.callback(os.close, descriptor := files.take_descriptor(process, 2))
            status, poller = os.fstat(descriptor), select.poll()
            poller.register(descriptor, select.POLLOUT)
            if status.st_rdev != _NULL and not (unless and os.path.samestat(status, unless)) and poller.poll(0):
                os.write(descriptor, line.encode()[: select.PIPE_BUF - 1] + b"\n")
                return status
    return None
