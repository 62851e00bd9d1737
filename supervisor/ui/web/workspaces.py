"""The workspaces and sessions that the page offers."""

import os

from ...audit.sessions import UNDO_ORIGIN, SessionInfo, all_sessions
from ...base import folders
from ...base.errors import StoplineError
from .wire import Json, key_of


def sessions_by_folder() -> dict[str, list[SessionInfo]]:
    """Newest first. The folder where the page was started leads, if a session ran there."""
    found: dict[str, list[SessionInfo]] = {}
    for info in reversed(all_sessions()):
        found.setdefault(info.work_folder, []).append(info)
    here = folders.find_workspace(os.getcwd()) or os.getcwd()
    found.setdefault(here, [])
    return dict(sorted(found.items(), key=lambda item: item[0] != here or not item[1]))


def find_folder(key: str) -> tuple[str, list[SessionInfo]]:
    for path, sessions in sessions_by_folder().items():
        if key_of(path) == key:
            return path, sessions
    raise StoplineError("that workspace has no sessions any more")


def workspace_at(folder: str) -> str | None:
    return folder if folders.find_workspace(folder) == folder else None


def workspaces() -> Json:
    def shown(info: SessionInfo) -> Json:
        state = {"running": info.is_running(), "is_undo": info.origin == UNDO_ORIGIN}
        return {"id": info.id, "label": info.label, "started": info.started, **state}

    listed = [
        {"key": key_of(path), "path": path, "sessions": list(map(shown, sessions))}
        for path, sessions in sessions_by_folder().items()
    ]
    return {"home": folders.home(), "workspaces": listed}
