"""Key files that hold no secret from the session: those that it wrote itself, and those that git has committed."""

import contextlib
import os
import select
import threading

from ..base.projects import work_tree_around
from ..base.threads import in_thread
from ..kernel import inotify
from ..kernel.files import has_event
from ..policy.model import Asker, Kind, Request
from ..policy.path_labels import Zone
from ..state.live_policy import LivePolicy
from ..state.shared_memory import Mark
from .workspace_view import LiveWorkspace, read_exactly

_MAX_COMMITTED_BYTES = 16 << 20


class OwnKeys:
    """A .env that the session made is its own only until the person fills it in, so each write's end is noted."""

    def __init__(self, world: LiveWorkspace, view: LivePolicy) -> None:
        self._world, self._view, self._marks = world, view, view.shared.marks
        self._committed: set[tuple[str, int]] = set()  # by path, and the hash of its contents
        self._lock = threading.Lock()
        self._events = -1
        self._folders: dict[int, str] = {}
        self._being_written: set[str] = set()
        self._as_left: dict[tuple[int, int], tuple[int, int]] = {}

    def expect(self, path: str, identity: tuple[int, int] | None = None) -> None:
        """For a file that is not there yet, the worker says which it is. A rename may put any other at this path."""
        with self._lock, contextlib.suppress(OSError):  # Without a watch the file is simply a key.
            if self._events < 0:
                self._events = inotify.create()
                in_thread(self._follow)
            self._note_events()
            folder = os.path.dirname(path)
            self._folders[inotify.watch(self._events, folder, inotify.IN_CLOSE_WRITE | inotify.IN_MOVED_TO)] = folder
            self._marks.set(Mark.KEY_BEING_WRITTEN, path, identity)
            self._being_written.add(path)

    def reconsidered(self, request: Request, asker: Asker) -> Request:
        """A key that holds nothing new is a file like any other."""
        if request.kind is not Kind.KEY or not self._holds_nothing_new(request, asker):
            return request
        zone = self._world.zone(request.target)
        if request.action != "read" and zone in ("workspace", "rebuildable"):
            return request._replace(kind=Kind.EDIT)
        return request._replace(
            kind=Kind.FREE if zone != "outside" or self._world.made(request.target) else Kind.EXTERNAL
        )

    def _holds_nothing_new(self, request: Request, asker: Asker) -> bool:
        if request.identity is None:
            return False
        if self._is_as_the_session_left_it(request):
            return True
        content = self._content_of(request)
        if content is None:
            return False
        if os.path.basename(asker.executable) == "git" and self._is_in_the_repository(request.target, content):
            return True
        path = request.target
        return self._needs_no_guard_once_committed(path, content) and self._is_at_head(path, content)

    def _is_as_the_session_left_it(self, request: Request) -> bool:
        with self._lock, contextlib.suppress(OSError):
            status = os.lstat(path := request.target)
            if self._events >= 0 and (status.st_dev, status.st_ino) == request.identity and self._world.made(path):
                self._note_events()
                is_unchanged = self._as_left.get((status.st_dev, status.st_ino)) == (status.st_mtime_ns, status.st_size)
                return is_unchanged or (path in self._being_written and self._is_expected(path, status))
        return False

    def _follow(self) -> None:
        while has_event(self._events, select.POLLIN, None):
            with self._lock:
                self._note_events()

    def _note_events(self) -> None:
        for watch, name in inotify.drain(self._events):
            if watch == inotify.OVERFLOW:
                self._being_written.clear()  # Events were lost.
            elif (path := os.path.join(self._folders.get(watch, ""), name)) in self._being_written:
                self._being_written.remove(path)
                with contextlib.suppress(OSError):
                    status = os.lstat(path)
                    if self._is_expected(path, status):
                        self._as_left[status.st_dev, status.st_ino] = status.st_mtime_ns, status.st_size

    def _is_expected(self, path: str, status: os.stat_result) -> bool:
        return self._marks.has(Mark.KEY_BEING_WRITTEN, path, (status.st_dev, status.st_ino))

    def _content_of(self, request: Request) -> bytes | None:
        """Outside the workspace, a repository may be one of dotfiles. What is a key there by its name stays one."""
        labels = self._view.policy.paths.labels(request.target)
        if (labels.key and labels.zone is not Zone.WORKSPACE) or "/.git/" in request.target:
            return None
        content = read_exactly(request.target, _MAX_COMMITTED_BYTES, request.identity)
        return None if content is None or len(content) == _MAX_COMMITTED_BYTES else content

    def _needs_no_guard_once_committed(self, path: str, content: bytes) -> bool:
        """A fixture, a file that holds no secret, or one that is a key only while git does not track it."""
        from ..policy.redaction import holds_secret
        from .key_files import is_named_as_a_fixture

        key = self._view.policy.paths.labels(path).key
        if key is None:
            return os.lstat(path).st_nlink == 1
        if not key.floats:
            return False
        is_secret_free = key.style in ("env", "values") and not holds_secret("lines", path, content)
        return is_secret_free or is_named_as_a_fixture(path, self._view.policy.layout.work_folders)

    def _is_at_head(self, path: str, content: bytes) -> bool:
        folder, name = os.path.split(path)
        is_unknown = (version := (path, hash(content))) not in self._committed and work_tree_around(folder)
        if is_unknown and self._world.git(["cat-file", "blob", f"HEAD:./{name}"], folder) == content:
            self._committed.add(version)
        return version in self._committed

    def _is_in_the_repository(self, path: str, content: bytes) -> bool:
        """If the repository has these very bytes, the session can read them there."""
        import hashlib

        blob = b"blob %d\0%b" % (len(content), content)
        names = (digest(blob).hexdigest() for digest in (hashlib.sha1, hashlib.sha256))
        return any(self._world.git(["cat-file", "blob", name], os.path.dirname(path)) == content for name in names)
