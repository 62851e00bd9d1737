"""A session's changes to files, what undo has made of each, and undoing them."""

import itertools
from collections.abc import Callable

from ...audit.sessions import SessionInfo, find_session
from ...base.errors import StoplineError
from ...base.folders import ancestors
from ...undo import undo as undoing
from ...undo.changes import Change
from ...undo.diff import diffs, headline
from .wire import Json, key_of
from .workspaces import place_of

MAX_CHANGES = 500
MAX_DIFF_LINES = 2000


def changes(session: str) -> Json:
    info = find_session(session)
    found = undoing.changes(info)
    is_running = info.is_running()
    plan = undoing.Report(found, [], []) if is_running or not found else undoing.preview(info)
    remaining = dict.fromkeys(plan.undone, "") | dict(plan.left)
    reasons = dict(zip(_identities(list(remaining)), remaining.values(), strict=True))
    listed = [
        change._asdict() | {"key": key_of(*change), "is_undone": name not in reasons, "left": reasons.get(name, "")}
        for change, name in zip(found[:MAX_CHANGES], _identities(found), strict=False)
    ]
    return {"changes": listed, "count": len(found), "undoable": len(plan.undone), "running": is_running}


def _identities(found: list[Change]) -> list[tuple[bool, str]]:
    """Whether each is new, and its path before any move. That stays the same when a part is undone."""
    sources = {each.path: each.source for each in found if each.source}

    def first_path(change: Change) -> str:
        if change.action in ("moved", "deleted"):
            return change.source or change.path
        folder = max(sources.keys() & ancestors(change.path), key=len, default="")
        return sources.get(folder, "") + change.path[len(folder) :]

    return [(change.action == "created", first_path(change)) for change in found]


def _find_change(info: SessionInfo, key: str) -> Change:
    for change in undoing.changes(info):
        if key_of(*change) == key:
            return change
    raise StoplineError("the session made no such change")


def diff(session: str, change: str) -> Json:
    info = find_session(session)
    wanted = _find_change(info, change)
    lines = (line for each, lines in diffs(info, [wanted.path]) if each == wanted for line in lines)
    shown = [line.expandtabs(4) for line in itertools.islice(lines, MAX_DIFF_LINES + 1)]
    return {"lines": shown[:MAX_DIFF_LINES], "cut": len(shown) > MAX_DIFF_LINES}


def _undo_by(step: Callable[..., undoing.Report], session: str, change: str) -> Json:
    """With no change named, all of them."""
    info = find_session(session)
    report = step(info, [_find_change(info, change).path] if change else [])
    return {
        "count": len(report.undone),
        "undone": [headline(each, place_of(info)) for each in report.undone[:MAX_CHANGES]],
        "left": [f"{headline(each, place_of(info))}: {reason}" for each, reason in report.left],
        "notes": report.notes,
    }


def undo_preview(session: str, change: str = "") -> Json:
    return _undo_by(undoing.preview, session, change)


def undo(session: str, change: str = "") -> Json:
    return _undo_by(undoing.undo, session, change)
