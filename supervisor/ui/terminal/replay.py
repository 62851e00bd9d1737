"""What a full-screen program has drawn, kept so that it can be drawn again."""

import re

from .modes import DRAWING, Modes

_LIMIT = 1 << 20
_HEAD = 128 << 10
_TAIL = 384 << 10
_LEAD_IN = 4096  # kept from before a clear, for the colours and the cursor position that it starts with
_CLEARS = (b"\x1b[2J", b"\x1b[H\x1b[J")

# Group 1 is a sequence that only draws. The rest would act a second time: queries, bells, clipboard writes, modes.
_SEQUENCE = re.compile(
    rb"(\x1b(?:\[[\d;:]*+[@A-MPSTXZ`abdefgmrsu]|\[(?:4|\?6|\?7|\?69)[hl]|[78DEHM]|[()#][0-~]"
    rb"|\](?:8|66);[^\x07\x1b]*+(?:\x07|\x1b\\)))"
    rb"|\x1b(?:\[[0-?]*+[ -/]*+[@-~]|[\]P_^Xk][^\x07\x1b]*+(?:\x07|\x1b\\)?|[ -/]*+[0-~])?|[\x05\x07]"
)


class Replay:
    def __init__(self, start: bytes = b"") -> None:
        self.resized = False
        self._output = bytearray(start)
        self._flaw = -1  # where output was dropped or the size changed; only a later clear makes up for it

    def add(self, output: bytes) -> None:
        if self.resized:
            self.resized, self._flaw = False, len(self._output)
        self._output += output
        if len(self._output) > _LIMIT:
            self._drop_what_was_cleared()
            if len(self._output) > _HEAD + _TAIL:
                # The first frame has the parts that never change, and the last frames have those that do.
                self._drop(self._boundary(_HEAD), self._boundary(len(self._output) - _TAIL))
                self._flaw = len(self._output)

    def replay(self) -> tuple[bytes, bool]:
        """What draws the same picture on a blank screen, and whether it is sure to be the same."""
        self._drop_what_was_cleared()
        return b"".join(filter(None, _SEQUENCE.split(self._output))), self._flaw < 0

    def _drop_what_was_cleared(self) -> None:
        clear = max(self._output.rfind(sequence) for sequence in _CLEARS)
        if clear >= self._flaw:
            self._flaw = -1
        if clear > _LEAD_IN:
            self._drop(0, self._boundary(clear - _LEAD_IN))

    def _drop(self, start: int, end: int) -> None:
        before, after = Modes(), Modes()
        before.follow(bytes(self._output[:start]))
        after.follow(bytes(self._output[:end]))
        bridge = before.resetting(DRAWING) + after.setting(DRAWING)
        self._output[start:end] = bridge
        if self._flaw >= end:
            self._flaw += len(bridge) - (end - start)

    def _boundary(self, offset: int) -> int:
        """The start of the next sequence, if one is near."""
        found = self._output.find(b"\x1b", offset, offset + _LEAD_IN + 1)
        return offset if found < 0 else found
