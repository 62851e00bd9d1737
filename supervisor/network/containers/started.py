"""The containers that have folders mounted at this moment, and the protected files that they leave there.

A mount can make a file read-only, but can't keep a name from being made. So new ones are set aside afterwards.
"""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence

from ...base import data_cache
from ...base.projects import shared_git_folder
from ...classify.classifier import Classifier
from ...classify.containers.fields import Malformed
from ...classify.containers.host_config import Bind
from ...classify.containers.mounts import MountJudge
from ...classify.hard_links import CLOCK_SLACK_NS
from ...kernel import files
from ...kernel.entry import Entry, entry_at
from ...policy.config_changes import doubtful_changes
from ...policy.paths import MAX_COPY_BYTES
from ...state.shared_memory import Fact

_SET_ASIDE = ".from-container"
# After this long, a new file of the user's own account may as well be the person's.
_SHORT_RUN_NS = 600 * 10**9


class MountingContainers:
    def __init__(self, classifier: Classifier, mounts: MountJudge, warn: Callable[[str], None]) -> None:
        self._classifier, self._mounts, self._warn, self._view = classifier, mounts, warn, classifier.view
        self._since: dict[str, tuple[int, Sequence[Bind]]] = {}  # by container
        self._lock = threading.Lock()

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._since))

    def begin(self, id: str, binds: Sequence[Bind]) -> None:
        with self._lock:
            self._since.setdefault(id, (time.time_ns() - CLOCK_SLACK_NS, binds))
            self._tell_workers(binds)

    def end(self, id: str) -> None:
        with self._lock:
            since, binds = self._since.pop(id, (0, ()))
            self._tell_workers(binds)
            for bind in binds:
                with contextlib.suppress(Malformed):
                    for path in self._mounts.newly_guarded(bind, since):
                        self._look_at(path, since)

    def _tell_workers(self, changed: Sequence[Bind]) -> None:
        mounted = {bind.path for _, binds in self._since.values() for bind in binds}
        for bind in changed:
            self._view.shared.facts.note(Fact.MOUNTED, bind.path, bind.path in mounted)
        self._view.shared.facts.note(Fact.MOUNTED, is_so=bool(mounted))

    def _look_at(self, path: str, since: int) -> None:
        with entry_at(path, follow=False) as entry:
            is_new = entry.path == path and entry.status and entry.status.st_ctime_ns >= since
            if not (is_new and self._is_doubtful(entry)):
                return
            news = f"{path} appeared while a container could write there, and could run code outside the sandbox"
            if entry.existing().st_uid != os.geteuid() or time.time_ns() - since < _SHORT_RUN_NS:
                with contextlib.suppress(OSError):
                    self._set_aside(entry)
                    self._warn(f"{news}, so `{_SET_ASIDE}` was added to its name, or to its folder's")
                    return
            self._warn(f"warning: {news}. Look at it before anything runs it")

    def _is_doubtful(self, entry: Entry) -> bool:
        """What git tracks has come by a checkout, since no container can write to git's own folder."""
        world, guard = self._classifier.world, self._view.policy.paths.labels(entry.path).protected
        if world.made(entry.path) or (entry.name == ".git" and shared_git_folder(os.path.dirname(entry.path))):
            return False
        with contextlib.suppress(OSError, ValueError):
            if guard and guard.style in ("git-config", "settings") and not os.path.islink(entry.path):
                content, harmless = entry.contents(MAX_COPY_BYTES), data_cache.load("harmless_settings.yaml")
                if len(content) <= MAX_COPY_BYTES and not doubtful_changes(guard.style, b"", content, harmless):
                    return False
        return not (world.workspace and world.git(["ls-files", "--", f":(literal){entry.path}"], world.workspace))

    def _set_aside(self, entry: Entry) -> None:
        """In a folder of hooks, any name would run. And in a folder of root's, only the folder can be renamed."""
        path, labels = entry.path, self._view.policy.paths.labels
        while labels(entry.path.replace(path, path + _SET_ASIDE, 1)).guard or not os.access(
            os.path.dirname(path), os.W_OK
        ):
            path = os.path.dirname(path)
            if not any(path.startswith(f"{top}/") for top in self._view.policy.layout.work_folders):
                raise PermissionError
        with entry_at(path, follow=False) as moved:
            if moved.path != path:
                raise PermissionError
            files.rename(moved.folder, moved.name, moved.folder, moved.name + _SET_ASIDE, files.RENAME_NOREPLACE)
