"""Deciding what an undo will put back, and what it must leave alone."""

import contextlib
import os
import shlex
import stat
from collections import defaultdict
from collections.abc import Collection

from ..audit.sessions import UNDO_ORIGIN, SessionInfo
from ..kernel.space import BLOCK
from . import files
from .chain import CHANGED_SINCE, load_with_undos
from .changes import Change, describe, resolve, summarize
from .checkpoints import since_words
from .coverage import has_a_tools_name
from .git_folders import GitFolder, find_repositories
from .tree import FileState, TreeNode

IN_THE_WAY = "something else is in its place"
_ROOM_FOR_RECORDS = 100_000


class UndoPlan:
    """`steps` are the nodes to put back, and `left` those that can't be, each with the reason."""

    def __init__(self, session: SessionInfo, paths: Collection[str], force: bool, since: int) -> None:
        sealed, earlier_paths = load_with_undos(session, since)
        self.command = ["stopline", "undo", session.id, *since_words(since)]  # without the paths
        self._session, self._sealed, self._force = session, sealed, force
        self.history, self.store = sealed.history, sealed.store
        self.repositories = find_repositories(self.history)
        self.notes = [] if sealed.is_complete else ["The disk was full during the session, so changes may be missing."]
        self._changes = {node: describe(node) for node in self.history.nodes() if node.is_changed}
        self.steps = self._select(_follow(resolve(paths, self._changes.values(), earlier_paths), earlier_paths))
        self.left: dict[TreeNode, str] = {}
        self.forcible: set[TreeNode] = set()  # what only `force` puts back
        self.by_products: set[TreeNode] = set()  # what the journal does not follow, and goes with its folder
        self._git_members = {member for repository in self.repositories for member in repository.members}
        self._git_folders = {repository.root for repository in self.repositories}
        self._waiting: dict[TreeNode, list[tuple[TreeNode, str]]] = defaultdict(list)

        self._check_present_entries()
        homes: dict[tuple[TreeNode | None, str], TreeNode] = {}
        for node in self.history.originals:
            if node in self.steps and (node.gone or node.is_moved):
                self._check_way_home(node)
                # The person may have saved a file where the session had taken another away.
                if node in self.steps and homes.setdefault((node.home, node.home_name), node) is not node:
                    self._leave(node, IN_THE_WAY)
        for node in list(self.steps):
            if node.home is None and node.is_folder:
                self._check_emptied(node)
        for repository in self.repositories:
            self._check_repository(repository)
        self._leave_dependents()
        while trapped := self._first_move_into_itself():
            self._leave(trapped, "its old folder is now inside it, and stays there")
            self._leave_dependents()
        self.lacks_room = self._lacks_room()

    def listed(self) -> dict[TreeNode, Change]:
        """The steps as the person would count them. A build folder stands for all that is in it."""
        within = self.by_products | self._git_members
        shown = (node for node in self.steps if node not in self.by_products or node.parent not in within)
        return summarize(shown, self.repositories)

    def _lacks_room(self) -> bool:
        """Whether the state folder's disk is too full to keep the session's work as well as what is put back."""
        needed = _ROOM_FOR_RECORDS
        for node in self.steps:
            needed += BLOCK + (node.old.size if node.old and (node.gone or node.is_rewritten) else 0)
        disk = os.statvfs(self._session.folder)
        return disk.f_bavail * disk.f_frsize < needed or (disk.f_files > 0 and disk.f_favail < len(self.steps) + 10)

    def describe(self, node: TreeNode) -> Change:
        change = self._changes.get(node) or describe(node)
        return change._replace(kind="repository") if node in self._git_folders else change

    def _select(self, paths: Collection[str]) -> dict[TreeNode, None]:
        chosen = dict.fromkeys(node for node, change in self._changes.items() if change.is_among(paths))
        for root, members, is_whole_change in self.repositories:
            is_touched = any(member in chosen for member in members)
            is_named = root.path in paths or root.origin in paths
            if is_named or (is_touched and (is_whole_change or self._session.origin == UNDO_ORIGIN)):
                chosen.update(dict.fromkeys(members))
                # Commits that the person made meanwhile may rest on the session's objects.
                objects = root.children.get("objects")
                for node in objects.walk() if objects and objects.home and not objects.replaced else ():
                    if node.home is None:
                        chosen.pop(node, None)
            elif is_touched:
                self.notes += self._git_notes(root, members)
                for member in members:
                    chosen.pop(member, None)
        for node in reversed(self.history.originals):
            if node in chosen and node.home and node.home.gone and node.home.is_changed:
                chosen[node.home] = None
        return chosen

    def _git_notes(self, root: TreeNode, members: list[TreeNode]) -> list[str]:
        if all(member.name == "index" for member in members):  # Even `git status` rewrites it.
            return []
        switched = any(member.parent is root and member.name == "HEAD" for member in members)
        folder = os.path.dirname(root.path) if root.name == ".git" else root.path
        paths = dict.fromkeys(_as_typed(path, self._session) for path in (folder, root.path))
        return [
            f"Commits, branches and the index stay{', and so does the switch of branch' if switched else ''}. "
            f"To put those back too: {shlex.join([*self.command, *paths])}"
        ]

    def _leave(self, node: TreeNode, reason: str) -> None:
        if node in self.steps:
            del self.steps[node]
            self.left[node] = reason

    def _check_present_entries(self) -> None:
        missing = {node for node in self.steps if not node.gone}
        for node, folder, status in files.survey(self.history):
            if node not in self.steps or status is None:
                continue
            missing.remove(node)
            if node.lost and not node.is_moved:
                self._leave(node, "its old version was not kept")
            elif not node.is_moved and self._is_as_before(node, folder, status):
                del self.steps[node]
            elif reason := self._later_change(node, folder, status):
                self._leave(node, reason)
        for node in missing:
            if node.home is None:
                del self.steps[node]
            else:
                self._leave(node, "it has been deleted or moved since")

    def _is_as_before(self, node: TreeNode, folder: int, status: os.stat_result) -> bool:
        old, final = node.old, node.final
        if old is None or node.home is None or old.mode != status.st_mode:
            return False
        if node.relinked and final and status.st_ino == final.inode:
            return False
        return not node.can_come_back or files.has_old_contents(self.store, old, folder, node.home_name, status)

    def _later_change(self, node: TreeNode, folder: int, status: os.stat_result) -> str:
        final = node.final
        if final is None or stat.S_IFMT(final.mode) != stat.S_IFMT(status.st_mode):
            return CHANGED_SINCE
        if node in self._git_members and node.name == "index":  # Even `git status` rewrites it.
            return ""
        if node.is_folder:
            reason = CHANGED_SINCE if node.has_new_mode and final.mode != status.st_mode else ""
        elif final.doubt and (node.home is None or node.is_rewritten or node.has_new_mode):
            reason = final.doubt
        else:
            reason = "" if is_as_left(final, folder, node.name, status) else CHANGED_SINCE
        if reason and node not in self._git_members:
            self.forcible.add(node)
            return "" if self._force else reason
        return reason

    def _check_way_home(self, node: TreeNode) -> None:
        home = node.home
        assert home
        if node.gone and node.lost:
            self._leave(node, "its old version was not kept")
        elif home.gone and (home in self.steps or home in self.left):
            self._wait(node, home, "its folder can't be restored")
        else:
            try:
                with files.open_folder(home.path) as folder, contextlib.suppress(FileNotFoundError):
                    self._check_occupant(node, home, folder, os.lstat(node.home_name, dir_fd=folder))
            except OSError:
                self._leave(node, "its folder is gone")

    def _check_occupant(self, node: TreeNode, home: TreeNode, folder: int, status: os.stat_result) -> None:
        occupant = home.children.get(node.home_name)
        is_same_folder = node.is_folder and stat.S_ISDIR(status.st_mode)
        if occupant and occupant in self.steps and (occupant.home is None or occupant.is_moved):
            self._wait(node, occupant, IN_THE_WAY)
        elif occupant and occupant.is_moved:
            self._leave(node, IN_THE_WAY)
        elif node.gone and (is_same_folder or self._is_as_before(node, folder, status)):
            del self.steps[node]
            if occupant and occupant.home is None:
                self.left.pop(occupant, None)
        else:
            self._leave(node, IN_THE_WAY)

    def _check_emptied(self, made: TreeNode) -> None:
        pending = [made]
        while pending:
            folder = pending.pop()
            try:
                entries = files.list_folder(folder.path)
            except OSError as error:
                return self._leave(folder, f"it can't be listed ({error.strerror})")
            for name, status in entries.items():
                entry = folder.children.get(name)
                if entry is None and self._is_by_product(made, folder, name, status):
                    entry = folder.children[name] = TreeNode(folder, name, made=True)
                    entry.final = FileState(status.st_mode, status.st_size, 0, 0, status.st_ino)
                    self.steps[entry] = None
                    self.by_products.add(entry)
                    self._wait(entry, folder, "its folder stays")
                    pending += [entry] if entry.is_folder else []
                if entry in self.steps and entry:
                    self._wait(folder, entry, "it holds files that stay")
                else:
                    self._leave(folder, "it holds files that stay")
        return None

    def _is_by_product(self, made: TreeNode, folder: TreeNode, name: str, status: os.stat_result) -> bool:
        is_from_then = status.st_ctime_ns <= self._sealed.ended
        if made in self._git_members:
            return is_from_then or name == "index"
        if not is_from_then or folder in self.by_products:
            return is_from_then
        path = os.path.join(folder.path, name)
        is_build_folder = name in folder.build_folders or has_a_tools_name(path, self._session.workspace)
        return is_build_folder and stat.S_ISDIR(status.st_mode)

    def _check_repository(self, repository: GitFolder) -> None:
        root, members, _ = repository
        if not any(member in self.steps for member in members):
            return
        # Every member waits for one that stands for the whole, and that one for them all.
        whole = TreeNode(None, "", made=True)
        for member in members:
            self._wait(member, whole, "a git folder is only put back whole")
            self._wait(whole, member, "")
        if not root.gone and self._was_used_since(root):
            for member in members:
                self._leave(member, "")
                if member in self.left:
                    self.left[member] = "the repository has been used since"

    def _was_used_since(self, root: TreeNode) -> bool:
        known = {node.path for node in root.walk() if node.is_changed or node.replaced}
        known |= {node.path for node in self.history.originals if node.gone and node not in self.left}
        pending = [root.path]
        while pending:
            with contextlib.suppress(OSError):
                for name, status in files.list_folder(folder := pending.pop()).items():
                    path = os.path.join(folder, name)
                    if stat.S_ISDIR(status.st_mode):
                        pending.append(path)
                    elif status.st_mtime_ns > self._sealed.ended and name != "index" and path not in known:
                        return True
        return False

    def _first_move_into_itself(self) -> TreeNode | None:
        """Folders go home in this order, and one that stays may lie in another that would have to enter it."""
        moved: dict[TreeNode, TreeNode] = {}
        for node in self.history.originals:
            if node.home and node.children and node.is_moved and node in self.steps:
                above = node.home
                while above is not node and above is not self.history.root:
                    above = moved.get(above, above.parent)
                if above is node:
                    return node
                moved[node] = node.home
        return None

    def _wait(self, node: TreeNode, other: TreeNode, reason: str) -> None:
        self._waiting[other].append((node, reason))

    def _leave_dependents(self) -> None:
        pending = list(self.left)
        while pending:
            for node, reason in self._waiting.pop(pending.pop(), ()):
                self._leave(node, reason)
                pending.append(node)


def _as_typed(path: str, session: SessionInfo) -> str:
    """The supervisor of a running session does not know the person's folder."""
    return path if session.is_running() else os.path.relpath(path)


def _follow(paths: frozenset[str], earlier_paths: dict[str, TreeNode]) -> frozenset[str]:
    return paths | {earlier_paths[path].path for path in paths if path in earlier_paths}


def is_as_left(final: FileState, folder: int, name: str, status: os.stat_result) -> bool:
    if (final.mode, final.size) != (status.st_mode, status.st_size):
        return False
    is_same_time = (final.mtime, final.inode) == (status.st_mtime_ns, status.st_ino)
    if final.digest and not (is_same_time and final.ctime == status.st_ctime_ns):
        return final.digest == files.digest(folder, name, status)
    return is_same_time
