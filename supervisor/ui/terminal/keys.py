"""Telling apart what a terminal sends: keys, pasted text, and replies to a program's queries."""

import re
from typing import NamedTuple

PASTE_START = b"\x1b[200~"
PASTE_END = b"\x1b[201~"

_ESCAPE_SECONDS = 0.05  # an ESC with nothing after it for this long is the Escape key
_SEQUENCE_SECONDS = 2.0  # a sequence or a paste that stalls for this long is given up
_LONGEST_SEQUENCE = 1 << 16

_TOKEN = re.compile(
    rb"(?P<reply>\x1b(?:[\]P_^X][^\x07\x1b\x03]*+(?:\x07|\x1b\\)|\[[0-?]*+[ -/]*+[IORcntxy]|\[[?>][0-?]*+[mu]))"
    rb"|(?P<unfinished>\x1b(?:[\]P_^X][^\x07\x1b\x03]*+\x1b?|\[M.{0,2}|\[[0-?]*+[ -/]*+|O)?\Z)"
    rb"|\x1b(?:\[M...|\[[0-?]*+[ -/]*+[@-~]|O[@-~]|[ -~])?|[^\x00-\x1f]++|.",
    re.DOTALL,
)
_NAMES = {
    **{
        b"\x1b" + prefix + letter: name
        for prefix in (b"[", b"O")
        for letter, name in ((b"A", "up"), (b"B", "down"), (b"C", "right"), (b"D", "left"))
    },
    b"\x1b[5~": "left",
    b"\x1b[6~": "right",
    b"\r": "enter",
    b"\n": "enter",
    b"\x1b": "escape",
    b"\x03": "interrupt",
    b"\x1a": "signal",
    b"\x1c": "signal",
    PASTE_START: "paste",
}


class Key(NamedTuple):
    name: str  # a value of _NAMES, "reply", or "text" for any other key
    data: bytes


class KeyReader:
    def __init__(self) -> None:
        self.pending = b""
        self._pasting = False
        self._last = 0.0

    @property
    def deadline(self) -> float | None:
        """When `read` should be called even if nothing more has come."""
        if not (self.pending or self._pasting):
            return None
        return self._last + (_ESCAPE_SECONDS if self.pending == b"\x1b" and not self._pasting else _SEQUENCE_SECONDS)

    def read(self, data: bytes, now: float) -> list[Key]:
        keys = []
        deadline = self.deadline
        if (deadline is not None and now >= deadline) or len(self.pending) > _LONGEST_SEQUENCE:
            if self.pending:
                keys.append(Key(_NAMES.get(self.pending, "text"), self.pending))
            self.pending, self._pasting = b"", False
        if not data:
            return keys
        data, self.pending, self._last = self.pending + data, b"", now
        for match in _TOKEN.finditer(data):
            token = match[0]
            if match.lastgroup == "unfinished" and (not self._pasting or PASTE_END.startswith(token)):
                self.pending = token
            elif self._pasting:
                self._pasting = token != PASTE_END
                keys.append(Key("paste", token))
            else:
                self._pasting = token == PASTE_START
                keys.append(Key(match.lastgroup or _NAMES.get(token, "text"), token))
        return keys
