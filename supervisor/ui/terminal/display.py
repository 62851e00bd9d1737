"""What is on the screen: the engine's output, or a card or a notice with that output held behind it."""

import os
from typing import TYPE_CHECKING

from ...base.text import printable
from .device import Device, reads_lines
from .prompt import Prompt
from .screen import Screen

if TYPE_CHECKING:
    from .pager import PausedPagers

_MOST_HELD = 32 << 20
_MOST_KEPT_NOTICES = 100


class Display:
    def __init__(self, device: Device) -> None:
        self.screen = Screen()
        self.unwritten = bytearray()
        self.covered = False
        self._device = device
        self._held = bytearray()
        self._drawn: object = None
        self._pagers: PausedPagers | None = None
        self._kept_notices: list[str] = []
        self._away = False
        self._dumb = os.environ.get("TERM") == "dumb"

    @property
    def has_room(self) -> bool:
        return len(self._held) < _MOST_HELD if self.covered else not self.unwritten

    def output(self, data: bytes) -> None:
        if self.covered:
            self._held += data
        else:
            self.write(self.screen.follow(data))

    def write(self, data: bytes) -> None:
        self.unwritten += data
        self.flush()

    def flush(self) -> None:
        try:
            del self.unwritten[: os.write(self._device.fd, self.unwritten)]
        except BlockingIOError:
            pass
        except OSError:  # the terminal has gone, which the pump learns from poll
            self.unwritten.clear()

    def prepare_rescue(self) -> None:
        self._device.prepare_rescue(b"" if self._away else self.screen.leave())

    def pause_pagers(self) -> None:
        """Call before the terminal is made raw: its settings are what shows that a pager is running."""
        if not self.covered and not self._device.is_raw and not reads_lines(self._device.settings()):
            from .pager import PausedPagers

            self._pagers = PausedPagers()

    def resume_pagers(self) -> None:
        if self._pagers:
            self._pagers.resume()
            self._pagers = None

    def show_card(self, prompt: Prompt, count: int, now: float) -> None:
        from .render import CardView, card_lines

        self._cover()
        rows, columns = self._device.size()
        view = CardView(rows, prompt.selected, now >= prompt.armed_from, prompt.typed_at, count, prompt.page)
        drawn = (prompt, columns, view)
        if drawn == self._drawn:
            return
        self._drawn = drawn
        lines, prompt.page = card_lines(prompt.card, columns, view, colour=not self._dumb)
        if self._dumb:
            self.write("".join(f"\r\n{line}" for line in lines).encode() + b"\r\n")
            return
        lines = [""] * ((rows - len(lines)) // 2) + lines
        lines += [""] * (rows - len(lines))
        self.write("".join(f"\x1b[{row}H\x1b[2K{line}" for row, line in enumerate(lines, 1)).encode())

    def show_banner(self, text: str) -> None:
        self._cover()
        if self._drawn != text:
            self._drawn = text
            line = _notice_line(text)[: self._device.size()[1]]
            self.write(_line_of(line) if self._dumb else f"\x1b[H\x1b[2K\x1b[1;7;33m{line}\x1b[m".encode())

    def redraw(self) -> None:
        self._drawn = None

    def uncover(self) -> None:
        if self.covered:
            held, self._held = bytes(self._held), bytearray()
            self.covered, self._drawn = False, None
            if not self._dumb:
                self.write(self.screen.uncover())
            self.output(held)

    def print_notice(self, text: str) -> None:
        self.write((b"" if self.screen.at_line_start else b"\r\n") + _line_of(_notice_line(text)))
        self.screen.at_line_start = True

    def keep_notice(self, text: str) -> None:
        """For when the terminal is handed back: a banner is easy to miss."""
        self._kept_notices = [*self._kept_notices[1 - _MOST_KEPT_NOTICES :], text]

    def leave(self) -> None:
        """Hand the screen to the shell. Blocks until all is written."""
        if not self._away:
            self._away = True
            self.write(self.screen.leave())
        while self._kept_notices:
            self.print_notice(self._kept_notices.pop(0))
        self._device.write_all(bytes(self.unwritten))
        self.unwritten.clear()
        self.prepare_rescue()

    def come_back(self) -> None:
        if self._away:
            self._away = False
            self.write(self.screen.come_back())

    def _cover(self) -> None:
        if not self.covered:
            self.covered = True
            if not self._dumb:
                self.write(self.screen.cover(in_pager=bool(self._pagers)))
                self.prepare_rescue()


def _notice_line(text: str) -> str:
    line = printable(text)
    return line if line.lower().startswith("stopline") else f"stopline: {line}"


def _line_of(text: str) -> bytes:
    return text.encode() + b"\r\n"
