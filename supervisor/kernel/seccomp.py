"""Loading compiled filters."""

import ctypes
import errno
import os
import struct
from typing import NamedTuple

from ..base.errors import StoplineError
from .libc import checked, syscall, syscall_number

_SECCOMP = syscall_number(x86_64=317, aarch64=277)
_SET_MODE_FILTER = 1
_FLAG_NEW_LISTENER, _FLAG_WAIT_KILLABLE_RECV, _FLAG_RESTART_BEFORE_RECV = 8, 32, 64


class Filter(NamedTuple):
    allow_list: bytes
    exceptions: bytes
    trapped: dict[int, str]  # by this architecture's numbers


def machine_name() -> str:
    machine = os.uname().machine
    if _SECCOMP < 0 or struct.calcsize("P") != 8:
        raise StoplineError(f"Stopline needs 64-bit Python on x86-64 or arm64, and this machine is {machine}")
    return machine


def can_restart_calls() -> bool:
    """Since Linux 7.4, a signal never fails a trapped call that no worker has received yet."""
    syscall(_SECCOMP, _SET_MODE_FILTER, _FLAG_NEW_LISTENER | _FLAG_RESTART_BEFORE_RECV, None)
    return ctypes.get_errno() == errno.EFAULT  # The flags are checked before the program is read.


def install(filters: Filter) -> int:
    """Returns the listener, if the filter traps anything."""
    # Without WAIT_KILLABLE_RECV a signal could abort a call that the broker has already performed.
    flags = _FLAG_NEW_LISTENER | _FLAG_WAIT_KILLABLE_RECV | _FLAG_RESTART_BEFORE_RECV * can_restart_calls()
    listener = _load(filters.allow_list, flags if filters.trapped else 0)
    _load(filters.exceptions, 0)
    return listener


def _load(program: bytes, flags: int) -> int:
    instructions = ctypes.create_string_buffer(program, len(program))
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    return checked(syscall(_SECCOMP, _SET_MODE_FILTER, flags, header))
