"""Dropping old logs, kept files and caches, the oldest first."""

import contextlib
import fcntl
import os
import time

from ..audit.log import LOG_FILE
from ..audit.sessions import SessionInfo, all_sessions
from ..base import folders
from ..base.trees import remove_tree
from ..undo.journal import EXPIRED, UNDO_FOLDER
from ..undo.kept_files import kept_bytes
from . import project_caches

MAX_SESSIONS = 1000
MAX_LOG_DAYS = 90
MAX_LOG_BYTES = 2_000_000_000
MAX_UNDO_DAYS = 14
MAX_UNDO_BYTES = 10_000_000_000

_DAY = 86_400
_INTERVAL_SECONDS = 3600
_LARGE_SESSION_BYTES = 100_000_000


def prune(ended: SessionInfo | None = None) -> None:
    """It looks once an hour, or at once if the session that has just `ended` was large. It never raises OSError."""
    stamp = os.path.join(folders.state_folder(), "pruned")
    with contextlib.suppress(OSError):
        is_recent = 0 <= time.time() - os.stat(stamp).st_mtime < _INTERVAL_SECONDS
        if is_recent and not (ended and kept_bytes(ended.folder) + _log_use(ended)[0] > _LARGE_SESSION_BYTES):
            return
    with contextlib.suppress(OSError), open(stamp, "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        _prune_now()
        for caches in project_caches.past_the_limits(project_caches.all_caches()):
            project_caches.remove(caches)


def _prune_now() -> None:
    log_bytes = undo_bytes = 0
    for count, session in enumerate(reversed(all_sessions()), 1):
        size, last_used = _log_use(session)
        days = (time.time() - last_used) / _DAY
        kept = kept_bytes(session.folder)
        log_bytes, undo_bytes = log_bytes + size, undo_bytes + kept
        if count > MAX_SESSIONS or days > MAX_LOG_DAYS or (log_bytes > MAX_LOG_BYTES and count > 1):
            _discard(session, whole=True)
        elif kept and (days > MAX_UNDO_DAYS or undo_bytes > MAX_UNDO_BYTES):
            _discard(session, whole=False)
    remove_tree(os.path.join(folders.state_folder(), "trash"))


def _log_use(session: SessionInfo) -> tuple[int, float]:
    try:
        status = os.stat(os.path.join(session.folder, LOG_FILE))
    except FileNotFoundError:
        return 0, session.started
    return status.st_size, status.st_mtime


def _discard(session: SessionInfo, whole: bool) -> None:
    """One rename takes it out of sight, so that nobody meets it half deleted."""
    if session.is_running():
        return
    with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
        folder = os.open(session.folder, os.O_RDONLY)
        stack.callback(os.close, folder)
        fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)  # An undo holds it.
        trash = os.path.join(folders.private_folder("trash"), os.urandom(8).hex())
        os.rename(session.folder if whole else os.path.join(session.folder, UNDO_FOLDER), trash)
        if not whole:
            os.mknod(EXPIRED, dir_fd=folder)
