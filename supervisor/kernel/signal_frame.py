"""A signal's action, and the registers that x86-64 saves on the stack while its handler runs."""

import os
import struct
import time
from collections.abc import Callable
from typing import NamedTuple

from . import memory

SA_RESTART = 0x10000000
SIG_IGN = 1

ACTION = struct.Struct("4Q")  # the kernel's struct sigaction: handler, flags, restorer and mask
_REGISTERS_AT = 40  # in a ucontext
_REGISTERS = struct.Struct("3Q40x2Q16xQq16xQ")  # r8, r9, r10, rdi, rsi, rdx, rax, rip
_RAX_AT, _RIP_AT = _REGISTERS_AT + 104, _REGISTERS_AT + 128
_YIELDS, _PAUSE_SECONDS = 3, 0.0001


class Frame(NamedTuple):
    thread: int
    address: int
    rax: int
    rip: int
    arguments: tuple[int, ...]

    def resume(self, rax: int, step: int) -> None:
        """Have the thread go on `step` bytes further, with this in rax."""
        memory.write(self.thread, self.address + _RAX_AT, struct.pack("q", rax))
        memory.write(self.thread, self.address + _RIP_AT, struct.pack("Q", self.rip + step))


def of(thread: int, read: Callable[[int, str], bytes]) -> Frame:
    """For a thread whose rt_sigreturn has been received. `read` gives a file of a thread's in /proc."""
    tries = 0
    # The kernel shows a thread's stack pointer only once it sleeps, and waking us may have taken its core.
    while (shown := read(thread, "syscall")).startswith(b"running"):
        os.sched_yield() if (tries := tries + 1) <= _YIELDS else time.sleep(_PAUSE_SECONDS)
    address = int(shown.split()[-2], 16)
    saved = memory.read(thread, address + _REGISTERS_AT, _REGISTERS.size)
    r8, r9, r10, rdi, rsi, rdx, rax, rip = _REGISTERS.unpack(saved)
    return Frame(thread, address, rax, rip, (rdi, rsi, rdx, r10, r8, r9))
