"""Replacing many strings at once, in bytes or in a stream that may split one anywhere."""

import functools
import re
from collections.abc import Mapping

_WORD_BYTES = bytes(byte for byte in range(0x21, 0x7F) if chr(byte) not in "\"'<>[]{}(),;")


class Replacer:
    """Of two that start at one place, the longer is replaced. What was put in is not searched again."""

    def __init__(self, pairs: Mapping[bytes, bytes]) -> None:
        self.pairs = {old: new for old, new in pairs.items() if old}
        self.longest = max(map(len, self.pairs), default=0)

    @functools.cached_property
    def pattern(self) -> re.Pattern[bytes]:
        return re.compile(b"|".join(map(re.escape, sorted(self.pairs, key=len, reverse=True))))

    def found_in(self, content: bytes) -> list[bytes]:
        """A plain search for each is many times as fast as one pattern for all."""
        return [old for old in self.pairs if old in content]

    def replace(self, content: bytes) -> bytes:
        return self.pattern.sub(lambda match: self.pairs[match[0]], content) if self.found_in(content) else content


class StreamReplacer:
    """For replacements that keep lengths.

    It holds back the word in which a piece ends, whatever that is. To hold back only the start of a match would let
    whoever sees the output spell out a secret byte by byte. A match that has begun to leave loses its remainder.
    """

    def __init__(self, replacer: Replacer, holds_back: bool = True) -> None:
        self._replacer, self._holds_back = replacer, holds_back
        self._recent, self._held = b"", 0

    def feed(self, piece: bytes) -> bytes:
        window, start, longest = self._recent + piece, len(self._recent) - self._held, self._replacer.longest
        ending = window[max(start, len(window) - longest + 1) :]
        self._held = len(ending) - len(ending.rstrip(_WORD_BYTES)) if self._holds_back else 0
        self._recent = window[max(0, len(window) - 2 * longest) :]
        return self._replacer.replace(window)[start : len(window) - self._held]

    def finish(self) -> bytes:
        """What was held back. The stream may then start anew."""
        held = self._replacer.replace(self._recent)[len(self._recent) - self._held :]
        self._recent, self._held = b"", 0
        return held
