"""Calls that block: each waits in a thread of its own, so that it holds no worker."""

import contextlib
import errno
import select
import threading
import time
from collections.abc import Callable

from ..kernel import pidfd, procfs
from .call import Call

_ERESTARTSYS = 512
_FIRST_PAUSE_MS, _LONGEST_PAUSE_MS = 1, 50


def keep_trying(
    call: Call,
    attempt: Callable[[], bool],
    wake: tuple[int, int] | None = None,
    timeout: tuple[float, int] | None = None,
    progress: Callable[[], int] = int,
    finish: Callable[[], object] = int,
) -> None:
    """Repeat `attempt`, which never blocks, until it has answered the call and says so.

    `wake` is a descriptor and poll events that make another try worthwhile, and `timeout` is seconds and an errno.
    A call that is cut short returns `progress()`, if that is not zero. However it ends, `finish` is called.
    """
    is_done = True
    try:
        is_done = attempt()
    finally:
        if is_done:
            finish()
    if is_done:
        return
    caller = call.hold(pidfd.open_process(call.pid()))  # If it is killed, its end of a FIFO must go at once.
    held, call.held = call.held, []
    listener, deadline = call.worker.listener, time.monotonic() + timeout[0] if timeout else None

    def wait() -> None:
        poller, pause = select.poll(), _FIRST_PAUSE_MS
        poller.register(caller, select.POLLIN)
        if wake:
            poller.register(*wake)
        try:
            while True:
                poller.poll(pause)
                pause = min(pause * 2, _LONGEST_PAUSE_MS)
                if not listener.is_waiting(call.id) or attempt():
                    return None
                is_late = timeout and deadline and time.monotonic() > deadline
                if error := timeout[1] if timeout and is_late else _interruption(call.thread):
                    return listener.give(call.id, progress()) if progress() else listener.fail(call.id, error)
        except OSError as error:
            with contextlib.suppress(OSError):
                listener.fail(call.id, error.errno or errno.EIO)
        finally:
            call.worker.close_all(held)
            finish()

    threading.Thread(target=wait, daemon=True).start()


def _interruption(thread: int) -> int:
    """Once a call has been received, only a fatal signal ends its wait. So Ctrl-C and alarms are our job."""
    status = procfs.read(f"/proc/{thread}/status")
    own, shared, blocked = (procfs.field(status, name, 16) for name in (b"SigPnd", b"ShdPnd", b"SigBlk"))
    if own & ~blocked or (shared & ~blocked and procfs.field(status, b"Threads") == 1):
        return _ERESTARTSYS  # On its way to the handler, the kernel turns this into a restart or EINTR.
    # With several threads it may be bound for another, and ERESTARTSYS would then reach the program as it is.
    return errno.EINTR if shared & ~blocked and procfs.field(status, b"Tgid") == thread else 0
