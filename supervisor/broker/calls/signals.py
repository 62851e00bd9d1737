"""Signals. One for the session's own process is let through; one for an outsider is asked about, and sent by us."""

import contextlib
import errno
import fcntl as _fcntl
import os
import signal
import struct
from collections.abc import Iterable, Sequence

from ...classify.signals import outside_request
from ...kernel import procfs
from ...kernel.files import closing
from ...kernel.libc import fail, signed
from ...kernel.pidfd import open_process, send_signal
from ...kernel.procfs import Stat
from .. import engine_signals
from ..call import Call
from ..resolve import name_of

_F_OWNER_PGRP = 2
_PIDFD_SIGNAL_THREAD, _PIDFD_SIGNAL_THREAD_GROUP, _PIDFD_SIGNAL_PROCESS_GROUP = 1, 2, 4


def kill(call: Call, pid: int, number: int, *_: int) -> int | None:
    pid = signed(pid)
    if pid > 0:
        return _to_process(call, pid, number)
    if pid == -1:
        spared, is_supervisor = (1, call.pid()), call.is_supervisor
        targets = [each for each in procfs.everyone() if each.pid not in spared and not is_supervisor(each.pid)]
        return _to_outsiders(call, "every process of yours", targets, number)
    group = -pid or procfs.stat(call.thread).group
    with contextlib.suppress(PermissionError):
        os.killpg(group, 0)  # Engines signal each command's group after it has gone, and that needs no search.
    if not _is_own_group(call, group):
        return _to_group(call, group, number)
    _spare_the_engine(call, engine_signals.engines_in_group(call, group), number)
    return _let_through(call)


def _spare_the_engine(call: Call, targets: Iterable[int], number: int) -> None:
    call.require(*engine_signals.requests_for(call, targets, signed(number)))


def _to_group(call: Call, group: int, number: int) -> int:
    members = [each for each in procfs.everyone() if each.group == group]
    return _to_outsiders(call, f"process group {group}", members, number)


def tkill(call: Call, thread: int, number: int, *_: int) -> int | None:
    return _to_process(call, signed(thread), number)


def tgkill(call: Call, pid: int, thread: int, number: int, *_: int) -> int | None:
    if signed(pid) != call.pid() and not os.path.exists(f"/proc/{signed(pid)}/task/{signed(thread)}"):
        fail(errno.ESRCH if min(signed(pid), signed(thread)) > 0 else errno.EINVAL)
    return _to_process(call, signed(pid), number)


rt_sigqueueinfo = tkill
rt_tgsigqueueinfo = tgkill


def pidfd_send_signal(call: Call, descriptor: int, number: int, information: int, flags: int, *_: int) -> int:
    flags, held = signed(flags), call.descriptor(descriptor)
    if flags not in (0, _PIDFD_SIGNAL_THREAD, _PIDFD_SIGNAL_THREAD_GROUP, _PIDFD_SIGNAL_PROCESS_GROUP):
        fail(errno.EINVAL)
    pid = _pid_behind(held)
    if flags == _PIDFD_SIGNAL_PROCESS_GROUP:
        if not _is_own_group(call, pid):
            return _to_group(call, pid, number)
        _spare_the_engine(call, engine_signals.engines_in_group(call, pid), number)
    elif not call.worker.processes.is_inside(pid):
        return _to_outsiders(call, "", [_stat(pid)], number)
    else:
        _spare_the_engine(call, [pid], number)
    send_signal(held, signed(number), flags)
    return 0


def _pid_behind(held: int) -> int:
    """An open /proc/PID serves as a pidfd too."""
    name = name_of(held)
    try:
        if name.startswith("/proc/"):
            return int(name.removeprefix("/proc/"))
        return procfs.field(procfs.read(f"/proc/self/fdinfo/{held}"), b"Pid")
    except ValueError:
        fail(errno.EBADF)


def fcntl(call: Call, descriptor: int, command: int, argument: int, *_: int) -> int:
    """F_SETOWN and F_SETOWN_EX, which choose who gets SIGIO."""
    if signed(command) == _fcntl.F_SETOWN:
        given: int | bytes = signed(argument)
        is_group, owner = signed(argument) < 0, abs(signed(argument))
    else:
        given = call.read(argument, 8)
        kind, owner = struct.unpack("ii", given)
        is_group = kind == _F_OWNER_PGRP
    if owner and not (_is_own_group(call, owner) if is_group else call.worker.processes.is_inside(owner)):
        fail(errno.EPERM)
    _fcntl.fcntl(call.descriptor(descriptor), signed(command), given)
    return 0


def _let_through(call: Call) -> int | None:
    call.let_through()
    return None


def _stat(pid: int) -> Stat:
    try:
        return procfs.stat(procfs.thread_group(pid))
    except OSError:
        fail(errno.ESRCH)


def _is_own_group(call: Call, group: int) -> bool:
    """The session has process sessions of its own, and no group spans two of those. Only the guardian's is mixed."""
    processes = call.worker.processes
    if group == processes.guardian:
        return False
    return processes.is_inside(group) or any(each.group == group for each in procfs.descendants(processes.guardian))


def _may_signal(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True


def _to_process(call: Call, pid: int, number: int) -> int | None:
    if pid <= 0:
        fail(errno.EINVAL)
    if pid == call.pid():
        return _let_through(call)
    if call.worker.processes.is_inside(pid):
        _spare_the_engine(call, [pid], number)
        return _let_through(call)
    return _to_outsiders(call, "", [_stat(pid)], number)


def _to_outsiders(call: Call, what: str, targets: Sequence[Stat], number: int) -> int:
    number = signed(number)
    if not 0 <= number < signal.NSIG:
        fail(errno.EINVAL)
    reachable = [target for target in targets if _may_signal(target.pid)]
    if not reachable:
        fail(errno.EPERM if targets else errno.ESRCH)
    if not number:
        return 0  # It only asks whether the process is there, which /proc tells anyone.
    outsiders = [target for target in reachable if not call.worker.processes.is_inside(target.pid)]
    asked = [outside_request(call, what, outsiders, number)] if outsiders else []
    call.require(*asked, *engine_signals.requests_for(call, (target.pid for target in reachable), number))
    for target in reachable:
        with contextlib.suppress(OSError), closing(open_process(target.pid)) as process:
            if procfs.stat(target.pid).start == target.start:
                send_signal(process, number)
    return 0
