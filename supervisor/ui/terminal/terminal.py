"""The session's own pseudo-terminal, and the surface where the person at the keyboard answers cards."""

import contextlib
import fcntl
import os
import signal
import stat
import termios
import threading
from collections.abc import Callable

from ...approval.card import Card, Reply
from ...base.errors import StoplineError
from .device import Device, open_device, reads_lines
from .pump import Pump


def open_terminal() -> "Terminal | None":
    """Call before any fork. None if there is no terminal at all."""
    device = open_device()
    if device is None:
        return None
    try:
        return Terminal(device)
    except (OSError, termios.error) as error:
        raise StoplineError(f"can't make a terminal for the session: {error.args[-1]}") from error


class Terminal:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._master, self.slave = os.openpty()
        self.slave_path = os.ttyname(self.slave)
        self.guardian_descriptors: tuple[int, ...] = (device.fd,)
        self.on_hangup: Callable[[], None] = lambda: None
        os.set_blocking(self._master, False)
        shared = not os.isatty(0) or _is_pipe(1) or _is_pipe(2)
        # The settings may be those of the shell's line editor, or of a pager, and not the ones that a command gets.
        if device.in_foreground() and (not shared or reads_lines(device.settings())):
            termios.tcsetattr(self.slave, termios.TCSANOW, device.settings())
        device.copy_size_to(self._master)
        self._pump = Pump(device, self._master, self.slave, shared, lambda: self.on_hangup())
        self._thread = threading.Thread(target=self._pump.run, name="terminal", daemon=True)
        self._pipeline = os.getpgrp() if _is_pipe(1) else None

    def adopt(self) -> None:
        """In the guardian, after setsid: swap the real terminal for ours. Pipes and files stay."""
        fcntl.ioctl(self.slave, termios.TIOCSCTTY, 0)
        for fd in (0, 1, 2):
            if os.isatty(fd):
                os.dup2(self.slave, fd)

    def enter_foreground(self) -> None:
        """In the engine's process, before the sandbox and exec."""
        os.setpgid(0, 0)
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTTOU})
        fd = os.open("/dev/tty", os.O_RDWR)
        os.tcsetpgrp(fd, os.getpid())
        os.close(fd)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def start(self) -> None:
        """In the main thread, after the forks."""
        signal.signal(signal.SIGWINCH, lambda *_: self._pump.post(self._pump.resize))
        signal.signal(signal.SIGCONT, lambda *_: self._pump.post(self._pump.resume))
        self._thread.start()

    def suspend(self) -> None:
        """In the main thread, when the engine has stopped: stop our own job, and return once it is continued."""
        self._call(self._pump.park)
        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        mask = signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGTSTP})
        # The whole job, as Ctrl-Z would. With no shell to continue us, the kernel drops this signal.
        os.killpg(0, signal.SIGTSTP)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGTSTP, handler)
        self._call(self._pump.resume)
        self._call(self._pump.settle)

    def want_input(self) -> None:
        """A process of the session has opened /dev/tty, so it may read the keyboard whatever its stdin is."""
        if not self._pump.wants_lines:
            self._pump.post(lambda: setattr(self._pump, "wants_lines", True))

    def notice(self, text: str) -> None:
        self._pump.post(lambda: self._pump.notice(text))

    def show(self, card: Card, reply: Reply) -> None:
        self._pump.post(lambda: self._pump.cards.add(card, reply))

    def withdraw(self, card: Card, answer: str) -> None:
        self._pump.post(lambda: self._pump.cards.remove(card))

    def close(self) -> None:
        """Write the last output, and put the terminal's settings and modes back."""
        if self._thread.ident is None:  # the launch failed, and may have said why on our terminal
            self._thread.start()
        self._pump.post(self._pump.stop)
        self._thread.join()

    def emergency_restore(self) -> None:
        """In the guardian, when the control process was killed."""
        self._device.rescue()
        with contextlib.suppress(OSError):
            if self._pipeline:  # a pager may have been paused for a card
                os.killpg(self._pipeline, signal.SIGCONT)

    def _call(self, job: Callable[[], None]) -> None:
        done = threading.Event()
        self._pump.post(job)
        self._pump.post(done.set)
        while self._thread.is_alive() and not done.wait(0.5):
            pass


def _is_pipe(fd: int) -> bool:
    with contextlib.suppress(OSError):
        return stat.S_IFMT(os.fstat(fd).st_mode) in (stat.S_IFIFO, stat.S_IFSOCK)
    return False
