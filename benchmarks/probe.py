"""`probe.py COMMAND...` runs it under the least that any broker in Python must do, to show the mechanism's own cost.

It traps what Stopline traps, opens files for the caller, and lets every other call through unseen. It guards nothing.
At the end it says how many calls there were. `--time-the-lock` prints the seconds that the listener's lock takes.
"""

import contextlib
import fcntl
import mmap
import os
import signal
import sys

from stopline.kernel import memory, pidfd, privileges, seccomp
from stopline.kernel.libc import AT_FDCWD, signed
from stopline.kernel.notify import Listener
from stopline.state.filters import session_filter

FILTERS = session_filter(signals_are_scoped=True)
SET_FLAGS = 0x40082104
OPENAT = next(number for number, name in FILTERS.trapped.items() if name == "openat")
COUNTS = memoryview(mmap.mmap(-1, 4096)).cast("q")  # one for each worker, far enough apart to share no cache line


def answer(listener):
    call, thread, number, base, address, flags, mode, _, _ = listener.receive()
    if number != OPENAT or (path := memory.read_path(thread, address)).startswith(("/proc", "/dev")):
        return listener.let_through(call)
    if path[:1] != "/":
        path = f"/proc/{thread}/cwd/{path}" if signed(base) == AT_FDCWD else f"/proc/{thread}/fd/{base}/{path}"
    try:
        opened = os.open(path, signed(flags), mode & 0o7777)
    except OSError as error:
        return listener.fail(call, error.errno)
    listener.give_descriptor(call, opened, flags & os.O_CLOEXEC)
    return os.close(opened)


def main():
    reader, writer = os.pipe()
    if not (command := os.fork()):
        privileges.drop()
        os.write(writer, bytes([seccomp.install(FILTERS)]))
        os.execvp(sys.argv[1], sys.argv[1:])
    listener = Listener(pidfd.take_descriptor(pidfd.open_process(command), os.read(reader, 1)[0]))
    if sys.argv[1] == "--time-the-lock":  # This ioctl takes it, sets a flag, and leaves it.
        import timeit

        print(min(timeit.repeat(lambda: fcntl.ioctl(listener.descriptor, SET_FLAGS, 1), number=1000)) / 1000)
        return os.kill(command, signal.SIGKILL)
    listener.wake_on_the_same_core()
    workers = []
    for slot in (0, 64):
        if not (worker := os.fork()):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
            while True:
                with contextlib.suppress(FileNotFoundError):
                    answer(listener)
                    COUNTS[slot] += 1
        workers.append(worker)
    status = os.waitstatus_to_exitcode(os.waitpid(command, 0)[1])
    for worker in workers:
        os.kill(worker, signal.SIGKILL)
    print(sum(COUNTS), "calls", file=sys.stderr)
    return status


sys.exit(main())
