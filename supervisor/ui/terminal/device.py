"""The real terminal: its settings, its size, and whether this job may use it."""

import contextlib
import fcntl
import marshal
import mmap
import os
import select
import struct
import termios
from typing import Any

from ...kernel.files import has_event

Termios = list[Any]
IFLAG, OFLAG, LFLAG, CC = 0, 1, 3, 6

_RESCUE_BYTES = 4096


def open_device() -> "Device | None":
    # A description of our own, so that O_NONBLOCK does not reach the shell's.
    flags = os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK
    standard = next((fd for fd in (0, 1, 2) if os.isatty(fd)), None)
    try:
        is_controlling = standard is None or _foreground_group(standard) is not None
        return Device(os.open("/dev/tty" if is_controlling else f"/proc/self/fd/{standard}", flags))
    except OSError:
        # After `su`, the terminal belongs to another user and can't be opened again.
        return None if standard is None else Device(os.dup(standard))


def reads_lines(settings: Termios) -> bool:
    """Whether a terminal is as a shell leaves it for a command: whole lines, echoed."""
    return bool(settings[LFLAG] & termios.ICANON and settings[LFLAG] & termios.ECHO)


def translates_newlines(settings: Termios) -> bool:
    return bool(settings[OFLAG] & termios.OPOST and settings[OFLAG] & termios.ONLCR)


class Device:
    def __init__(self, fd: int) -> None:
        self.fd = fd
        self._saved: Termios | None = None
        self._raw: Termios | None = None
        self._undo = b""
        # Shared with the guardian, which tidies up if this process is killed.
        self._rescue = mmap.mmap(-1, _RESCUE_BYTES)
        self._publish()

    @property
    def is_raw(self) -> bool:
        return self._saved is not None

    def in_foreground(self) -> bool:
        return _foreground_group(self.fd) in (None, os.getpgrp())

    def settings(self) -> Termios:
        return termios.tcgetattr(self.fd)

    def size(self) -> tuple[int, int]:
        rows, columns = termios.tcgetwinsize(self.fd)
        return rows or 24, columns or 80

    def copy_size_to(self, fd: int) -> bool:
        """Pixels included. True if the size was another before."""
        size, before = (fcntl.ioctl(each, termios.TIOCGWINSZ, struct.pack("4H", 0, 0, 0, 0)) for each in (self.fd, fd))
        fcntl.ioctl(fd, termios.TIOCSWINSZ, size)
        return size != before

    def make_raw(self, keep_output: bool, again: bool = False) -> None:
        """`keep_output` leaves newlines translated, for other programs that write here too."""
        self._saved = self._saved or self.settings()
        raw: Termios = [*self._saved[:CC], list(self._saved[CC])]
        raw[IFLAG] &= ~(termios.BRKINT | termios.ICRNL | termios.INLCR | termios.IGNCR | termios.ISTRIP | termios.IXON)
        raw[LFLAG] &= ~(termios.ECHO | termios.ECHONL | termios.ICANON | termios.IEXTEN | termios.ISIG)
        if not keep_output:
            raw[OFLAG] &= ~termios.OPOST
        raw[CC][termios.VMIN], raw[CC][termios.VTIME] = 1, 0
        if raw != self._raw or again:
            self._raw = raw
            self._publish()
            termios.tcsetattr(self.fd, termios.TCSANOW, raw)

    def restore(self) -> None:
        """Undo `make_raw`, unless a shell or another program has put in settings of its own since."""
        with contextlib.suppress(termios.error):
            if self._saved and self._raw and self.settings()[:CC] == self._raw[:CC]:
                termios.tcsetattr(self.fd, termios.TCSANOW, self._saved)
        self._saved = self._raw = None
        self._publish()

    def write_all(self, data: bytes, patience: float | None = None) -> None:
        rest = memoryview(data)
        with contextlib.suppress(OSError):
            while rest and has_event(self.fd, select.POLLOUT, patience):
                with contextlib.suppress(BlockingIOError):
                    rest = rest[os.write(self.fd, rest) :]

    def prepare_rescue(self, undo: bytes) -> None:
        """Note what would put the screen's modes right, should this process die now."""
        if undo != self._undo:
            self._undo = undo
            self._publish()

    def rescue(self) -> None:
        """In the guardian, after the control process has died."""
        with contextlib.suppress(ValueError, EOFError, TypeError):  # it died in mid-write
            self._saved, self._raw, undo = marshal.loads(self._rescue)
            self.restore()
            self.write_all(undo, patience=1)

    def _publish(self) -> None:
        state = marshal.dumps((self._saved, self._raw, self._undo))
        self._rescue[: len(state)] = state


def _foreground_group(fd: int) -> int | None:
    """None if this is not our controlling terminal, and so job control does not apply."""
    try:
        return os.tcgetpgrp(fd)
    except OSError:
        return None
