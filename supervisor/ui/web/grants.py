"""The stored grants and the task grants of running sessions, and removing one."""

from ...approval import grant_store
from ...approval.control_socket import SessionGone, call, call_each
from ...approval.inbox import LIST_SECONDS
from ...audit.sessions import SessionInfo, all_sessions, find_session
from ...base.errors import StoplineError
from .wire import Json


def grants() -> Json:
    listed, silent = [], []
    for info in filter(SessionInfo.is_running, reversed(all_sessions())):
        try:
            held = call(info, "grants", LIST_SECONDS)
        except SessionGone:
            silent += [info.label] if info.is_running() else []
        else:
            listed += [grant | {"session": info.id, "session_label": info.label} for grant in reversed(held)]
    listed += [grant._asdict() | {"session": ""} for grant in reversed(grant_store.stored_grants())]
    return {"grants": listed, "silent": silent}


def revoke(id: str, session: str = "") -> Json:
    """A task grant is named together with its session."""
    if session:
        was_held = call(find_session(session), "revoke", id=id)
    elif was_held := grant_store.revoke(id):
        call_each(all_sessions(), "revoke", id=id)
    if not was_held:
        raise StoplineError(f"no grant has the id {id}")
    return {}
