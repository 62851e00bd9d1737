"""Borrowing the screen from a program and giving it back. Bytes in, bytes out."""

import re

from .modes import ALL, DRAWING, MOVE_CURSOR, REPORTS, Modes
from .replay import Replay

_LONGEST_SEQUENCE = 8 << 20
_OPEN_SEQUENCE = re.compile(rb"\x1b(?:\[[0-?]{0,256}+[ -/]{0,4}+|[\]P_^X][^\x07\x18\x1a]*+|[ -/]{0,4}+)\Z")
_OPEN_STRING = re.compile(rb"\x1b[\]P_^X]")
_STRING_END = re.compile(rb"[\x07\x18\x1a\x1b]")
_OPEN_CHARACTER = re.compile(rb"(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})\Z")

_ABORT = b"\x18\x1b\\"  # ends whatever sequence the terminal is in, even one that this module did not recognise
_PLAIN = b"\x1b[m\x1b(B\x0f"
_BLANK = b"\x1b[H\x1b[2J"
# Written whatever was tracked: a program may spell a mode in a way that only its terminal understands.
_CARD_MODES = b"\x1b[?2026l\x1b[?6l\x1b[r\x1b[4l\x1b[?7l\x1b[?25l\x1b[?2004h" + _PLAIN
_CARD_MODES_OFF = b"\x1b[?7h\x1b[?25h\x1b[?2004l" + _PLAIN
_BORROWED = ALL - REPORTS - {"1"}  # a card understands both spellings of the arrow keys


class Screen:
    def __init__(self) -> None:
        self.modes = Modes()
        self.at_line_start = True
        self.exact = True  # whether the last repaint is sure to be what the program drew
        self._history = Replay()
        self._unfinished = bytearray()
        self._styled = False
        self._covered = False
        self._in_pager = False

    def follow(self, output: bytes) -> bytes:
        """Note what the output does, and return the part to write now.

        An unfinished sequence or character waits for its end, so a card can start after any write.
        """
        if self._unfinished:
            output = self._continue(output)
        elif (end := _finished_length(output)) < len(output):
            self._unfinished += output[end:]
            output = output[:end]
        if not output:
            return output
        entered = None
        if b"\x1b" in output or b"\x0e" in output or b"\x0f" in output:
            self._styled = True
            entered = self.modes.follow(output)
        if entered is not None:
            self._history = Replay(output[entered:])
        elif self.modes.alternate:
            self._history.add(output)
        self.at_line_start = output[-1] == 10
        return output

    def finish(self) -> bytes:
        rest, self._unfinished = bytes(self._unfinished), bytearray()
        return rest + _ABORT if rest.startswith(b"\x1b") else rest

    def resized(self) -> None:
        self._history.resized = True

    def cover(self, in_pager: bool = False) -> bytes:
        """Make the terminal fit to draw on. `in_pager`: a program outside the session is using the whole screen."""
        self._covered, self._in_pager = True, in_pager
        return (
            _ABORT
            + (b"\x1b[?1049h" if self._switches_screen else b"")
            + self.modes.resetting(_BORROWED)
            + (b"\x1b[>0u" if self.modes.uses_kitty_keys else b"")
            + _CARD_MODES
        )

    def uncover(self) -> bytes:
        self._covered = False
        if self.modes.alternate:
            return self._card_off() + self._repaint() + self.modes.setting(_BORROWED - DRAWING)
        # Leaving the alternate screen brings back the text, the cursor and the colours.
        return (
            self._card_off()
            + _BLANK
            + self.modes.setting(MOVE_CURSOR)
            + (b"\x1b[?1049l" if self._switches_screen else b"")
            + self.modes.setting(_BORROWED - MOVE_CURSOR)
        )

    def leave(self) -> bytes:
        """What makes the terminal fit for a shell again, from whatever state it is in."""
        modes = self.modes
        undo = self._card_off() if self._covered else b""
        if moving := modes.resetting(MOVE_CURSOR):
            undo += moving if modes.alternate or self._covered else b"\x1b7" + moving + b"\x1b8"
        if modes.alternate:
            undo += modes.resetting_keyboard(True) + b"\x1b[?%dl" % modes.alternate
        elif self._covered and self._switches_screen:
            undo += b"\x1b[?1049l"
        undo += modes.resetting_keyboard(False) + modes.resetting(ALL - MOVE_CURSOR)
        return undo + (b"\x1b[m" if self._styled else b"")

    def come_back(self) -> bytes:
        """The reverse of `leave`."""
        modes = self.modes
        redo = modes.setting_keyboard(False)
        if modes.alternate:
            redo += b"\x1b[?%dh" % modes.alternate + modes.setting_keyboard(True)
            return redo + self._repaint() + modes.setting(ALL - DRAWING)
        if moving := modes.setting(MOVE_CURSOR):
            redo += b"\x1b7" + moving + b"\x1b8"
        return redo + modes.setting(ALL - MOVE_CURSOR)

    @property
    def _switches_screen(self) -> bool:
        return not (self.modes.alternate or self._in_pager)

    def _card_off(self) -> bytes:
        return (b"\x1b[<u" if self.modes.uses_kitty_keys else b"") + _CARD_MODES_OFF

    def _repaint(self) -> bytes:
        drawing, self.exact = self._history.replay()
        return b"\x1b[?2026h" + _BLANK + drawing + b"\x1b[?2026l" + self.modes.setting(DRAWING - MOVE_CURSOR)

    def _continue(self, more: bytes) -> bytes:
        held = self._unfinished
        # An image or a clipboard is one long string. Don't scan it again for each piece.
        still_open = _OPEN_STRING.match(held) and held[-1] != 0x1B and not _STRING_END.search(more)
        held += more
        end = 0 if still_open else _finished_length(held)
        if len(held) - end > _LONGEST_SEQUENCE:
            end = len(held)
        finished = bytes(held[:end])
        del held[:end]
        return finished


def _finished_length(output: bytes | bytearray) -> int:
    start = output.rfind(b"\x1b")
    if start >= 0 and _OPEN_SEQUENCE.match(output, start):
        if start == len(output) - 1:  # it may be the first half of a string's terminator
            string = output.rfind(b"\x1b", 0, start)
            if string >= 0 and _OPEN_STRING.match(output, string) and _OPEN_SEQUENCE.match(output, string, start):
                return string
        return start
    if output and output[-1] >= 0x80 and (character := _OPEN_CHARACTER.search(output, max(0, len(output) - 3))):
        return character.start()
    return len(output)
