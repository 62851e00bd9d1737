"""rt_sigaction and rt_sigreturn, trapped only where the kernel lacks SECCOMP_FILTER_FLAG_RESTART_BEFORE_RECV.

There, a signal that lands before a worker has received a call fails it with EINTR, unless the handler has SA_RESTART.
So handlers are given that flag, and a mark in their mask. When a marked handler returns to a call that had really
blocked, that call gets the EINTR that the program asked for. No guard rests on any of this.
"""

import errno
import os
import signal
import socket
import stat
import struct
from collections.abc import Callable

from ...kernel import memory, procfs, signal_frame
from ...kernel.libc import signed
from ...kernel.signal_frame import ACTION, SA_RESTART, SIG_IGN
from ...state.shared_memory import Mark
from ..call import Call

# C libraries keep signals 32 and 33 out of programs' masks, and other runtimes block both or neither.
_MARK, _RESERVED = 1 << 31, 3 << 31
_SIGSET_BYTES = 8
_F_SETLKW, _F_OFD_SETLKW, _LOCK_NB = 7, 38, 4
_FUTEX_COMMAND, _FUTEX_WAITS = 0x7F, (0, 9)
_SYSCALL = b"\x0f\x05"
_RT_SIGACTION, _RT_SIGRETURN = 13, 15
_OUR_OWN_CALLS = {struct.pack("I", number) + _SYSCALL: number for number in (_RT_SIGACTION, _RT_SIGRETURN)}


def rt_sigaction(call: Call, number: int, new: int, old: int, size: int, *_: int) -> int | None:
    try:
        if size == _SIGSET_BYTES and new:
            _make_restarting(call, number & 0xFF, new)
        elif size == _SIGSET_BYTES and old and (asked := _as_asked(call, number & 0xFF)):
            memory.write(call.thread, old, asked)
            return 0
    except OSError:
        pass  # The kernel gives the errors.
    call.let_through()
    return None


def _make_restarting(call: Call, number: int, address: int) -> None:
    handler, flags, restorer, mask = ACTION.unpack(memory.read(call.thread, address, ACTION.size))
    if handler <= SIG_IGN:
        return None  # What is remembered counts only while the signal is caught.
    if mask & _RESERVED == _MARK:  # It is putting back what the kernel told it.
        flags, mask = flags & ~SA_RESTART, mask & ~_MARK
    actions, pid = call.view.shared.signal_actions, call.pid()
    if flags & SA_RESTART:
        return actions.forget(pid, number)
    actions.remember(pid, number, lambda: procfs.stat(pid).start, ACTION.pack(handler, flags, restorer, mask))
    given = ACTION.pack(handler, flags | SA_RESTART, restorer, mask & ~_RESERVED | _MARK)
    return memory.write(call.thread, address, given)


def _as_asked(call: Call, number: int) -> bytes | None:
    """The action as the program gave it, if we changed it and neither an exec nor SA_RESETHAND has ended it."""
    pid = call.pid()
    packed = call.view.shared.signal_actions.recall(pid, number, lambda: procfs.stat(pid).start)
    if not packed or not call.worker.callers.field(call.thread, b"SigCgt", 16) >> (number - 1) & 1:
        return None
    *fields, mask = ACTION.unpack(packed)
    return ACTION.pack(*fields, mask & ~(1 << signal.SIGKILL - 1 | 1 << signal.SIGSTOP - 1))


def rt_sigreturn(call: Call, *_: int) -> None:
    try:
        frame = signal_frame.of(call.thread, call.worker.callers.read)
        if frame.rax == -errno.EINTR:
            # Any signal can interrupt these two while they are trapped, and no program expects that.
            if number := _OUR_OWN_CALLS.get(call.read(frame.rip - 6, 6)):
                frame.resume(number, -len(_SYSCALL))
        elif _had_blocked(call, frame) and call.worker.callers.field(call.thread, b"SigBlk", 16) & _RESERVED == _MARK:
            frame.resume(-errno.EINTR, len(_SYSCALL))
    except OSError:
        pass  # An error from this call would crash the program.
    call.let_through()


def _had_blocked(call: Call, frame: signal_frame.Frame) -> bool:
    """Whether the thread is about to repeat a call that a signal interrupts in a bare program too."""
    marks = call.view.shared.marks
    if marks.has(Mark.INTERRUPTED, call.thread, (frame.rax, *frame.arguments[:3])):
        marks.set(Mark.INTERRUPTED, call.thread, None)
        return True
    can_block = _CAN_BLOCK.get(frame.rax)
    return bool(can_block and call.read(frame.rip, len(_SYSCALL)) == _SYSCALL and can_block(call, frame.arguments))


def _is_slow(call: Call, number: int, flags: int = 0) -> bool:
    descriptor = call.descriptor(number)
    is_file = stat.S_ISREG(os.fstat(descriptor).st_mode)
    return not is_file and os.get_blocking(descriptor) and not flags & socket.MSG_DONTWAIT


# By x86-64's numbers: the calls that SA_RESTART affects and that block in the kernel, as signal(7) lists them.
_CAN_BLOCK: dict[int, Callable[[Call, tuple[int, ...]], bool]] = {
    # read, write, readv, writev, sendfile, accept, accept4
    **dict.fromkeys((0, 1, 19, 20, 40, 43, 288), lambda call, given: _is_slow(call, given[0])),
    44: lambda call, given: not given[4] and _is_slow(call, given[0], given[3]),  # sendto, unless it is trapped
    45: lambda call, given: _is_slow(call, given[0], given[3]),  # recvfrom
    **dict.fromkeys((46, 47), lambda call, given: _is_slow(call, given[0], given[2])),  # sendmsg, recvmsg
    299: lambda call, given: _is_slow(call, given[0], given[3]),  # recvmmsg
    275: lambda call, given: _is_slow(call, given[0]) or _is_slow(call, given[2]),  # splice
    61: lambda _, given: not given[2] & os.WNOHANG,  # wait4
    247: lambda _, given: not given[3] & os.WNOHANG,  # waitid
    72: lambda _, given: signed(given[1]) in (_F_SETLKW, _F_OFD_SETLKW),  # fcntl
    73: lambda _, given: not given[1] & _LOCK_NB,  # flock
    202: lambda _, given: given[1] & _FUTEX_COMMAND in _FUTEX_WAITS,  # futex
}
