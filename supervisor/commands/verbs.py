"""The words by which a subcommand is known to delete. Every exec is screened with them, so this loads no rules."""

import functools
import re
from collections.abc import Sequence

from ..base import data_cache

_MAX_SCREENED_WORDS = 40
_SUBCOMMAND = re.compile(r"[A-Za-z][A-Za-z:_-]*")
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")  # of `delete-bucket`, `apps:destroy` or `deleteIndex`


@functools.cache
def words_of(kind: str) -> frozenset[str]:
    return frozenset(data_cache.load("commands", "unknown.yaml")[0]["words"][kind].split())


def is_deleting(word: str) -> bool:
    parts = _PART.findall(word) if _SUBCOMMAND.fullmatch(word) else ()
    return any(part.lower() in words_of("deleting") for part in parts)


def may_delete(arguments: Sequence[str]) -> bool:
    """Without one of these words, the rule for unknown programs has nothing to say."""
    screened = arguments[:_MAX_SCREENED_WORDS]
    return any(word in words_of("flags") if word.startswith("--") else is_deleting(word) for word in screened)
