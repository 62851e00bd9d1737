"""The hunks of a unified diff. difflib alone takes minutes on a long file with many edits, so it gets short pieces."""

import bisect
import difflib
from collections import Counter
from collections.abc import Iterator

# Past this many pairs of lines with no landmark among them, a piece is shown as replaced whole.
_MAX_PAIRS = 40_000


def hunks(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Each line of the diff: its first character, and the rest."""
    for group in _Matcher(old, new).get_grouped_opcodes():
        yield "@", f"@ -{_span(group[0][1], group[-1][2])} +{_span(group[0][3], group[-1][4])} @@\n"
        for tag, old_start, old_end, new_start, new_end in group:
            yield from ((" " if tag == "equal" else "-", line) for line in old[old_start:old_end])
            if tag != "equal":
                yield from (("+", line) for line in new[new_start:new_end])


def _span(start: int, end: int) -> str:
    return f"{start + 1}" if end - start == 1 else f"{start + (end > start)},{end - start}"


class _Matcher(difflib.SequenceMatcher[str]):
    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[difflib.Match]:
        blocks: list[difflib.Match] = []
        for a, b, length in _matches(self._old, self._new):
            if blocks and (blocks[-1].a + blocks[-1].size, blocks[-1].b + blocks[-1].size) == (a, b):
                blocks[-1] = blocks[-1]._replace(size=blocks[-1].size + length)
            elif length:
                blocks.append(difflib.Match(a, b, length))
        return [*blocks, difflib.Match(len(self._old), len(self._new), 0)]


def _matches(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int]]:
    a = b = 0
    for a_end, b_end in [*_landmarks(old, new), (len(old), len(new))]:
        head = tail = 0
        room = min(a_end - a, b_end - b)
        while head < room and old[a + head] == new[b + head]:
            head += 1
        while head + tail < room and old[a_end - tail - 1] == new[b_end - tail - 1]:
            tail += 1
        yield a, b, head
        left, right = old[a + head : a_end - tail], new[b + head : b_end - tail]
        if 1 < len(left) * len(right) <= _MAX_PAIRS:
            for block in difflib.SequenceMatcher(None, left, right).get_matching_blocks():
                yield a + head + block.a, b + head + block.b, block.size
        yield a_end - tail, b_end - tail, tail + (a_end < len(old))
        a, b = a_end + 1, b_end + 1


def _landmarks(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The longest run of lines that each side has once, and in the same order, as in patience diff."""
    in_old, in_new = Counter(old), Counter(new)
    positions = {line: index for index, line in enumerate(new)}
    ends: list[tuple[int, int]] = []  # the best last pair for a run of each length
    earlier: dict[tuple[int, int], tuple[int, int] | None] = {}
    for index, line in enumerate(old):
        if in_old[line] == in_new[line] == 1:
            pair = (index, positions[line])
            length = bisect.bisect_left(ends, pair[1], key=lambda end: end[1])
            earlier[pair] = ends[length - 1] if length else None
            ends[length : length + 1] = [pair]
    run, last = [], ends[-1] if ends else None
    while last:
        run.append(last)
        last = earlier[last]
    return run[::-1]
