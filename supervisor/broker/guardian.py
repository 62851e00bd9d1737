"""The engine's parent. It adopts orphans, and ends them all when the engine or the supervisor ends."""

import contextlib
import fcntl
import os
import resource
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterable
from typing import Protocol

from ..base import pickling
from ..base.errors import FAILURE_STATUS, StoplineError
from ..base.trees import remove_tree
from ..kernel import files, privileges, procfs, requirements
from ..kernel.pidfd import open_process, take_descriptor
from ..kernel.seccomp import Filter
from ..state.command import Command
from ..state.processes import Launched
from . import confine
from .questions import Event, Link, Order

_GRACE_SECONDS = 0.3
# The control process passes these on to the engine. `pkill stopline` must not take its other parts away first.
PASSED_ON = (signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)


class EngineTerminal(Protocol):
    """The session's pty, as the supervisor's processes use it."""

    slave: int
    on_hangup: Callable[[], None]

    @property
    def guardian_descriptors(self) -> Iterable[int]: ...
    def adopt(self) -> None: ...
    def enter_foreground(self) -> None: ...
    def start(self) -> None: ...
    def suspend(self) -> None: ...
    def emergency_restore(self) -> None: ...


def keep_only(descriptors: Iterable[int]) -> None:
    """Close all else that came with the fork, and stop listening to signals that are meant for the engine."""
    kept, start = sorted(set(descriptors)), 3
    null = os.open(os.devnull, os.O_RDWR)
    for stream in {0, 1, 2}.difference(kept):
        os.dup2(null, stream)
    for descriptor in (number for number in kept if number > 2):
        if start < descriptor:
            files.close_range(start, descriptor - 1)
        start = descriptor + 1
    files.close_range(start)
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))  # Each call that waits holds a few.
    signal.set_wakeup_fd(-1)
    for number in (*PASSED_ON, signal.SIGTTOU, signal.SIGTSTP):
        signal.signal(number, signal.SIG_IGN)
    os.chdir("/")


def guard(
    command: Command,
    filters: Filter,
    terminal: EngineTerminal | None,
    link: Link,
    sender: socket.socket,
    above: tuple[int, ...],
    if_orphaned: Callable[[], object],
) -> None:
    """`above` are the control process and the workers. Each gets the listener through `sender`."""
    os.setsid()
    privileges.adopt_orphans()
    moved = [
        (fcntl.fcntl(source, fcntl.F_DUPFD_CLOEXEC, 3), stream)
        for stream, source in enumerate(command.streams)
        if source != stream
    ]
    for source, stream in moved:
        os.dup2(source, stream)
    if terminal:
        terminal.adopt()
    engine, listener = _start_engine(command, filters, terminal)
    message, orders = pickling.dumps(Launched(os.getpid(), engine, above)), iter(link)
    for _ in above if next(orders, None) is Order.BEGIN else ():
        socket.send_fds(sender, [message], [listener])
    keep_only([link.end.fileno(), *((terminal.slave, *terminal.guardian_descriptors) if terminal else ())])

    def obey() -> None:
        for order in orders:
            if order is Order.EXIT:
                os._exit(0)
            end_descendants(os.getpid(), signal.SIGKILL)
        # The control process is gone.
        try:
            _end_everything(grace=0)
            if terminal:
                terminal.emergency_restore()
            remove_tree(command.temp)
            if_orphaned()
        finally:
            os._exit(FAILURE_STATUS)

    watcher = threading.Thread(target=obey)
    watcher.start()
    with contextlib.suppress(OSError):
        status = _wait_for(engine, lambda: link.send((Event.ENGINE_STOPPED, None)))
        if leftovers := _end_everything(_GRACE_SECONDS):
            link.send((Event.LEFTOVERS_ENDED, leftovers))
        link.send((Event.ENGINE_EXITED, status))
    watcher.join()


def _start_engine(command: Command, filters: Filter, terminal: EngineTerminal | None) -> tuple[int, int]:
    reader, writer = os.pipe()
    guardian = os.getpid()
    if not (engine := os.fork()):
        try:
            privileges.die_with(guardian)
            terminal.enter_foreground() if terminal else os.setpgid(0, 0)
            for name in os.listdir("/proc/self/fd"):
                with contextlib.suppress(OSError):
                    if int(name) > 2 and (not command.inherits_descriptors or os.isatty(int(name))):
                        os.set_inheritable(int(name), False)
            os.write(writer, pickling.dumps(confine.enter(command, filters)))
        except (OSError, StoplineError) as error:
            os.write(writer, pickling.dumps(str(error)))
            os._exit(FAILURE_STATUS)
        confine.become(command)  # The exec is trapped, so the listener stays open until the workers have it.
    os.close(writer)
    report = pickling.loads(os.read(reader, 65536) or pickling.dumps("the sandbox could not be entered"))
    if isinstance(report, str):
        raise StoplineError(report)
    try:
        return engine, take_descriptor(open_process(engine), report)
    except OSError as error:
        raise StoplineError(requirements.descriptor_problem(error)) from None


def _wait_for(engine: int, on_stop: Callable[[], None]) -> int:
    while True:
        pid, status = os.waitpid(-1, os.WUNTRACED)
        if pid == engine and os.WIFSTOPPED(status):
            on_stop()
        elif pid == engine:
            code = os.waitstatus_to_exitcode(status)
            return code if code >= 0 else 128 - code


def end_descendants(root: int, number: int, is_meant: Callable[[int], bool] = bool) -> list[procfs.Stat]:
    """Returns those that there were."""
    living = [
        process
        for process in procfs.descendants(root)
        if (process.state != "Z" or process.threads > 1) and is_meant(process.pid)
    ]
    # A signal to a whole group also reaches a child that is being forked, so a fork loop can't outrun us.
    own_groups = {os.getpgid(0), os.getpgid(root)}
    for process in living:
        with contextlib.suppress(OSError):
            os.kill(process.pid, number)
            if number == signal.SIGKILL and process.group not in own_groups:
                os.killpg(process.group, number)
    return living


def _end_everything(grace: float) -> list[procfs.Stat]:
    """Returns those that were asked to end."""
    deadline = time.monotonic() + grace
    warned: list[procfs.Stat] = []
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            if time.monotonic() >= deadline:
                end_descendants(os.getpid(), signal.SIGKILL)
            elif not warned:
                warned = end_descendants(os.getpid(), signal.SIGTERM)
            time.sleep(0.002)
    return warned
