"""The waiting cards as the page shows them, and answering one."""

from ...approval import card_text, control_socket
from ...approval.inbox import Waiting, answer_card
from ...audit.sessions import find_session
from ...base.errors import StoplineError
from .wire import Json, command_lines


def shown_card(entry: Waiting) -> Json:
    session, card = entry
    heading, *rows = card_text.rows(card._replace(command="", cwd="" if card.cwd == card.workspace else card.cwd))
    return {
        "id": card.id,
        "session": {"id": session.id, "label": session.label, "agent": session.agent, "started": session.started},
        "workspace": card.workspace or card.cwd,
        "raised": card.raised,
        "title": card_text.title(card),
        "is_grave": card.kind in card_text.GRAVE_KINDS,
        "action": heading.name,
        "target": "" if card.target == card.command else card.target,
        "command": command_lines(card.command, card.highlight),
        "rows": [row._asdict() for row in rows],
        "place": card.place if {"task", "project", "always", "routine"} & set(card.choices) else "",
        "choices": [(choice, card_text.button(card, choice)) for choice in card.choices],
    }


def answer(session: str, card: str, answer: str) -> Json:
    answer_card(card, answer, "web", session)
    return {}


def end_session(session: str, card: str) -> Json:
    """Even if the card has closed while the person was confirming."""
    try:
        answer(session, card, "cancel")
    except StoplineError:
        control_socket.call_each([find_session(session)], "cancel")
    return {}
