"""The modes that a program has switched on in the terminal, learnt from its output."""

import re

_SETTING = re.compile(
    rb"\x1b(?:\[(?:[\d;]{0,16}+(?:r| q)|\?[\d;]{1,80}+[hl]|[<>=][\d;]{0,16}+[um]|4[hl]|!p)|[c=>]"
    rb"|\](?:4;|1[01];|104|11[01])[^\x00-\x1f?]{0,200}+(?:\x07|\x1b\\))"
)
_ALTERNATE = (47, 1047, 1049)
_MOUSE = (9, 1000, 1002, 1003)
_ON_BY_DEFAULT = (7, 25)
_OFF_BY_DEFAULT = (1, 5, 6, 66, 69, 1004, 1005, 1006, 1015, 1016, 2004, 2026, 2031, 2048)
_MOST_PUSHES = 64
_MOST_COLOURS = 300

# Each mode, with the sequence that puts it back to normal.
_NORMAL = {
    **{str(number): b"\x1b[?%dh" % number for number in _ON_BY_DEFAULT},
    **{str(number): b"\x1b[?%dl" % number for number in _OFF_BY_DEFAULT},
    "mouse": b"".join(b"\x1b[?%dl" % number for number in _MOUSE),
    "region": b"\x1b[r",
    "insert": b"\x1b[4l",
    "keypad": b"\x1b>",
    "cursor shape": b"\x1b[0 q",
    "other keys": b"\x1b[>4m",
    "g0": b"\x1b(B",
    "g1": b"\x1b)B",
    "shift": b"\x0f",
    "colours": b"\x1b]104\x1b\\\x1b]110\x1b\\\x1b]111\x1b\\",
}
ALL = frozenset(_NORMAL)
MOVE_CURSOR = frozenset({"region", "6"})
DRAWING = MOVE_CURSOR | {"7", "69", "insert", "g0", "g1", "shift"}  # they decide where and how text lands
REPORTS = frozenset({"1004", "2031", "2048"})  # focus, colour scheme and size


class Modes:
    def __init__(self) -> None:
        self.alternate = 0  # the number of the mode by which the alternate screen was entered
        self._changed: dict[str, bytes] = {}
        self._colours: dict[bytes, None] = {}
        # The kitty keyboard protocol has a stack of flags for each screen: main, then alternate.
        self._keyboards = ([0], [0])

    def follow(self, output: bytes) -> int | None:
        """Take in whole sequences. If they enter the alternate screen, return the offset just after that."""
        entered = None
        for match in _SETTING.finditer(output):
            before = self.alternate
            self._apply(match[0])
            if self.alternate and not before:
                entered = match.end()
        # These come with nearly every change of colour, so only the last is looked for.
        for name, mark in (("g0", b"("), ("g1", b")")):
            if mark in output and (at := output.rfind(b"\x1b" + mark)) >= 0:
                self._set(name, output[at : at + 3])
        if (at := max(output.rfind(b"\x0e"), output.rfind(b"\x0f"))) >= 0:
            self._set("shift", output[at : at + 1])
        return entered

    def setting(self, names: frozenset[str]) -> bytes:
        """What takes these modes from normal to how the program has them."""
        return b"".join(sequence for name, sequence in self._changed.items() if name in names)

    def resetting(self, names: frozenset[str]) -> bytes:
        return b"".join(_NORMAL[name] for name in self._changed if name in names)

    def is_changed(self, name: str) -> bool:
        return name in self._changed

    @property
    def uses_kitty_keys(self) -> bool:
        return any(map(any, self._keyboards))

    def setting_keyboard(self, alternate: bool) -> bytes:
        base, *pushed = self._keyboards[alternate]
        return (b"\x1b[=%du" % base if base else b"") + b"".join(b"\x1b[>%du" % flags for flags in pushed)

    def resetting_keyboard(self, alternate: bool) -> bytes:
        base, *pushed = self._keyboards[alternate]
        return (b"\x1b[<%du" % len(pushed) if pushed else b"") + (b"\x1b[=0u" if base else b"")

    def _set(self, name: str, sequence: bytes) -> None:
        self._changed.pop(name, None)
        if sequence != _NORMAL[name]:
            self._changed[name] = sequence

    def _apply(self, sequence: bytes) -> None:
        final = sequence[-1:]
        if sequence[1:2] == b"]":
            self._apply_colour(sequence)
        elif sequence[2:3] == b"?":
            for number in _numbers(sequence[3:-1]):
                self._apply_private(number, final)
        elif final == b"u":
            self._apply_keyboard(sequence[2:3], *_numbers(sequence[3:-1])[:2])
        elif final == b"m":
            resource, level, *_ = *_numbers(sequence[3:-1]), 0
            if sequence[2:3] == b">" and resource == 4:
                self._set("other keys", sequence if level else _NORMAL["other keys"])
        elif final == b"c":
            self.alternate, self._changed, self._keyboards = 0, {}, ([0], [0])
        elif final == b"p":
            for name in DRAWING | {"1", "25", "keypad"}:
                self._changed.pop(name, None)
        else:
            names = {b"r": "region", b"q": "cursor shape", b"h": "insert", b"l": "insert"}
            self._set(names.get(final, "keypad"), sequence)

    def _apply_private(self, number: int, final: bytes) -> None:
        sequence = b"\x1b[?%d%b" % (number, final)
        if number in _ALTERNATE:
            self.alternate = number if final == b"h" else 0
        elif number in _MOUSE:
            self._set("mouse", sequence if final == b"h" else _NORMAL["mouse"])
        elif str(number) in _NORMAL:
            self._set(str(number), sequence)

    def _apply_keyboard(self, verb: bytes, value: int, how: int = 1) -> None:
        stack = self._keyboards[bool(self.alternate)]
        if verb == b">":
            stack.append(value)
            del stack[1:-_MOST_PUSHES]
        elif verb == b"<":
            del stack[max(1, len(stack) - (value or 1)) :]
        else:
            stack[-1] = {2: stack[-1] | value, 3: stack[-1] & ~value}.get(how, value)

    def _apply_colour(self, sequence: bytes) -> None:
        self._colours.pop(sequence, None)
        self._colours[sequence] = None
        if len(self._colours) > _MOST_COLOURS:
            del self._colours[next(iter(self._colours))]
        self._set("colours", b"".join(self._colours))


def _numbers(parameters: bytes) -> list[int]:
    return [int(number or 0) for number in parameters.split(b";")]
