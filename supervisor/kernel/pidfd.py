"""Descriptors that stand for a process. Pythons that were built for an old C library lack these calls."""

import contextlib
import os
from collections.abc import Iterator

from .files import closing
from .libc import checked, syscall

_PIDFD_SEND_SIGNAL, _PIDFD_OPEN, _PIDFD_GETFD = 424, 434, 438
PIDFD_THREAD = os.O_EXCL  # since Linux 6.9


def open_process(pid: int, flags: int = 0) -> int:
    return checked(syscall(_PIDFD_OPEN, pid, flags))


def send_signal(process: int, number: int, flags: int = 0) -> None:
    checked(syscall(_PIDFD_SEND_SIGNAL, process, int(number), None, flags))


def take_descriptor(process: int, number: int) -> int:
    return checked(syscall(_PIDFD_GETFD, process, number, 0))


@contextlib.contextmanager
def borrowed_descriptor(pid: int, number: int) -> Iterator[int]:
    """Our own copy of one of a process's descriptors, until the block ends."""
    with closing(open_process(pid)) as process, closing(take_descriptor(process, number)) as descriptor:
        yield descriptor
