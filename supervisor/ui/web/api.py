"""What the page can ask and do. Every argument is text."""

import hashlib
import inspect
import itertools
import os
import shlex
from collections.abc import Callable
from typing import Any

from ...approval import grant_store
from ...approval.control_socket import call_each
from ...approval.inbox import CardClosed, waiting_cards
from ...audit.reader import latest_records
from ...audit.sessions import SessionInfo, all_sessions, find_session
from ...base import folders
from ...base.errors import StoplineError
from ...settings import saving, summary, warnings
from ...settings.layers import read_layers, shipped_agents
from ...settings.load import load
from ...settings.model import Config, PolicyOptions, Profile, Settings
from ...settings.profiles import find_profile, readable_profiles
from ...undo import undo as undoing
from ...undo.changes import Change
from ...undo.diff import diffs, headline

PAGE_RECORDS = 100
MAX_CHANGES = 500
MAX_DIFF_LINES = 2000

Json = dict[str, Any]


def check_arguments(function: Callable[..., Any], arguments: Any) -> None:
    inspect.signature(function).bind(**arguments)
    if not all(isinstance(value, str) for value in arguments.values()):
        raise TypeError("every argument must be text")


def _key(path: str) -> str:
    """The page sees a path only in its printable form, so it names one by this."""
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]


def _place_of(session: SessionInfo) -> str:
    return session.workspace or session.cwd


def _here() -> str:
    return folders.find_workspace(os.getcwd()) or os.getcwd()


def workspaces() -> Json:
    """Each with its sessions, newest first. The one where the page was started comes first, if a session ran there."""
    found: dict[str, list[Json]] = {}
    for info in reversed(all_sessions()):
        shown = {**info._asdict(), "command": shlex.join(info.command)[:200], "running": info.is_running()}
        found.setdefault(_place_of(info), []).append(shown)
    here = _here()
    found.setdefault(here, [])
    order = sorted(found, key=lambda path: path != here or not found[path])
    listed = [{"key": _key(path), "path": path, "sessions": found[path]} for path in order]
    return {"home": folders.home(), "workspaces": listed}


def _workspace(key: str) -> str | None:
    for path in {_here(), *map(_place_of, all_sessions())}:
        if _key(path) == key:
            return path if folders.find_workspace(path) == path else None
    raise StoplineError("that workspace has no sessions any more")


def answer(session: str, card: str, answer: str) -> Json:
    entry = next((entry for entry in waiting_cards(session) if entry.card.id == card), None)
    if entry is None:
        raise CardClosed(card)
    entry.answer(answer, "web")
    return {}


def records(
    workspace: str,
    session: str = "",
    cursor: str = "",
    event: str = "",
    kind: str = "",
    outcome: str = "",
    text: str = "",
) -> Json:
    """Newest first, one session after another. The reply's `cursor` leads to the next page."""
    chosen = [
        info for info in reversed(all_sessions()) if _key(_place_of(info)) == workspace and session in ("", info.id)
    ]
    resumed, _, seq = cursor.partition(" ")
    if cursor and not (seq.isdecimal() and len(seq) < 20):
        raise StoplineError("that is not a cursor")
    field = "verdict" if outcome in ("allow", "deny") else "answer"
    filters = {"event": event, "kind": kind, field: outcome, "text": text}
    found: list[Json] = []
    for info in itertools.dropwhile(lambda info: bool(cursor) and info.id != resumed, chosen):
        latest = latest_records(info, PAGE_RECORDS - len(found), int(seq) if info.id == resumed else None, **filters)
        found += [{**record, "agent": info.agent} for record in latest]
        if len(found) == PAGE_RECORDS:
            return {"records": found, "cursor": f"{info.id} {found[-1]['seq']}"}
    return {"records": found, "cursor": ""}


def grants() -> Json:
    return {"grants": [grant._asdict() for grant in reversed(grant_store.stored_grants())]}


def revoke(id: str) -> Json:
    if not grant_store.revoke(id):
        raise StoplineError(f"no grant has the id {id}")
    call_each(all_sessions(), "revoke", id=id)
    return {}


def _settings(workspace: str | None, profile: Profile | None = None) -> Settings:
    return load(PolicyOptions(), workspace, "", launching=False, profile=profile)


def rules(workspace: str) -> Json:
    """In the order in which they are read: the last match wins."""
    path = _workspace(workspace)
    settings, layers = _settings(path), read_layers(path, Config())
    listed = [{**rule._asdict(), "agent": "", "bound": False} for rule in settings.ruleset.rules]
    listed += [{**rule._asdict(), "agent": "", "bound": True} for rule in layers.untrusted.rules]
    for config in (shipped_agents(), layers.own, layers.project):
        is_bound = config is layers.untrusted
        for agent, own in config.agents.items():
            listed += [{**rule._asdict(), "agent": agent, "bound": is_bound} for rule in own]
    return {
        "rules": listed,
        "keys": settings.ruleset.keys,
        "not_keys": settings.ruleset.not_keys,
        "notices": settings.notices,
        "files": list(filter(None, (layers.own.file, layers.project.file))),
        "shipped": folders.shipped("profiles"),
    }


def _warnings_of(profile: Profile) -> list[str]:
    """Those that this profile adds. No project is consulted, since one could hide them by lowering the level."""
    usual, chosen = (
        warnings.unconfirmed(s.autonomy, s.ruleset) for s in (_settings(None, Profile()), _settings(None, profile))
    )
    return [text.strip() for subject, text in chosen if (subject, text) not in usual]


def profiles(workspace: str) -> Json:
    path = _workspace(workspace)
    try:
        selected, problem = _settings(path), ""
    except StoplineError as error:  # Picking another is the way out of a broken selection.
        selected, problem = _settings(path, Profile(name="")), str(error)
    before = summary.column(selected)
    listed = []
    for profile in readable_profiles():
        shown = _settings(path, profile)
        listed.append(
            {
                "name": profile.name,
                "description": profile.description,
                "terms": summary.terms(shown),
                "matrix": [(row[0], cell, before[row]) for row, cell in summary.column(shown).items()],
                "differences": summary.differences(selected, shown),
                "instructions": profile.instructions.splitlines(),
                "warnings": _warnings_of(profile),
            }
        )
    return {"selected": selected.profile.name, "problem": problem, "profiles": listed}


def select_profile(name: str) -> Json:
    profile = find_profile(name)
    if _warnings_of(profile):
        raise StoplineError(f"{profile.name} takes a confirmed warning; run `stopline policy set {profile.name}`")
    saving.select_profile(profile.name)
    return {}


def changes(session: str) -> Json:
    info = find_session(session)
    found = undoing.changes(info)
    listed = [{**change._asdict(), "key": _key(change.path)} for change in found[:MAX_CHANGES]]
    return {"changes": listed, "count": len(found), "running": info.is_running()}


def _chosen_paths(info: SessionInfo, change: str) -> list[str]:
    """No path means every change."""
    paths = [each.path for each in undoing.changes(info) if _key(each.path) == change] if change else []
    if change and not paths:
        raise StoplineError("the session made no such change")
    return paths


def diff(session: str, change: str) -> Json:
    info = find_session(session)
    paths = _chosen_paths(info, change)
    lines = (line for each, lines in diffs(info, paths) if each.path in paths for line in lines)
    shown = [line.expandtabs(4) for line in itertools.islice(lines, MAX_DIFF_LINES + 1)]
    return {"lines": shown[:MAX_DIFF_LINES], "cut": len(shown) > MAX_DIFF_LINES}


def _undo_by(step: Callable[..., undoing.Report], session: str, change: str) -> Json:
    info = find_session(session)
    report = step(info, _chosen_paths(info, change))

    def line(change: Change) -> str:
        return headline(change, _place_of(info))

    return {
        "count": len(report.undone),
        "undone": [line(change) for change in report.undone[:MAX_CHANGES]],
        "left": [f"{line(change)}: {reason}" for change, reason in report.left],
        "notes": report.notes,
        "session": report.session,
    }


def undo_preview(session: str, change: str = "") -> Json:
    return _undo_by(undoing.preview, session, change)


def undo(session: str, change: str = "") -> Json:
    return _undo_by(undoing.undo, session, change)


def _by_name(*functions: Callable[..., Json]) -> dict[str, Callable[..., Json]]:
    return {function.__name__: function for function in functions}


QUERIES = _by_name(workspaces, records, grants, rules, profiles, changes, diff, undo_preview)
ACTIONS = _by_name(answer, revoke, select_profile, undo)
