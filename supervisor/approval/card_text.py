"""The words of a card, for every surface, and its plain form for an editor or an MCP client."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..base.text import printable
from .card import Card

_MAX_CHARACTERS = 4000
_DELETERS = ("rm", "rmdir", "unlink", "shred", "find")
AT_STAKE = "At stake"
KIND_TITLES = {
    "edit": "an edit",
    "command": "a command",
    "tool": "a tool call",
    "external": "outside the workspace",
    "network": "the network",
    "socket": "a socket outside the session",
    "signal": "a process outside the session",
    "message": "an outgoing message",
    "destructive": "work would be lost",
    "protected": "a way out of the sandbox",
    "stop_line": "the stop line",
    "key": "keys and passwords",
    "own": "Stopline's own files",
}
GRAVE_KINDS = ("destructive", "protected", "stop_line", "key")
# The fields of a card that are shown below its action and target, in their order.
ROW_NAMES = {
    "also": "Also",
    "program": "Program",
    "command": "Command",
    "reason": "Why",
    "loss": "Loses",
    "alternative": "Safer",
    "cwd": "Folder",
}
# Each answer's label, and what it covers.
ANSWERS = {
    "placeholders": ("Use without seeing", "every program gets placeholders for this file and its siblings"),
    "once": ("Allow once", "just this"),
    "task": ("Allow for this task", "{place}, until the session ends"),
    "project": ("Allow in this project", "{place}, in later sessions too, for any agent"),
    "always": ("Always allow", "{place}, for this agent in any project"),
    "exact": ("Always allow exactly this", "this command in this folder"),
    "routine": ("Allow for this routine", "{place}, in its later runs too"),
    "redacted": ("Give a redacted copy", "names kept, values blanked"),
    "deny": ("Deny", "the program is told why"),
    "cancel": ("Cancel the session", "ends all of its processes"),
}


class CardRow(NamedTuple):
    field: str  # "target", or a key of ROW_NAMES
    name: str
    texts: tuple[str, ...]  # as the session gave them


def title(card: Card) -> str:
    return KIND_TITLES.get(card.kind, card.kind)


def action_name(action: str, program: str, highlight: Sequence[str]) -> str:
    """To the policy a reset or a force push deletes, but a person would take "Delete" to mean that the target goes."""
    return AT_STAKE if action == "delete" and highlight and program not in _DELETERS else action.capitalize()


def rows(card: Card) -> list[CardRow]:
    """The target under its action, then each field that has something to add."""
    found = [CardRow("target", action_name(card.action, card.program, card.highlight), (card.target,))]
    for field, name in ROW_NAMES.items():
        if (value := getattr(card, field)) and not (field == "command" and value == card.target):
            found.append(CardRow(field, name, (value,) if isinstance(value, str) else tuple(value)))
    return found


def button(card: Card, choice: str) -> str:
    return dict(card.labels).get(choice) or ANSWERS.get(choice, (choice,))[0]


def covers(card: Card, choice: str, place: str) -> str:
    """`place` is the card's, as the surface has room for it."""
    words = ANSWERS[choice][1] if choice in ANSWERS and choice not in dict(card.labels) else ""
    return words.format(place=place or "the same place")


def label(card: Card, choice: str) -> str:
    """An answer in one line, with what it covers."""
    return ": ".join(filter(None, (button(card, choice), covers(card, choice, shortened(card.place, 80)))))


def details(card: Card) -> str:
    return "\n".join(f"{row.name}: {shortened(text)}" for row in rows(card) for text in row.texts if text)


def shortened(text: str, limit: int = _MAX_CHARACTERS) -> str:
    return printable(text[:limit]) + (f" [{len(text) - limit:,} more not shown]" if len(text) > limit else "")


def code_span(text: str) -> str:
    """Markdown in which no link, image or emphasis can form."""
    return f"{_fence(text, 1)} {text} {_fence(text, 1)}"


def code_block(text: str) -> str:
    return f"{_fence(text, 3)}\n{text}\n{_fence(text, 3)}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max(shortest, 1 + max(map(len, re.findall("`+", text)), default=0))
