"""Replacing many strings at once, in bytes or in a stream that may split one anywhere."""

import functools
import re
from collections.abc import Mapping


class Replacer:
    """Of two that start at one place, the longer is replaced. What was put in is not searched again."""

    def __init__(self, pairs: Mapping[bytes, bytes]) -> None:
        self.pairs = {old: new for old, new in pairs.items() if old}
        self.keeps_length = all(len(old) == len(new) for old, new in self.pairs.items())

    @functools.cached_property
    def pattern(self) -> re.Pattern[bytes]:
        return re.compile(b"|".join(map(re.escape, sorted(self.pairs, key=len, reverse=True))))

    def found_in(self, content: bytes) -> list[bytes]:
        """A plain search for each is many times as fast as one pattern for all."""
        return [old for old in self.pairs if old in content]

    def replace(self, content: bytes) -> bytes:
        return self.pattern.sub(lambda match: self.pairs[match[0]], content) if self.found_in(content) else content

    def unfinished_from(self, content: bytes, start: int) -> int:
        """Where the longest ending begins that more content could make into a match, or else the end."""
        earliest = len(content)
        for old in self.pairs:
            at = content.find(old[0], max(start, len(content) - len(old) + 1), earliest)
            while at >= 0 and not old.startswith(content[at:]):
                at = content.find(old[0], at + 1, earliest)
            earliest = earliest if at < 0 else at
        return earliest


class StreamReplacer:
    """It holds back only an ending that may be the start of a match, so that lines and events are not delayed."""

    def __init__(self, replacer: Replacer) -> None:
        self.replacer = replacer  # It may be swapped for a newer one between two pieces.
        self._held = b""

    def feed(self, piece: bytes) -> bytes:
        replacer, content = self.replacer, self._held + piece
        cut, done, pieces = replacer.unfinished_from(content, 0), 0, []
        for match in replacer.pattern.finditer(content) if replacer.found_in(content) else ():
            if match.start() >= cut:
                break
            pieces += [content[done : match.start()], replacer.pairs[match[0]]]
            done = match.end()
            if done > cut:
                cut = replacer.unfinished_from(content, done)
        self._held = content[cut:]
        return b"".join([*pieces, content[done:cut]])

    def finish(self) -> bytes:
        """What was held back. The stream may then start anew."""
        held, self._held = self._held, b""
        return self.replacer.replace(held)
