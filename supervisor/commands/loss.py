"""What deleting some paths would lose, and the lines that say so on a card."""

import functools
import itertools
import os
from collections.abc import Iterable, Iterator

from ..base.folders import is_within
from ..base.projects import work_tree_around
from ..base.text import counted, size
from ..kernel.files import status_of
from .git.repository import Repository
from .invocation import Invocation
from .model import WorkspaceView, Zone

MAX_VISITED = 100_000  # entries looked at for one command
MAX_COUNTED = 5_000  # files at stake that are counted
MAX_NAMED = 20  # files that a card names
REPOSITORY = "git repository"


class Loss:
    """Files at stake, each with its state: modified, untracked and so on."""

    def __init__(self, world: WorkspaceView) -> None:
        self.world = world
        self.files: dict[str, str] = {}
        self.is_partial = False
        self.notes: list[str] = []

    def add(self, path: str, state: str) -> None:
        if len(self.files) < MAX_COUNTED:
            self.files[path] = state
        else:
            self.is_partial = True

    def lines(self) -> tuple[str, ...]:
        files = {path: state for path, state in self.files.items() if state != REPOSITORY}
        lines = [f"{REPOSITORY}, with its history: {self._shown(path)}" for path in self.files if path not in files]
        if files:
            sizes = {path: status.st_size if (status := status_of(path)) else 0 for path in files}
            states = [state for state in files.values() if state]
            tally = ", ".join(f"{states.count(state):,} {state}" for state in sorted(set(states)))
            total = f"{'at least ' * self.is_partial}{counted(len(files), 'file')}, {size(sum(sizes.values()))}"
            lines.append(f"{total} ({tally})" if tally else total)
            for path in sorted(files, key=lambda path: (files[path], path))[:MAX_NAMED]:
                lines.append(f"{files[path]}{': ' * bool(files[path])}{self._shown(path)} ({size(sizes[path])})")
            if len(files) > MAX_NAMED:
                lines.append(f"and {len(files) - MAX_NAMED:,} more")
        elif self.is_partial:
            lines.append(f"more than {MAX_VISITED:,} files and folders, too many to check")
        return (*lines, *self.notes)

    def _shown(self, path: str) -> str:
        workspace = self.world.workspace
        return os.path.relpath(path, workspace) if workspace and is_within(path, workspace) else path


def is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def listing(folder: str) -> list[os.DirEntry[str]]:
    """A folder's entries. One that can't be listed can't be emptied either."""
    try:
        with os.scandir(folder) as entries:
            return list(itertools.islice(entries, MAX_VISITED + 1))
    except OSError:
        return []


def zone_of(world: WorkspaceView, path: str) -> Zone:
    """The zone of a path with all that it holds: a temp folder may hold the home or the workspace."""
    holds_more = any(is_within(folder, path) for folder in (world.home, world.workspace or world.home))
    return "outside" if holds_more and path != world.workspace else world.zone(path)


class LossScan:
    """Walks what is about to be deleted, within one budget."""

    def __init__(self, call: Invocation) -> None:
        self._call = call
        self._world = call.world
        self._left = MAX_VISITED
        self._states: dict[str, tuple[set[str], dict[str, str]] | None] = {}
        self._top = functools.cache(work_tree_around)
        self.outside = Loss(call.world)
        self.work = Loss(call.world)

    def add_tree(self, path: str) -> None:
        (self.loses_outside if self._world.zone(path) == "outside" else self.loses_work)(path, recursive=True)

    def loses_outside(self, path: str, recursive: bool) -> bool:
        """Whether the path is, or holds, something that the session did not make."""
        found = not self._world.made(path)
        for file in self._files(path, self.outside, recursive):
            if not self._world.made(file):
                found = True
                self.outside.add(file, REPOSITORY if is_folder(file) else "")
        return found or self.outside.is_partial

    def loses_work(self, path: str, recursive: bool) -> bool:
        """Whether the path is, or holds, something that git can't give back and no build would."""
        found = False
        for file in self._files(path, self.work, recursive):
            if state := self._state(file):
                found = True
                self.work.add(file, state)
        return found or self.work.is_partial

    def _files(self, start: str, loss: Loss, recursive: bool) -> Iterator[str]:
        """Files beneath a path. A `.git`, and a build folder in the workspace, each come whole."""
        pending = [(start, is_folder(start))]
        while pending and not loss.is_partial:
            path, is_directory = pending.pop()
            self._left -= 1
            if self._left < 0:
                loss.is_partial = True
            elif not is_directory:
                yield path
            elif not recursive:
                continue
            elif path.endswith("/.git") or (loss is self.work and self._world.zone(path) == "rebuildable"):
                yield path
            else:
                pending += [(entry.path, entry.is_dir(follow_symlinks=False)) for entry in listing(path)]

    def _state(self, path: str) -> str:
        if self._world.made(path) or self._world.zone(path) != "workspace":
            return ""
        if path.endswith("/.git"):
            return REPOSITORY if is_folder(path) else ""
        if "/.git/" in path:
            return "git data"
        top = self._top(os.path.dirname(path))
        if top is None:
            return "not in git"
        known = self._known_to_git(top)
        if known is None:
            return "unchecked"
        tracked, edited = known
        return edited.get(path, "") if path in tracked else "untracked"

    def _known_to_git(self, top: str) -> tuple[set[str], dict[str, str]] | None:
        if top not in self._states:
            repository = Repository(self._call._replace(cwd=top, environment={}), top=top)
            tracked, edited = repository.paths("ls-files", "-z"), repository.edits([], staged=False)
            self._states[top] = None if tracked is None or edited is None else (set(tracked), edited)
        return self._states[top]


def shared_folder(paths: Iterable[str]) -> str:
    """The folder that a lasting grant would cover, unless the paths lie apart."""
    folders = {path if is_folder(path) else os.path.dirname(path) for path in paths}
    common = os.path.commonpath(list(folders))
    return common if common in folders else ""
