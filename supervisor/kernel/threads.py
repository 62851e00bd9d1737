"""Calls about one thread of another process."""

import os

from .libc import syscall

_TGKILL = {"x86_64": 234, "aarch64": 131}.get(os.uname().machine, -1)


def send_signal(pid: int, thread: int, number: int) -> bool:
    return bool(syscall(_TGKILL, pid, thread, number) == 0)


def is_thread_of(pid: int, thread: int) -> bool:
    """It takes a tenth of the time of a look in /proc."""
    return send_signal(pid, thread, 0)
