"""Calls that act on another process. Their target is in a register, so once it is judged they can be let through."""

import errno
import os

from ...kernel.libc import fail, signed
from ...state.shared_memory import Fact
from ..call import Call

_PRIO_PROCESS, _IOPRIO_WHO_PROCESS = 0, 1


def _tune(call: Call, pid: int, *_: int) -> None:
    if signed(pid) not in (0, call.thread) and not call.worker.processes.is_inside(signed(pid)):
        fail(errno.EPERM if os.path.exists(f"/proc/{signed(pid)}") else errno.ESRCH)
    call.let_through()


prlimit64 = sched_setaffinity = sched_setattr = sched_setparam = sched_setscheduler = _tune


def setpriority(call: Call, which: int, who: int, *_: int) -> None:
    _tune(call, who) if signed(which) == _PRIO_PROCESS else fail(errno.EPERM)


def ioprio_set(call: Call, which: int, who: int, *_: int) -> None:
    _tune(call, who) if signed(which) == _IOPRIO_WHO_PROCESS else fail(errno.EPERM)


def _look_into(call: Call, pid: int, *_: int) -> None:
    call.let_through() if call.may_look_into(signed(pid)) else fail(errno.EPERM)


process_vm_readv = process_vm_writev = _look_into


def ptrace(call: Call, request: int, pid: int, *_: int) -> None:
    _look_into(call, pid)


def clone(call: Call, *_: int) -> None:
    """One that shares descriptors with a new process."""
    call.view.shared.facts.note(Fact.DESCRIPTORS_ARE_SHARED)
    call.let_through()
