"""Noting how a session left the files that it touched, so that later edits can be told from its own."""

import contextlib
import json
import os
import stat
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..audit.sessions import SessionInfo
from ..base.atomic_write import replace_file
from ..base.errors import StoplineError
from ..base.folders import is_within
from ..kernel.files import identity, own_link
from . import files
from .compare import compare_contents, find_relinked
from .coverage import has_a_tools_name
from .history import History
from .journal import EXPIRED, INCOMPLETE, JOURNAL, SEAL, UNDO_FOLDER, finish_journal, read_journal
from .kept_files import KeptFiles
from .tree import FileState, TreeNode

# Past these, a file is known by its size and times alone, which keeps the end of a session quick.
_MAX_DIGESTED_FILE = 4_000_000
_MAX_DIGESTED_BYTES = 100_000_000
# A file is written just after the journal notes its opening.
_WRITING_NANOSECONDS = 100_000_000


EDITED = "it was also edited from outside while the session ran"
_KILLED = "the session was killed, and it may have changed since"


class Sealed(NamedTuple):
    history: History
    store: str  # the folder of the kept files
    ended: int  # in nanoseconds. For a session that was killed, when it was last known to change a file
    is_complete: bool
    records: list[list[Any]]  # the journal's
    additions: list[list[Any]]  # the seal's


def journal_of(session: SessionInfo) -> list[list[Any]] | None:
    store = os.path.join(session.folder, UNDO_FOLDER)
    with contextlib.suppress(FileNotFoundError):
        return read_journal(os.path.join(store, JOURNAL))
    if os.path.exists(os.path.join(session.folder, EXPIRED)):
        raise StoplineError(f"the kept files of session {session.id} were pruned, being past the age or size limit")
    if os.path.isdir(store) and any(name.startswith("journal.") and name != JOURNAL for name in os.listdir(store)):
        raise StoplineError(f"session {session.id} was recorded by another version of Stopline")
    return None


def may_be_from_elsewhere(origin: str, workspace: str | None) -> bool:
    return not (workspace and is_within(origin, workspace)) or has_a_tools_name(origin, workspace)


def load(session: SessionInfo, is_ending: bool = False, settle: bool = True) -> Sealed:
    """A session that has no seal gets one now, unless it is still running."""
    store = os.path.join(session.folder, UNDO_FOLDER)
    journal, seal = os.path.join(store, JOURNAL), os.path.join(store, SEAL)
    is_over = is_ending or not session.is_running()
    if (records := journal_of(session)) is None:
        return Sealed(History(), store, 0, True, [], [])
    history = History().replay(records)
    if os.path.exists(seal):
        notes = _read_seal(seal, history)
        if settle:
            history.settle()
    else:
        was_killed = is_over and not is_ending
        ended = os.stat(journal).st_mtime_ns if was_killed else time.time_ns()
        if is_over:
            finish_journal(journal, ended)
        ended += _WRITING_NANOSECONDS * was_killed
        notes = _Sealer(session, history, store, ended if was_killed else None).run(is_over) | {"ended": ended}
        if is_over:
            _write_seal(seal, notes)
        if not settle:
            history = History().replay(records)
            _apply_seal(history, notes)
    if settle:
        find_relinked(history)
    is_complete = not os.path.exists(os.path.join(store, INCOMPLETE))
    return Sealed(history, store, notes["ended"], is_complete, records, notes["records"])


def _read_seal(path: str, history: History) -> Any:
    """It is applied to the history too."""
    try:
        with open(path, "rb") as file:
            notes = json.load(file)
        _apply_seal(history, notes)
        return notes | {"ended": int(notes["ended"])}
    except (ValueError, KeyError, TypeError) as error:
        raise StoplineError(f"{path} is damaged; delete it to undo the session as one that was killed") from error


def _apply_seal(history: History, notes: Any) -> None:
    history.replay(notes["records"])
    for node, state in zip(history.root.walk(), notes["finals"], strict=True):
        node.final = state and FileState._make(state)


def _write_seal(path: str, seal: dict[str, Any]) -> None:
    # On a full disk the session counts as killed, and is sealed when it is next looked at.
    with contextlib.suppress(StoplineError):
        replace_file(path, json.dumps(seal).encode(), durable=False)


class _Sealer:
    """Completes the journal with what only the disk can tell."""

    def __init__(self, session: SessionInfo, history: History, store: str, killed: int | None) -> None:
        self._session, self._history, self._store, self._killed = session, history, store, killed
        self._records: list[tuple[Any, ...]] = []
        self._digest_allowance = _MAX_DIGESTED_BYTES

    def run(self, is_over: bool) -> dict[str, Any]:
        history = self._history
        self._find_arrivals()
        self._find_other_links()
        for node, folder, status in files.survey(history):
            if status is None:
                self._note("removed", node.path)
            else:
                node.final = self._state(node, folder, status)
        in_order = list(history.root.walk())
        history.settle()
        if is_over:
            with contextlib.suppress(OSError), contextlib.closing(KeptFiles(self._session.folder)) as kept:
                kept.separate_all()
        compare_contents(history.originals, self._store)
        # What replaced a file has handed its state to that file's node.
        finals = [(node.parent.children.get(node.name) or node).final for node in in_order]
        return {"records": self._records, "finals": finals}

    def _note(self, *record: Any) -> None:
        self._records.append(record)
        self._history.apply(*record)

    def _state(self, node: TreeNode, folder: int, status: os.stat_result) -> FileState:
        mode, size, inode = status.st_mode, status.st_size, status.st_ino
        mtime, ctime = status.st_mtime_ns, status.st_ctime_ns
        digest = doubt = ""
        if (size <= _MAX_DIGESTED_FILE and size <= self._digest_allowance) or stat.S_ISLNK(mode):
            digest = files.digest(folder, node.name, status)
            self._digest_allowance -= size if digest else 0
        if not stat.S_ISDIR(mode):
            if self._killed and ctime > self._killed:
                doubt = _KILLED
            elif self._history.was_edited(node, inode, mtime if stat.S_ISREG(mode) and mtime <= ctime else 0):
                doubt = EDITED
        return FileState(mode, size, mtime, ctime, inode, status.st_nlink, digest, doubt)

    def _find_arrivals(self) -> None:
        """What came from a temp or build folder may be the session's own work, of which the journal knows nothing."""
        moved = {node for node in self._history.originals if not node.old and node.is_moved}
        moved.update(self._history.arrivals, self._history.taken)
        for node in [node for node in self._history.root.walk() if node in moved] if moved else ():
            if (status := files.look(path := node.path)) and (node.home is None or self._is_fresh(node, status)):
                self._note("fresh", path)
                pending = [node] if stat.S_ISDIR(status.st_mode) else []
                while pending:
                    pending += self._add_entries(pending.pop())

    def _is_fresh(self, node: TreeNode, status: os.stat_result) -> bool:
        if node in self._history.taken:  # It is rebuildable, so it need not stand in the way if it has no way back.
            folder = node.home and files.look(node.home.path)
            is_free = node.home and not files.look(os.path.join(node.home.path, node.home_name))
            return node.is_moved and not (folder and stat.S_ISDIR(folder.st_mode) and is_free)
        kept = self._history.first_seen.get((status.st_dev, status.st_ino))
        came_back = kept is not None and (kept.links == 1 or stat.S_ISDIR(kept.mode))
        if not came_back and files.birth(node.path) < self._session.started * 1e9:
            return False
        return may_be_from_elsewhere(node.origin, self._session.workspace)

    def _add_entries(self, folder: TreeNode) -> Iterator[TreeNode]:
        with contextlib.suppress(OSError):
            for name, status in files.list_folder(folder.path).items():
                if not folder.children.get(name):
                    self._note("found", os.path.join(folder.path, name))
                entry = folder.children[name]
                if entry and not entry.is_moved and stat.S_ISDIR(status.st_mode):
                    yield entry

    def _find_other_links(self) -> None:
        """A file with several hard links also changed under the names that the session never used."""
        history = self._history
        if not any(old.links > 1 and stat.S_ISREG(old.mode) for old in history.first_seen.values()):
            return
        touched = [node for node in history.originals if node.old and stat.S_ISREG(node.old.mode)]
        known = Counter((node.old.device, node.old.inode) for node in touched if node.old)
        in_git = {node.old.inode for node in touched if node.old and node.old.links > 1 and "/.git/" in node.origin}
        wanted = {
            old.inode: old
            for key, old in history.first_seen.items()
            if stat.S_ISREG(old.mode) and old.links > max(known[key], 1) and old.inode not in in_git
        }
        pending = [self._session.workspace] if wanted and self._session.workspace else []
        while pending:
            with contextlib.suppress(OSError), files.open_folder(path := pending.pop(), os.R_OK | os.X_OK) as folder:
                for entry in list(os.scandir(own_link(folder))):
                    if entry.is_dir(follow_symlinks=False) and entry.name != ".git":
                        pending.append(os.path.join(path, entry.name))
                    elif old := wanted.get(entry.inode()):
                        device, _, birth = identity(folder, entry.name)
                        if device == old.device and birth < self._session.started * 1e9:  # Or the number was reused.
                            self._note("old", os.path.join(path, entry.name), *old)
