"""Looking at what a program that is about to start will read, without taking it away."""

import contextlib
import fcntl
import os
import select
import stat

from .files import has_event
from .libc import libc
from .pidfd import borrowed_descriptor

MAX_BYTES = 1 << 20
_WAIT_SECONDS = 2


def peek_stdin(pid: int, limit: int = MAX_BYTES) -> tuple[str, bool]:
    """The text, and whether that is all of it."""
    with contextlib.ExitStack() as stack, contextlib.suppress(OSError):
        source = stack.enter_context(borrowed_descriptor(pid, 0))
        status = os.fstat(source)
        if stat.S_ISREG(status.st_mode):
            content = os.pread(source, limit, os.lseek(source, 0, os.SEEK_CUR))
            return os.fsdecode(content), len(content) < limit
        if not stat.S_ISFIFO(status.st_mode):
            return "", os.path.samestat(status, os.stat(os.devnull))
        has_ended = has_event(source, select.POLLHUP, _WAIT_SECONDS)  # The last writer has gone.
        for end in (copy := os.pipe()):
            stack.callback(os.close, end)
        capacity = fcntl.fcntl(copy[1], fcntl.F_SETPIPE_SZ, fcntl.fcntl(source, fcntl.F_GETPIPE_SZ))
        length = libc.tee(source, copy[1], capacity, os.SPLICE_F_NONBLOCK)
        return os.fsdecode(os.read(copy[0], length) if length > 0 else b""), has_ended and length >= 0
    return "", False
