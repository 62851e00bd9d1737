"""The few lines of a source file that could hold a secret, found without a step in Python for each word.

Whether a word looks random depends only on where its capitals and digits are. So all words are reduced to that, of
which even a large project has few kinds.
"""

import string

from ..base.secrets import looks_random

_KINDS = {string.ascii_lowercase: "a", string.ascii_uppercase: "A", string.digits: "0", "\n": "\n"}
_TO_KINDS = "".join(next((_KINDS[each] for each in _KINDS if chr(byte) in each), " ") for byte in range(256)).encode()
_REMEMBERED, _LONGEST_REMEMBERED = 20_000, 64
_MOST_LOOKED_UP = 16  # Each takes a pass over the text.

_plain: set[bytes] = set()


def lines_with_random_words(text: str) -> str:
    content = text.encode(errors="replace")
    kinds = content.translate(_TO_KINDS)
    if _plain.issuperset(words := kinds.split()):
        return ""
    unknown = set(words) - _plain
    random = {word for word in unknown if looks_random(word.decode())}
    if len(_plain) < _REMEMBERED:
        _plain.update(word for word in unknown - random if len(word) <= _LONGEST_REMEMBERED)
    if len(random) > _MOST_LOOKED_UP:
        return text
    lines = {}
    for word in random:
        end = 0
        while (at := kinds.find(word, end)) >= 0:
            start, end = kinds.rfind(b"\n", 0, at) + 1, kinds.find(b"\n", at) + 1 or len(kinds)
            lines[start] = content[start:end]
    return b"".join(lines[start] for start in sorted(lines)).decode()
