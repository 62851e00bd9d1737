"""The C library, for the calls that Python's own modules lack."""

import ctypes
import os
from typing import NoReturn

libc = ctypes.CDLL(None, use_errno=True)
# A call that is newer than glibc 2.17 is made by number, since the C library or the Python in use may lack it.
syscall = libc.syscall

AT_FDCWD = -100
PAGE_SIZE = os.sysconf("SC_PAGE_SIZE")


def syscall_number(x86_64: int, aarch64: int) -> int:
    """For a call from before Linux 5.1, when each architecture had numbers of its own."""
    return {"x86_64": x86_64, "aarch64": aarch64}.get(os.uname().machine, -1)


def fail(number: int) -> NoReturn:
    raise OSError(number, os.strerror(number))


def checked(result: int) -> int:
    if result < 0:
        fail(ctypes.get_errno())
    return result


def prctl(option: int, argument: int) -> int:
    return checked(libc.prctl(option, *map(ctypes.c_ulong, (argument, 0, 0, 0))))


def signed(register: int) -> int:
    """A register as the kernel reads an `int` from it: the upper half is ignored."""
    return ((register & 0xFFFFFFFF) ^ 0x80000000) - 0x80000000
