"""A card as a Telegram message. Everything that leaves the machine is made here, with its secrets masked."""

import hashlib
import html
import os
import re
from typing import Any

from ...approval import card_text as words
from ...approval.card import Card
from ...audit.sessions import SessionInfo
from ...base.secrets import is_secret_name, mask
from ...base.text import printable

_ANSWERS = ("once", "task", "deny")
_ROW_LIMITS = {"command": 1000, "reason": 250, "alternative": 150, "cwd": 150, "program": 40}
_MAX_ITEM_CHARACTERS = 110
_MAX_LIST_ITEMS = 4


def phone_choices(card: Card) -> list[str]:
    return [answer for answer in _ANSWERS if answer in card.choices and (answer != "task" or card.kind == "stop_line")]


def card_key(card: Card) -> str:
    """Names one card of one session within the 64 bytes that a button can carry."""
    return hashlib.sha256(f"{card.session} {card.id} {card.raised!r}".encode()).hexdigest()[:32]


def keyboard(card: Card) -> dict[str, Any]:
    labels = {answer: words.button(card, answer) for answer in _ANSWERS} | {"once": "Approve once"} | dict(card.labels)
    rows = [[{"text": labels[answer], "callback_data": f"{answer} {card_key(card)}"}] for answer in phone_choices(card)]
    return {"inline_keyboard": rows}


def quoted(text: str, limit: int = 300) -> str:
    """Outside text as a code span, where Telegram makes no links or commands of it."""
    known = [value for name, value in os.environ.items() if is_secret_name(name)]  # A shell may have expanded one.
    units = printable(mask(text, known)).encode("utf-16-le")  # Telegram measures text in UTF-16 code units.
    shown = html.escape(units[: 2 * limit].decode("utf-16-le", "ignore"), quote=False)
    left_out = len(units) // 2 - limit
    return f"<code>{shown}</code>" + (f" <b>[{left_out:,} more not shown]</b>" if left_out > 0 else "")


def card_text(card: Card, session: SessionInfo, outcome: str | None = None) -> str:
    """The limits of its parts keep it under a message's 4,096 characters."""
    lines = [
        f"<b>{html.escape(words.title(card).capitalize())}</b>: {quoted(session.agent, 40)} asks to",
        quoted(f"{card.action} {card.target}", 600),
        "",
    ]
    for field, name, texts in words.rows(card)[1:]:
        limit = _ROW_LIMITS.get(field, _MAX_ITEM_CHARACTERS)
        lines += [f"{name}: {quoted(text, limit)}" for text in texts[:_MAX_LIST_ITEMS]]
        if len(texts) > _MAX_LIST_ITEMS:
            lines.append(f"{name}: <b>[{len(texts) - _MAX_LIST_ITEMS:,} more not shown]</b>")
    if "task" in phone_choices(card):
        lines.append(f"{words.button(card, 'task')}: {words.covers(card, 'task', quoted(card.place, 200))}")
    if outcome is not None:
        lines += ["", f"<b>{f'Answered: {html.escape(outcome)}' if outcome else 'No longer waiting'}</b>"]
    return "\n".join([*lines, f"Session {session.id}"])


def session_named_in(text: str) -> str:
    """The session of a message that `card_text` made. Only the last line counts: the session wrote the others."""
    match = re.search(r"\nSession (\S+)\Z", text)
    return match[1] if match else ""
