"""A statement's tokens, and the names among them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..invocation import VAGUE

KINDS = ("table", "schema", "database")
# A quote that is never closed takes the rest, so that no text is scanned twice.
_STANDARD = r"""'(?:[^']+|'')*'?|"(?:[^"]+|"")*"?|`[^`]*`?"""
_BARE = r"\w+|[<>!=]+|\S"
_TOKENS = {
    "postgres": rf"\b[eE]'(?:[^'\\]+|\\.|'')*'?|{_STANDARD}|\$(\w*)\$.*?(?:\$\1\$|\Z)|{_BARE}",
    "mysql": rf"""'(?:[^'\\]+|\\.|'')*'?|"(?:[^"\\]+|\\.|"")*"?|`[^`]*`?|{_BARE}""",
    "sqlite": rf"{_STANDARD}|\[[^\]]*\]?|{_BARE}",
}
_FILLERS = frozenset(
    {"if", "not", "exists", "only", "table", "from", "by", "column", "low_priority", "quick", "ignore", "partition"}
)
_MAX_NAMES_SHOWN = 100
_TEST_DATABASE = re.compile(r"(?:^|[\W_])(?:unit|py)?test(?:s|ing|db)?(?:$|[\W\d_])", re.IGNORECASE)

Name = tuple[str, ...]  # its parts between the dots, as written


class Thing(NamedTuple):
    kind: str  # one of KINDS
    name: Name


CURRENT_DATABASE = Thing("database", ())


def tokens_of(text: str, dialect: str) -> list[str]:
    if dialect == "mysql":  # Its versioned comments hold code.
        text = re.sub(r"/\*M?!\d*|\*/", " ", text)
    return [found[0] for found in re.finditer(_TOKENS[dialect], text, re.DOTALL)]


def dotted_names(tokens: list[str]) -> list[Name]:
    """The comma-separated names that a clause starts with."""
    names: list[list[str]] = []
    last = ","
    for token in tokens:
        if last == "," and token.lower() in _FILLERS:
            continue
        if last == ",":
            names.append([token])
        elif last == ".":
            names[-1].append(token)
        elif last in (VAGUE, "$") or token == "$":
            names[-1][-1] += token
        elif token not in (",", ".", "*"):
            break
        last = token
    return list(map(tuple, names))


def unquoted(part: str, dialect: str = "") -> str:
    """As the server keeps it."""
    if part[0] in '"`[':
        return part[1:-1].replace(part[0] * 2, part[0])
    return part.lower() if dialect == "postgres" else part


def shown(names: Sequence[Name]) -> str:
    listed = [".".join(map(unquoted, name)) for name in names[:_MAX_NAMES_SHOWN]]
    listed += [f"and {len(names) - len(listed):,} more"] * (len(names) > len(listed))
    return ", ".join(listed) or "of unknown name"


def is_test_database(name: str) -> bool:
    return bool(_TEST_DATABASE.search(name))
