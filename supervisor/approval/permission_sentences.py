"""Reading a permission out of a sentence such as "you can delete anything in ~/Projects/site today".

The whole sentence must fit one small grammar. A negation, question, condition or exception therefore grants nothing,
and neither does a place that is vague.
"""

import re
from typing import NamedTuple

MAX_CHARS = 1000

_VERBS = {
    "read": ("read", "list", "look at", "look in"),
    "write": ("write", "edit", "change", "modify"),
    "delete": ("delete", "remove"),
    "run": ("run", "execute"),
    "connect": ("connect", "reach", "fetch"),
    "message": ("message", "email", "mail"),
    "post": ("post",),
    "pay": ("pay",),
}
_ACTION_OF = {verb: action for action, verbs in _VERBS.items() for verb in verbs}

_SENTENCE = re.compile(
    rf"""
    (?:(?:ok|okay|yes|sure),?\ )?
    (?:you\ (?:can|may)|you(?:\ are|['\u2019]re)\ (?:allowed|free)\ to|feel\ free\ to
      |it(?:\ is|['\u2019]s)\ (?:ok|okay|fine)\ to|/?allow)
    \ (?P<verb>{"|".join(map(re.escape, _ACTION_OF))})
    (?:\ (?:anything|everything|whatever\ you\ (?:like|need|want)|(?:any\ |all\ |the\ )?files?))?
    (?:\ (?:in|inside|under|from|to|on))?
    \ (?:"(?P<double>[^"]+)"|`(?P<tick>[^`]+)`|\u201c(?P<curly>[^\u201d]+)\u201d|(?P<bare>[^\s"'`,;?*]+?))
    (?:\ (?:today|for\ (?:now|today|this\ (?:task|session))))?
    [.!]?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PATH = re.compile(r"(?:~/|/)[^*?]*")
_HOST = re.compile(r"(?:localhost(?=:)|[a-z0-9-]+(?:\.[a-z0-9-]+)+)(?::\d{1,5})?", re.IGNORECASE)
_ADDRESS = re.compile(r"[@#+]\w[\w.-]*|[\w.+-]+@[\w-]+(?:\.[\w-]+)+|[\w.-]+/[\w.-]+")


class StatedPermission(NamedTuple):
    action: str
    place: str  # as it was written


def permission_in(sentence: str) -> StatedPermission | None:
    """The permission that this one sentence gives, if it plainly gives one."""
    match = _SENTENCE.fullmatch(sentence.strip()) if len(sentence) <= MAX_CHARS else None
    if match is None or (action := _ACTION_OF.get(match["verb"].lower())) is None:
        return None
    place = match["double"] or match["tick"] or match["curly"] or match["bare"]
    if not place.isprintable() or "*" in place or not _is_plain(action, place, is_quoted=not match["bare"]):
        return None
    return StatedPermission(action, place)


def permissions_in(text: str) -> list[StatedPermission]:
    """Those of a longer message. Quoted lines and code blocks are someone else's words, and are passed over."""
    prose = "\n".join(text.split("```")[::2])
    lines = [line for line in prose.splitlines() if not line.startswith((">", "    ", "\t"))]
    sentences = [sentence for line in lines for sentence in re.split(r"(?<=[.!?]) +", line)]
    return list(dict.fromkeys(filter(None, map(permission_in, sentences))))


def _is_plain(action: str, place: str, is_quoted: bool) -> bool:
    if action == "connect":
        return bool(_HOST.fullmatch(place))
    if action in ("message", "post", "pay"):
        return is_quoted or bool(_ADDRESS.fullmatch(place))  # A bare word may be "anyone" or "them".
    # The dots of "~/x/.." and "~/x..." can't be told from the end of the sentence.
    return bool(_PATH.fullmatch(place)) and not any(part.endswith(".") for part in place.split("/"))
