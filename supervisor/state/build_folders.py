"""Which files are rebuildable: git does not track them, and their build folder is ignored or plainly its tool's own."""

import bisect
import contextlib
import os
import re
import time
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ..base.folders import ancestors, is_within, path_outside
from ..base.projects import work_tree_around
from ..kernel.libc import AT_FDCWD
from ..policy.path_labels import PathLabels
from ..policy.policy import Policy
from .git_index import Git, GitIndex
from .shared_memory import Mark, Marks

_REMEMBERED_SECONDS = 2
_ANY_NAME = "any-name-at-all"


class _Folder(NamedTuple):
    path: str
    top: str | None  # of the repository around it
    unignored: Sequence[str] = ()  # files in it that git would add


class BuildFolders:
    """Labels go by name, so only a path that is `in_build_folder` can be rebuildable."""

    def __init__(self, policy: Policy, marks: Marks, search_path: str) -> None:
        self._layout, self._labels = policy.layout, policy.paths.labels
        self._markers = policy.data.paths.places["build_folder_markers"]
        self._marks, self._search_path = marks, search_path
        self._around: dict[str, _Folder | None] = {}  # by any folder, the outermost rebuildable one that it is in
        self._rejected: list[str] = []  # build folders by name alone
        self._expiry = 0.0
        self._indexes: dict[str, GitIndex] = {}
        # `git rm --cached` and `rm -rf .git` lose no file its undo, and `git add -N` spares none a look into it.
        self.indexes_at_launch = [GitIndex(top) for top in self._layout.work_folders]
        self._launch = time.time()

    def holding(self, path: str, is_folder: bool) -> str:
        """The build folder that makes this path rebuildable, with all that is in it. Empty if it is not."""
        above, _, name = path.rpartition("/")
        is_stale = name in self._markers or (self._around.get(above) is None and self._has_changed_sides(path))
        if (now := time.monotonic()) > self._expiry or is_stale:
            self._around, self._rejected, self._expiry = {}, [], now + _REMEMBERED_SECONDS
        if (folder := self._around.get(above) or self._find(path if is_folder else above)) is None:
            return ""
        tracked = self._index_of(folder.top).beneath(folder.path) if folder.top else ()
        at_first = next(filter(None, (index.beneath(folder.path) for index in self.indexes_at_launch)), None)
        if tracked is None:
            return ""
        if tracked or at_first or folder.unignored:
            return (
                "" if any(_holds(paths or (), path) for paths in (tracked, at_first, folder.unignored)) else folder.path
            )
        return folder.path

    def with_exemptions(self, path: str, labels: PathLabels) -> PathLabels:
        """A key or hook file among installed packages is not the person's, and nothing outside runs it."""
        if labels.in_build_folder and (labels.key or labels.protected) and self.holding(path, is_folder=False):
            return labels.as_rebuildable()
        return labels

    def tracked_in_build_folders(self, folder: str) -> list[str]:
        """Those beneath a folder. If it moves, git no longer tracks them."""
        tracked = self._index_of(top).beneath(folder) if (top := work_tree_around(os.path.dirname(folder))) else ()
        return [path for path in tracked or () if self._labels(path).in_build_folder]

    @cached_property
    def _confined_git(self) -> Git:
        from .sandboxed_git import ConfinedGit

        layout = self._layout
        git = ConfinedGit(":".join(path_outside(self._search_path, layout.workspace)), layout.home)
        return lambda arguments, cwd: git(arguments, cwd, {"XDG_CONFIG_HOME": layout.config_home or ""})

    def _git(self, arguments: Sequence[str], cwd: str) -> bytes | None:
        return self._confined_git(arguments, cwd)

    def _index_of(self, top: str) -> GitIndex:
        if (index := self._indexes.get(top)) is None or not index.is_current():
            index = self._indexes[top] = GitIndex(top, self._git)
        return index

    def _find(self, start: str) -> _Folder | None:
        around, unknown = self._around, []
        while start not in around and self._labels(start).in_build_folder:
            unknown.append(start)
            start = os.path.dirname(start)
        found = around.get(start)
        for path in reversed(unknown):
            if not found and (labels := self._labels(path)).is_build_folder and "/.git/" not in path:
                found = self._judge(path, labels)
                self._rejected += [] if found else [path]
            around[path] = found
        return found

    def _has_changed_sides(self, path: str) -> bool:
        """Another process may have seen a marker arrive."""
        return any(path.startswith(folder) and self._marks.has(Mark.REBUILDABLE, folder) for folder in self._rejected)

    def _judge(self, path: str, labels: PathLabels) -> _Folder | None:
        folder = _Folder(path, work_tree_around(os.path.dirname(path)))
        if labels.in_tools_folder or self._marks.has(Mark.REBUILDABLE, path):
            return folder
        if os.path.lexists(f"{path}/.git"):  # such as a worktree for a site's published branch
            return None
        if not self._has_marker(path):
            ignored = folder.top and self._git(["check-ignore", "--no-index", path, f"{path}/{_ANY_NAME}"], folder.top)
            if not (folder.top and ignored and _ANY_NAME.encode() in ignored) or self._is_newly_ignored(
                path, folder.top
            ):
                return None
            if ignored.count(b"\n") < 2:  # Only its contents are, as by `dist/*`, and that allows exceptions.
                others = ["--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", path]
                if (listed := self._git(others, folder.top)) != b"":
                    names = os.fsdecode(listed or b"").split("\0")[:-1]
                    return (
                        folder._replace(unignored=sorted(f"{folder.top}/{name}" for name in names)) if names else None
                    )
        self._marks.set(Mark.REBUILDABLE, path)  # It stays so while it is being deleted, marker and all.
        return folder

    def _is_newly_ignored(self, path: str, top: str) -> bool:
        """A line that the session adds to .gitignore says nothing of the files that the person had there."""
        sources = [f"{above}/.gitignore" for above in ancestors(path) if is_within(above, top)]
        changed = [each for each in (*sources, f"{top}/.git/info/exclude") if _changed_at(each) > self._launch]
        if not changed or not os.path.lexists(path) or self._marks.made(AT_FDCWD, path):
            return False
        found = self._git(["check-ignore", "--no-index", "--verbose", f"{path}/{_ANY_NAME}"], top)
        if not (why := re.match(r"(.*?):\d+:(.*)\t", os.fsdecode(found or b""))):
            return True
        committed = os.fsdecode(self._git(["cat-file", "blob", f"HEAD:{why[1]}"], top) or b"")
        return os.path.join(top, why[1]) in changed and why[2] not in map(str.strip, committed.splitlines())

    def _has_marker(self, folder: str) -> bool:
        """One that the session drops among the person's files says nothing of those."""
        for name in self._markers:
            with contextlib.suppress(OSError):
                if not self._marks.made(AT_FDCWD, f"{folder}/{name}") or self._marks.made(AT_FDCWD, folder):
                    return True
        return False


def _holds(paths: Sequence[str], path: str) -> bool:
    """Whether any of these, which are sorted, is at or beneath it, or is a submodule that it lies in."""
    at, beneath = bisect.bisect_right(paths, path), bisect.bisect_left(paths, f"{path}/")
    is_in_one = at > 0 and f"{path}/".startswith(f"{paths[at - 1]}/")
    return is_in_one or (beneath < len(paths) and paths[beneath].startswith(f"{path}/"))


def _changed_at(path: str) -> float:
    return os.path.getctime(path) if os.path.isfile(path) else 0
