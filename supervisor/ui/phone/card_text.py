"""A card as a Telegram message. Everything that leaves the machine is made here, with its secrets masked."""

import hashlib
import html
import os
import re
from typing import Any

from ...approval.card import Card
from ...audit.sessions import SessionInfo
from ...base.secrets import is_secret_name, mask
from ...base.text import printable

_BUTTONS = {"once": "Approve once", "task": "Allow for this task", "deny": "Deny"}
_MAX_LIST_ITEMS = 4


def phone_choices(card: Card) -> list[str]:
    return [answer for answer in _BUTTONS if answer in card.choices and (answer != "task" or card.kind == "stop_line")]


def card_key(card: Card) -> str:
    """Names one card of one session within the 64 bytes that a button can carry."""
    return hashlib.sha256(f"{card.session} {card.id} {card.raised!r}".encode()).hexdigest()[:32]


def keyboard(card: Card) -> dict[str, Any]:
    labels = _BUTTONS | dict(card.labels)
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
        f"<b>{html.escape(card.kind.replace('_', ' ').capitalize())}</b>: {quoted(session.agent, 40)} asks to",
        quoted(f"{card.action} {card.target}", 600),
        *_listed("Also", card.also),
        "",
    ]
    if card.command and card.command != card.target:
        lines.append(f"Command: {quoted(card.command, 1000)}")
    lines += [f"In: {quoted(card.cwd, 150)}", f"Why: {quoted(card.reason, 250)}", *_listed("Would lose", card.loss)]
    if card.alternative:
        lines.append(f"Safer: {quoted(card.alternative, 150)}")
    if "task" in phone_choices(card):
        lines.append(f"The task's grant covers: {quoted(card.place, 200)}")
    if outcome is not None:
        lines += ["", f"<b>{f'Answered: {html.escape(outcome)}' if outcome else 'No longer waiting'}</b>"]
    return "\n".join([*lines, f"Session {session.id}"])


def session_named_in(text: str) -> str:
    """The session of a message that `card_text` made. Only the last line counts: the session wrote the others."""
    match = re.search(r"\nSession (\S+)\Z", text)
    return match[1] if match else ""


def _listed(title: str, items: tuple[str, ...]) -> list[str]:
    lines = [f"{title}: {quoted(item, 110)}" for item in items[:_MAX_LIST_ITEMS]]
    left_out = len(items) - _MAX_LIST_ITEMS
    return lines + ([f"{title}: <b>[{left_out:,} more not shown]</b>"] if left_out > 0 else [])
