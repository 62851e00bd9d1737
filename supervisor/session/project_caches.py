"""Each project's package caches: where they are, whether they are in use, and removing them."""

import contextlib
import fcntl
import os
import time
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from ..base import folders, json_store
from ..base.errors import StoplineError
from ..base.projects import project_of
from ..base.trees import remove_tree, walk

FORMAT = 1
MAX_UNUSED_DAYS = 30
MAX_BYTES = 20_000_000_000

_DAY = 86_400
_LOCK, _RECORD = "in-use", "caches.json"


class ProjectCaches(NamedTuple):
    folder: str
    project: str  # empty if no session has recorded it
    last_used: float
    size: int


def cache_folder(workspace: str) -> str:
    """One for a repository and all its worktrees."""
    path = os.fsencode(project := project_of(workspace))
    return f"{_top()}/{os.path.basename(project)[:40]}-{zlib.crc32(path):08x}{zlib.adler32(path):08x}"


def _top() -> str:
    return os.path.join(folders.xdg("XDG_CACHE_HOME", ".cache"), "stopline")


def records_folder(caches: str) -> str:
    """What is known of a project is kept where its sessions can't change it."""
    return folders.private_folder("projects", os.path.basename(caches))


def _open_lock(caches: str) -> int:
    return os.open(f"{records_folder(caches)}/{_LOCK}", os.O_RDWR | os.O_CREAT, 0o600)


@contextlib.contextmanager
def using(caches: str, workspace: str) -> Iterator[None]:
    """They are not removed meanwhile, and are measured again afterwards."""
    lock = _open_lock(caches)
    try:
        fcntl.flock(lock, fcntl.LOCK_SH)
        yield
        with contextlib.suppress(OSError):
            if os.path.isdir(caches):
                _record(ProjectCaches(caches, project_of(workspace), time.time(), 0))
    finally:
        os.close(lock)


def _record(caches: ProjectCaches) -> None:
    file = f"{records_folder(caches.folder)}/{_RECORD}"
    json_store.write(file, FORMAT, project=caches.project, last_used=caches.last_used, size=caches.size)


def all_caches() -> list[ProjectCaches]:
    """The most recently used first."""
    found = []
    with contextlib.suppress(FileNotFoundError), os.scandir(_top()) as entries:
        for entry in entries:
            with contextlib.suppress(OSError):
                if entry.is_dir(follow_symlinks=False):
                    found.append(_measured(entry.path))
    return sorted(found, key=lambda caches: -caches.last_used)


def _measured(folder: str) -> ProjectCaches:
    recorded = None
    with contextlib.suppress(StoplineError):
        file = f"{records_folder(folder)}/{_RECORD}"
        recorded = json_store.read(file, FORMAT, lambda fields: ProjectCaches(folder, **fields))
    caches = recorded or ProjectCaches(folder, "", os.stat(folder).st_mtime, 0)
    if not caches.size:
        caches = caches._replace(size=_bytes_in(folder))
        with contextlib.suppress(OSError):  # A full disk is when cleaning matters most.
            _record(caches)
    return caches


def _bytes_in(folder: str) -> int:
    total = 0
    for here in walk(folder, skips_errors=True):
        for name in here.others:
            with contextlib.suppress(OSError):
                total += os.lstat(name, dir_fd=here.descriptor).st_blocks * 512
    return total


def past_the_limits(latest_first: list[ProjectCaches]) -> Iterator[ProjectCaches]:
    """The latest stay whatever their size, or a large project would download everything each day."""
    total = 0
    for caches in latest_first:
        is_gone = bool(caches.project) and not os.path.exists(caches.project)
        is_old = time.time() - caches.last_used > MAX_UNUSED_DAYS * _DAY
        if is_gone or is_old or (total and total + caches.size > MAX_BYTES):
            yield caches
        else:
            total += caches.size


def remove(caches: ProjectCaches) -> bool:
    """False if a session is using them."""
    lock = _open_lock(caches.folder)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        remove_tree(caches.folder)
        with contextlib.suppress(FileNotFoundError):
            os.unlink(f"{records_folder(caches.folder)}/{_RECORD}")
        return True
    except BlockingIOError:
        return False
    finally:
        os.close(lock)
