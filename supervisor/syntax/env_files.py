"""Files of NAME=value lines, by python-dotenv's grammar, in pieces that together are the whole text."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..base.secrets import looks_random

_HEAD = r"\s*+((?:export[ \t]++)?([A-Za-z_][\w.-]*+)[ \t]*+=)[ \t]*+"
_QUOTED = r"""(?s)"((?:\\.|[^"\\])*+)"|'((?:\\.|[^'\\])*+)'"""
# Other loaders let these values run on over several lines, where python-dotenv would see new names.
_RUNS_ON = r"(?s)-----BEGIN .*?(?:-----END [^\n]*-----|\Z)|`[^`]*+`?|[\"'].*|(?:[^\r\n]*\\\r?\n)++[^\r\n]*"


class EnvPiece(NamedTuple):
    start: int
    end: int
    name: str = ""  # of a value, which is without its quotes
    head: str = ""  # all before the value, as in `export NAME=`
    is_comment: bool = False  # With neither, it could not be parsed.


def pieces(text: str) -> Iterator[EnvPiece]:
    """What is left between them is names, quotes and space."""
    from dotenv.parser import parse_stream

    done = end = int(text.startswith("\ufeff"))
    for binding in parse_stream(io.StringIO(text[end:], newline="")):
        start, end = max(done, end), end + len(binding.original.string)
        if start >= end:
            continue
        head = re.compile(_HEAD).match(text, start, end)
        if head and start == end - len(binding.original.string) and not _is_end_of_a_value(head[2], binding.value):
            at = head.end()
            quoted = re.compile(_QUOTED).match(text, at)
            if quoted:
                span, done = quoted.span(quoted.lastindex or 0), quoted.end()
            else:
                runs_on = re.compile(_RUNS_ON).match(text, at)
                done = runs_on.end() if runs_on else at + len(binding.value or "")
                span = at, done
            yield EnvPiece(*span, head[2], head[1])
            start = done
        for line in re.compile(r"\S(?:[^\r\n]*\S)?").finditer(text, start, max(start, end)):
            yield EnvPiece(*line.span(), is_comment=line[0][0] == "#")


def _is_end_of_a_value(name: str, value: str | None) -> bool:
    """The last line of a wrapped value in base64 looks like a name with nothing after it."""
    is_named_plainly = (name.isupper() or name.islower()) and not looks_random(name)
    return value is not None and not value.strip("=") and (bool(value) or not is_named_plainly)
