"""The live list of `stopline inbox`. An answer takes the same keys as on a session's own card."""

import os
import select
import signal
import sys
import time
import tty
from termios import TCSAFLUSH, tcgetattr, tcsetattr

from rich.console import Console, Group, RenderableType
from rich.segment import SegmentLines
from rich.text import Text

from ...approval.inbox import Waiting, watching
from ...base.errors import StoplineError
from ...base.text import counted, printable
from .keys import Key, KeyReader
from .prompt import Prompt
from .render import render_card

_MOST_ROWS = 5


class InboxScreen:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._entries: list[Waiting] = []
        self._current: Waiting | None = None
        self._prompt: Prompt | None = None
        self._note = ""

    def update(self, entries: list[Waiting], now: float) -> None:
        if any(entry not in self._entries for entry in entries):
            self._console.bell()
        self._entries = entries
        if self._current not in entries:
            self._turn_to(0, now)

    def press(self, key: Key, now: float) -> None:
        if self._current is None or self._prompt is None or key.name == "reply":
            return
        self._note = ""
        if key.name == "text" and key.data in (b"\t", b"\x1b[Z"):
            self._turn_to(self._entries.index(self._current) + (1 if key.data == b"\t" else -1), now)
        elif answer := self._prompt.press(key.name, now):
            self._prompt.disarm(now)
            try:
                self._current.answer(answer, "inbox")
                self._note = f"{answer}: {self._current.card.action} {self._current.card.target}"
            except StoplineError as error:
                self._note = str(error)

    def _turn_to(self, index: int, now: float) -> None:
        """A new card starts with nothing chosen, so a key meant for the last one can't answer it."""
        self._current = self._prompt = None
        if self._entries:
            self._current = self._entries[index % len(self._entries)]
            self._prompt = Prompt(self._current.card, lambda *_, **__: False)
            self._prompt.disarm(now)

    def render(self) -> RenderableType:
        title = _line(f"Stopline inbox: {counted(len(self._entries), 'card')} waiting", "bold")
        note = _line(self._note, "cyan")
        if self._current is None or self._prompt is None:
            return Group(title, note, _line("Cards from all your sessions appear here. q quits.", "dim"))
        width, height = self._console.size
        rows = self._rows(self._current, max(1, min(_MOST_ROWS, height // 6)))
        lines = self._console.render_lines(render_card(self._current.card, width))
        room = max(1, height - len(rows) - 5)
        pages = -(-len(lines) // room)
        page = self._prompt.page = min(self._prompt.page, pages - 1)
        paging = f"←→ page {page + 1} of {pages} · " if pages > 1 else ""
        return Group(
            title,
            *rows,
            _line(f"Session {self._current.session.label}"),
            SegmentLines(lines[page * room : (page + 1) * room], new_lines=True),
            self._choices(self._prompt),
            _line(f"{paging}↓↑ choose · Enter confirms · Tab next card · q quits", "dim"),
            note,
        )

    def _rows(self, current: Waiting, count: int) -> list[Text]:
        first = max(0, self._entries.index(current) - count + 1)
        rows = []
        for entry in self._entries[first : first + count]:
            session, card = entry
            asker = f"{session.agent} {session.short_id} in {os.path.basename(session.cwd)}"
            summary = f"{card.id}  {asker}: {card.action} {card.target}"
            rows.append(_line(f"> {summary}", "bold") if entry == current else _line(f"  {summary}"))
        return rows

    @staticmethod
    def _choices(prompt: Prompt) -> Text:
        line = _line("Answer:")
        for choice in prompt.card.choices:
            line.append(*((f"[{choice}]", "bold reverse") if choice == prompt.selected else (f" {choice} ", "")))
        return line


def _line(text: str, style: str = "") -> Text:
    return Text(printable(text[:1000]), style, no_wrap=True, overflow="ellipsis")


def show_live() -> None:
    console = Console()
    inbox = InboxScreen(console)
    keys = KeyReader()
    latest: list[list[Waiting]] = [[]]
    wake = os.eventfd(0)

    def changed(entries: list[Waiting]) -> None:
        latest[0] = entries
        os.eventfd_write(wake, 1)

    signal.signal(signal.SIGWINCH, lambda *_: os.eventfd_write(wake, 1))
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    settings = tcgetattr(0)
    try:
        tty.setcbreak(0)
        with watching(changed), console.screen() as screen:
            while True:
                screen.update(inbox.render())
                timeout = None if keys.deadline is None else max(0, keys.deadline - time.monotonic())
                ready = select.select([0, wake], [], [], timeout)[0]
                typed = os.read(0, 4096) if 0 in ready else b""
                if 0 in ready and typed in (b"", b"q", b"\x04"):
                    return
                for key in keys.read(typed, time.monotonic()):
                    inbox.press(key, time.monotonic())
                if wake in ready:
                    os.eventfd_read(wake)
                    inbox.update(latest[0], time.monotonic())
    except KeyboardInterrupt:
        return
    finally:
        tcsetattr(0, TCSAFLUSH, settings)
