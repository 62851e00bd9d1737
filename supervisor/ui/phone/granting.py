"""A grant for the task, made from a message in which the owner names the place."""

import re
import time
from typing import Any

from ...approval import control_socket
from ...approval.named_grants import grant_for
from ...approval.permission_sentences import permission_in
from ...audit.sessions import SessionInfo, all_sessions
from ...base.errors import StoplineError
from ...policy.model import Origin
from .card_text import quoted, session_named_in

_FRESH_SECONDS = 300
_MAX_LISTED_SESSIONS = 10
_EXAMPLE = "you can delete anything in ~/Projects/site today"


def grant_from(message: dict[str, Any]) -> str:
    """Act on the owner's message, and return the reply, which says what was understood."""
    if "forward_origin" in message or "via_bot" in message:
        return "Nothing was granted: only your own words count, not a forwarded message."
    text = message.get("text", "")
    prefixed = re.fullmatch(r"([0-9a-f-]{6,}): *(.*)", text, re.IGNORECASE)
    permission = permission_in(prefixed[2] if prefixed else text)
    if permission is None:
        return f"Nothing was granted. To allow something for the task, name one place in full: {quoted(_EXAMPLE)}"
    if time.time() - message["date"] > _FRESH_SECONDS:
        return "Nothing was granted: that message reached the computer too late. Send it again if it still holds."
    name = prefixed[1].lower() if prefixed else session_named_in(message.get("reply_to_message", {}).get("text", ""))
    sessions = [session for session in _running_since(message["date"]) if session.id.endswith(name)]
    if len(sessions) != 1:
        return _which_one(sessions)
    try:
        grant = grant_for(*permission)
        control_socket.call(sessions[0], "allow", grant=grant._asdict())
    except StoplineError as error:
        return f"Nothing was granted: {quoted(str(error))}"
    return (
        f"Allowed for this task: {quoted(f'{grant.action} {grant.place}', 1000)}\n"
        f"For {_described(sessions[0])}, until it ends or 12 hours pass.\nSession {sessions[0].id}"
    )


def _running_since(sent: int) -> list[SessionInfo]:
    """A message can't have meant a session that began after it. Its date is in whole seconds."""
    return [
        session
        for session in all_sessions()
        if session.started < sent + 1 and session.origin != Origin.CHANNEL_OTHER and session.is_running()
    ]


def _which_one(sessions: list[SessionInfo]) -> str:
    if not sessions:
        return "Nothing was granted: no such session was running when you wrote that."
    listed = [f"<code>{session.id[-6:]}:</code> {_described(session)}" for session in sessions[-_MAX_LISTED_SESSIONS:]]
    question = "Nothing was granted, as several sessions are running. Reply to a card, or start the sentence with:"
    return "\n".join([question, *listed])


def _described(session: SessionInfo) -> str:
    return f"{quoted(session.agent, 40)} in {quoted(session.work_folder, 150)}"
