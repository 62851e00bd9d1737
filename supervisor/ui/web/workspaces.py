"""The workspaces and sessions that the page offers."""

import os

from ...audit.sessions import UNDO_ORIGIN, SessionInfo, all_sessions
from ...base import folders
from ...base.errors import StoplineError
from .wire import Json, key_of


def place_of(session: SessionInfo) -> str:
    return session.workspace or session.cwd


def sessions_by_place() -> dict[str, list[SessionInfo]]:
    """Newest first. The place where the page was started leads, if a session ran there."""
    found: dict[str, list[SessionInfo]] = {}
    for info in reversed(all_sessions()):
        found.setdefault(place_of(info), []).append(info)
    here = folders.find_workspace(os.getcwd()) or os.getcwd()
    found.setdefault(here, [])
    return dict(sorted(found.items(), key=lambda item: item[0] != here or not item[1]))


def find_place(key: str) -> tuple[str, list[SessionInfo]]:
    for path, sessions in sessions_by_place().items():
        if key_of(path) == key:
            return path, sessions
    raise StoplineError("that workspace has no sessions any more")


def workspace_at(place: str) -> str | None:
    return place if folders.find_workspace(place) == place else None


def workspaces() -> Json:
    def shown(info: SessionInfo) -> Json:
        state = {"running": info.is_running(), "is_undo": info.origin == UNDO_ORIGIN}
        return {"id": info.id, "label": info.label, "started": info.started, **state}

    listed = [
        {"key": key_of(path), "path": path, "sessions": list(map(shown, sessions))}
        for path, sessions in sessions_by_place().items()
    ]
    return {"home": folders.home(), "workspaces": listed}
