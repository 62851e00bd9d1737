"""A session's changes to files, what undo has made of each, and undoing them."""

import itertools
from collections.abc import Callable

from ...approval.live_undo import undo_now
from ...audit.sessions import SessionInfo, find_session
from ...base.errors import StoplineError
from ...base.folders import ancestors
from ...undo import undo as undoing
from ...undo.changes import Change
from ...undo.checkpoints import checkpoints_of, find_checkpoint
from ...undo.diff import diffs, headline
from ...undo.writers import writers_of
from .wire import Json, key_of

MAX_CHANGES = 500
MAX_DIFF_LINES = 2000


def changes(session: str, since: str = "") -> Json:
    info, start = _span(session, since)
    found = undoing.changes(info, start)
    plan = undoing.Report(found, [], []) if not found else undoing.preview(info, since=start)
    remaining = dict.fromkeys(plan.undone, "") | dict(plan.left)
    reasons = dict(zip(_identities(list(remaining)), remaining.values(), strict=True))
    listed = [
        change._asdict() | {"key": key_of(*change), "is_undone": name not in reasons, "left": reasons.get(name, "")}
        for change, name in zip(found[:MAX_CHANGES], _identities(found), strict=False)
    ]
    return {"changes": listed, "count": len(found), "undoable": len(plan.undone), "running": info.is_running()}


def writers(session: str, since: str = "") -> Json:
    """What happened in dependency folders, build folders and caches."""
    info = find_session(session)
    totals, strays = writers_of(info, find_checkpoint(info, since).time if since else 0)
    return {
        "totals": [{"folder": each.folder, "text": str(each)} for each in totals[:MAX_CHANGES]],
        "strays": [each._asdict() for each in strays[:MAX_CHANGES]],
        "count": len(strays),
    }


def checkpoints(session: str) -> Json:
    """Those that files were changed after, the latest first."""
    return {"checkpoints": [each._asdict() for each in checkpoints_of(find_session(session))[::-1] if each.has_changes]}


def _span(session: str, since: str) -> tuple[SessionInfo, int]:
    info = find_session(session)
    return info, find_checkpoint(info, since).number if since else 0


def _identities(found: list[Change]) -> list[tuple[bool, str]]:
    """Whether each is new, and its path before any move. That stays the same when a part is undone."""
    sources = {each.path: each.source for each in found if each.source}

    def first_path(change: Change) -> str:
        if change.action in ("moved", "deleted"):
            return change.source or change.path
        folder = max(sources.keys() & ancestors(change.path), key=len, default="")
        return sources.get(folder, "") + change.path[len(folder) :]

    return [(change.action == "created", first_path(change)) for change in found]


def _find_change(info: SessionInfo, start: int, key: str) -> Change:
    for change in undoing.changes(info, start):
        if key_of(*change) == key:
            return change
    raise StoplineError("the session made no such change")


def diff(session: str, change: str, since: str = "") -> Json:
    info, start = _span(session, since)
    wanted = _find_change(info, start, change)
    lines = (line for each, lines in diffs(info, [wanted.path], start) if each == wanted for line in lines)
    shown = [line.expandtabs(4) for line in itertools.islice(lines, MAX_DIFF_LINES + 1)]
    return {"lines": shown[:MAX_DIFF_LINES], "cut": len(shown) > MAX_DIFF_LINES}


def _undo_by(step: Callable[..., undoing.Report], session: str, change: str, since: str) -> Json:
    """With no change named, all of them."""
    info, start = _span(session, since)
    report = step(info, [_find_change(info, start, change).path] if change else [], since=start)
    return {
        "count": len(report.undone),
        "undone": [headline(each, info.work_folder) for each in report.undone[:MAX_CHANGES]],
        "left": [f"{headline(each, info.work_folder)}: {reason}" for each, reason in report.left],
        "notes": report.notes,
    }


def undo_preview(session: str, change: str = "", since: str = "") -> Json:
    return _undo_by(undoing.preview, session, change, since)


def undo(session: str, change: str = "", since: str = "") -> Json:
    return _undo_by(undo_now, session, change, since)
