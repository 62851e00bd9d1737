"""A card in plain words, for an editor or an MCP client to show."""

import re

from ..base.text import printable
from .card import Card

_MAX_CHARACTERS = 4000
_LABELS = {
    "once": "Allow once",
    "task": "Allow {place} for this task",
    "always": "Always allow {place}",
    "exact": "Always allow exactly this command",
    "routine": "Allow {place} for this routine",
    "redacted": "Give a redacted copy",
    "deny": "Deny",
    "cancel": "Deny and stop",
}


def label(card: Card, choice: str) -> str:
    return dict(card.labels).get(choice) or _LABELS[choice].format(place=shortened(card.place or "this", 80))


def details(card: Card) -> str:
    rows = [
        (card.action.capitalize(), card.target),
        *(("Also", target) for target in card.also),
        ("Program", card.program),
        ("Command", card.command if card.command != card.target else ""),
        ("Why", card.reason),
        *(("Loses", line) for line in card.loss),
        ("Safer", card.alternative),
        ("Folder", card.cwd),
    ]
    return "\n".join(f"{name}: {shortened(text)}" for name, text in rows if text)


def shortened(text: str, limit: int = _MAX_CHARACTERS) -> str:
    return printable(text[:limit]) + (f" [{len(text) - limit:,} more not shown]" if len(text) > limit else "")


def code_span(text: str) -> str:
    """Markdown in which no link, image or emphasis can form."""
    return f"{_fence(text, 1)} {text} {_fence(text, 1)}"


def code_block(text: str) -> str:
    return f"{_fence(text, 3)}\n{text}\n{_fence(text, 3)}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max(shortest, 1 + max(map(len, re.findall("`+", text)), default=0))
