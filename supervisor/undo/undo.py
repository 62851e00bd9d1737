"""What a session changed, and taking it back.

Every session ends in `seal`, and most that are short changed nothing, so the modules that do the work load late.
"""

import contextlib
import fcntl
import gc
import os
import shlex
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from ..audit import sessions
from ..audit.log import LOG_FILE, Log
from ..audit.sessions import UNDO_ORIGIN, SessionInfo
from ..base.errors import StoplineError
from ..base.trees import remove_tree
from ..kernel.files import closing
from ..kernel.space import is_full
from .journal import SEAL, UNDO_FOLDER
from .recorder import Recorder

if TYPE_CHECKING:
    from .changes import Change
    from .final_state import Sealed
    from .plan import UndoPlan

_LOCK_FILES = ("package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "uv.lock", "poetry.lock")
_MAX_NAMED = 10
_CarryOut = Callable[["UndoPlan"], tuple[str, int]]  # It returns the last two fields of the report.


class Summary(NamedTuple):
    created: int = 0
    changed: int = 0
    deleted: int = 0
    moved: int = 0
    changes: tuple["Change", ...] = ()
    is_complete: bool = True

    def __bool__(self) -> bool:
        return bool(self.changes) or not self.is_complete

    def __str__(self) -> str:
        """Such as "2 created, 1 deleted"."""
        counts = zip(self._fields, self[:4], strict=False)
        parts = [f"{count:,} {word}" for word, count in counts if count]
        unrecorded = [] if self.is_complete else ["changes that the state folder had no room to record"]
        return ", ".join(parts + unrecorded) or "no changes"


class Report(NamedTuple):
    undone: list["Change"]  # the session's changes that are, or would be, taken back
    left: list[tuple["Change", str]]  # those that stay, each with the reason
    notes: list[str]
    session: str = ""  # the undo's own session, if it can be undone in turn
    checkpoint: int = 0  # or, if the session was running, the checkpoint just before the undo


def seal(session: SessionInfo) -> Summary:
    """Note how the session left its files. Call it once the last of its processes has ended."""
    if not os.path.exists(os.path.join(session.folder, UNDO_FOLDER)):
        return Summary()
    from .final_state import load

    with _locked(session), _without_collections():
        found = tuple(_net_changes(sealed := load(session, is_ending=True)))
    return Summary(**Counter(str(change.action) for change in found), changes=found, is_complete=sealed.is_complete)


def changes(session: SessionInfo, since: int = 0) -> list["Change"]:
    """The net changes in order of path; for a running session, those so far. `since` is a checkpoint's number."""
    from .chain import load_settled

    with _without_collections():
        return _net_changes(load_settled(session, since))


def _net_changes(sealed: "Sealed") -> list["Change"]:
    from .changes import net_changes
    from .git_folders import find_repositories

    return list(net_changes(sealed.history, find_repositories(sealed.history)).values())


@contextlib.contextmanager
def _without_collections() -> Iterator[None]:
    """The tree only grows, so looking for garbage in it again and again is wasted time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def preview(session: SessionInfo, paths: Iterable[str] = (), force: bool = False, since: int = 0) -> Report:
    """What `undo` would do."""
    with _locked(session), _without_collections():
        return _undo(session, _absolute(paths), force, since, None)


def undo(session: SessionInfo, paths: Iterable[str] = (), force: bool = False, since: int = 0) -> Report:
    """Take back the changes at or beneath `paths`, or all. `force` also overwrites what has changed since."""
    if session.is_running():
        raise StoplineError(f"session {session.id} is still running, so only its supervisor can undo it")
    chosen = _absolute(paths)
    with _locked(session), _without_collections():
        return _undo(session, chosen, force, since, lambda plan: (_carry_out(session, chosen, plan), 0))


def undo_while_running(session: SessionInfo, paths: list[str], force: bool, since: int, carry_out: _CarryOut) -> Report:
    """For its supervisor, which must hold back its changes."""
    with _locked(session):
        if os.path.exists(os.path.join(session.folder, UNDO_FOLDER, SEAL)):
            raise StoplineError(f"nothing was undone, because session {session.id} has just ended; try again")
        return _undo(session, _absolute(paths), force, since, carry_out)


def session_to_undo(paths: Iterable[str] = (), force: bool = False) -> SessionInfo:
    """The latest session here. Repeating an undo takes it back; with other paths, or with force, it goes on."""
    here = sessions.sessions_around()
    if here and here[-1].origin == UNDO_ORIGIN:
        _, _, undone, *earlier_paths = here[-1].command
        if earlier_paths == _absolute(paths) and not force:
            return here[-1]
        if earlier_paths or force:
            return sessions.find_session(undone)
    return sessions.find_session(None)


def overlapping(session: SessionInfo) -> list[SessionInfo]:
    """The other sessions here that changed files while it ran."""

    def ended(info: SessionInfo) -> float:
        with contextlib.suppress(OSError):
            return time.time() if info.is_running() else os.stat(os.path.join(info.folder, LOG_FILE)).st_mtime
        return info.started

    others = (info for info in sessions.sessions_around() if info.id != session.id and info.origin != UNDO_ORIGIN)
    return [
        info
        for info in others
        if session.started < ended(info)
        and info.started < ended(session)
        and os.path.exists(os.path.join(info.folder, UNDO_FOLDER))
    ]


@contextlib.contextmanager
def _locked(session: SessionInfo) -> Iterator[None]:
    with closing(os.open(session.folder, os.O_RDONLY)) as folder:
        fcntl.flock(folder, fcntl.LOCK_EX)  # Against another undo, sealing and pruning.
        yield


def _absolute(paths: Iterable[str]) -> list[str]:
    return sorted({os.path.abspath(path) for path in paths})


def _undo(session: SessionInfo, paths: list[str], force: bool, since: int, carry_out: _CarryOut | None) -> Report:

    from .plan import UndoPlan

    plan = UndoPlan(session, paths, force, since)
    # Restoring moves the nodes, so they are described first.
    roots = {member: found.root for found in plan.repositories for member in found.members}
    planned = plan.listed()
    described = {node: plan.describe(node) for node in (roots.get(node, node) for node in [*plan.steps, *plan.left])}
    if saved := [node for node in plan.steps if node.saved and (node.gone or node.is_rewritten)]:
        names = ", ".join(os.path.relpath(node.origin, session.work_folder) for node in saved[:_MAX_NAMED])
        more = f" and {len(saved) - _MAX_NAMED:,} more" * (len(saved) > _MAX_NAMED)
        plan.notes.append(f"Back to what was last saved from outside while the session ran: {names}{more}")
        plan.notes.append(f"For the versions from before it: stopline undo {session.short_id} --since launch [PATH]")
    way_back = carry_out(plan) if carry_out and plan.steps else ("", 0)
    left: dict[Change, str] = {}
    for node, reason in plan.left.items():
        if node not in plan.by_products:
            left.setdefault(described[roots.get(node, node)], reason)
    undone = [change for change in planned.values() if change not in left]
    if undone and (not any(way_back) if carry_out else plan.lacks_room):
        plan.notes.append("There is no room to keep all of the session's own work, so this undo can't be taken back.")
    if any(os.path.basename(change.path).endswith(_LOCK_FILES) for change in undone):
        plan.notes.append("Installed packages, such as those in node_modules or .venv, stay. Install them again.")
    if plan.forcible & plan.left.keys():
        command = shlex.join([*plan.command, "--force", *paths])
        plan.notes.append(f"To overwrite what has been edited, which can be undone too: {command}")
    return Report(undone, sorted(left.items(), key=lambda item: (item[0].path, item)), plan.notes, *way_back)


def _carry_out(session: SessionInfo, paths: list[str], plan: "UndoPlan") -> str:
    """An undo is a session of its own, with a log and kept files. Returns its id, if all could be kept."""
    from .restore import Restorer

    planned = plan.listed().values()
    own = session._replace(
        id=sessions.new_id(),
        started=time.time(),
        command=[*plan.command, *paths],
        agent="stopline",
        origin=UNDO_ORIGIN,
    )
    with contextlib.ExitStack() as stack:

        def begin() -> Log:
            stack.callback(os.close, sessions.register(own))
            log = stack.enter_context(contextlib.closing(Log(own)))
            log.write({"event": "start", "command": own.command, "cwd": own.cwd})
            return log

        log = None
        try:
            log = begin()
        except (OSError, StoplineError) as error:
            remove_tree(own.folder)
            cause = error.__cause__ or error
            if not (isinstance(cause, OSError) and is_full(cause)):  # On a full disk, undoing is what makes room.
                raise StoplineError(f"nothing was undone, because the undo can't be recorded: {error}") from error
        stack.callback(seal, own)
        restorer = Restorer(plan, stack.enter_context(contextlib.closing(Recorder(own.folder))))
        restorer.run()
        can_be_undone = log is not None and restorer.is_all_kept
        failed = {node.path for node in plan.left}
        with contextlib.suppress(OSError, StoplineError):  # The work is done, and the person must hear so.
            log = log or begin()
            targets = (change.path for change in planned if change.path not in failed)
            log.write_all({"event": "change", "action": "undo", "target": target} for target in targets)
            log.write({"event": "end", "status": int(bool(plan.left))})
    return own.id if can_be_undone else ""
