"""What a diff may show of each line of a file. A value can span lines, so each version is read as a whole."""

import os
from collections.abc import Iterator

from ..base.secrets import MASK, has_key_lines, secret_spans, shaped_spans
from ..policy.redaction import line_heads
from ..syntax.plain_secrets import plainly_holds_secret
from ..syntax.secret_fields import secret_fields


def censored_lines(key_styles: set[str | None], *versions: bytes) -> dict[str, str]:
    """Each line that must not be shown as it is, with what stands for it. `key_styles` are those of keys.yaml."""
    is_all_secret = key_styles - {None, "sniff", "shell", "git"} or any(map(has_key_lines, versions))
    censored: dict[str, str] = {}
    for text in map(os.fsdecode, versions):
        # In a shell profile or git's settings, what the session added must be readable.
        for line, shown in _without_values(text) if is_all_secret else _without_secrets(text, key_styles != {None}):
            censored[line] = min(shown, censored.get(line, shown), key=len)
    return censored


def _lines(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    for line in text.split("\n"):
        yield start, line
        start += len(line) + 1


def _without_values(text: str) -> Iterator[tuple[str, str]]:
    heads = line_heads(text)
    return ((line, heads.get(start, "") + MASK) for start, line in _lines(text) if line.strip())


def _without_secrets(text: str, is_key: bool) -> Iterator[tuple[str, str]]:
    spans = secret_spans(text, ()) if is_key else shaped_spans(text)
    if plainly_holds_secret(text):
        spans += [(field.start, field.end) for field in secret_fields("found", text)]
    spans.sort(reverse=True)
    for start, line in _lines(text) if spans else ():
        shown, done, end = "", start, start + len(line)
        while spans and spans[-1][0] <= end:
            first, last = spans[-1]
            if last > done:
                shown, done = shown + text[done:first] + MASK, min(last, end)
            if last > end:
                break
            spans.pop()
        if shown:
            yield line, shown + text[done:end]
