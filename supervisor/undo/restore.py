"""Carrying out a plan. Each change goes through a recorder, as a session's would, so that it can be undone in turn."""

import contextlib
import errno
import os
import stat
import time
from collections.abc import Callable
from typing import BinaryIO

from ..kernel.files import closing, own_link
from ..kernel.space import copy_contents, is_full
from . import files
from .kept_files import CannotKeep
from .plan import IN_THE_WAY, UndoPlan
from .recorder import Recorder
from .tree import Old, TreeNode

_WRITE = os.W_OK | os.X_OK
_Keep = Callable[[int, str, str, os.stat_result, bool], None]
_IsMade = Callable[[int, str], bool]


class Restorer:
    """It keeps the plan's tree in step with the disk, and moves each step that fails to the plan's `left`."""

    def __init__(self, plan: UndoPlan, recorder: Recorder, is_made: _IsMade = lambda folder, name: False) -> None:
        """`is_made` is for a recorder that belongs to the session that is being undone."""
        self._plan, self._keeper, self._is_made = plan, recorder, is_made
        self.is_all_kept = True  # so that this undo can be taken back
        self._links: dict[tuple[int, int], list[TreeNode]] = {}  # files in their old state, by their old inode

    def run(self) -> None:
        plan = self._plan
        present = [node for node in plan.history.originals if not node.gone]
        if plan.forcible & plan.steps.keys():
            self._keeper.forced()
        self._remove_made(must_succeed=False)
        # Files that still have their inode come first, so that the others can be linked to them again.
        for node in sorted(present, key=lambda node: (node.replaced, node.is_rewritten)):
            if node in plan.steps:
                self._try(self._revert, node)
            if node not in plan.left:
                self._offer_as_link(node)
        # A folder is home before its entries are, so nothing is ever moved into itself.
        for node in plan.history.originals:
            if node in plan.steps and (node.gone or node.is_moved):
                self._try(self._recreate if node.gone else self._move_home, node)
        self._remove_made(must_succeed=True)

    def _try(self, step: Callable[[TreeNode], None], node: TreeNode) -> None:
        try:
            step(node)
        except (OSError, CannotKeep) as error:
            del self._plan.steps[node]
            self._plan.left[node] = getattr(error, "strerror", None) or str(error)

    def _remove_made(self, must_succeed: bool) -> None:
        for node in reversed(list(self._plan.history.root.walk())):
            if node.home is None and node in self._plan.steps and (must_succeed or not node.entries()):
                self._try(self._remove, node)

    def _remove(self, node: TreeNode) -> None:
        path = node.path
        with files.open_folder(os.path.dirname(path), _WRITE) as folder:
            self._keep(node, folder, self._keeper.before_removal)
            (os.rmdir if node.is_folder else os.unlink)(node.name, dir_fd=folder)
        self._keeper.removed(path)
        node.detach()

    def _keep(self, node: TreeNode, folder: int, keep: _Keep) -> None:
        """Only what the person has edited must be kept. The session's own work goes even if there is no room for it."""
        is_edited = node in self._plan.forcible
        try:
            if is_edited or not self._plan.lacks_room:
                return self._keep_readable(folder, node.name, node.path, keep)
        except CannotKeep:
            if is_edited:
                raise
        self.is_all_kept = False
        return self._keeper.not_kept(node.path)

    def _keep_readable(self, folder: int, name: str, path: str, keep: _Keep) -> None:
        status = os.lstat(name, dir_fd=folder)
        is_unreadable = stat.S_ISREG(status.st_mode) and not status.st_mode & stat.S_IRUSR
        if is_unreadable:
            self._set_mode(folder, name, path, status.st_mode | stat.S_IRUSR)
        try:
            keep(folder, name, path, status, self._is_made(folder, name))
        finally:
            if is_unreadable:
                self._set_mode(folder, name, path, status.st_mode)

    def _set_mode(self, folder: int, name: str, path: str, mode: int) -> None:
        with closing(os.open(name, os.O_PATH | os.O_NOFOLLOW, dir_fd=folder)) as entry:
            status = os.fstat(entry)
            if status.st_mode != mode and not stat.S_ISLNK(status.st_mode):
                with contextlib.suppress(CannotKeep):
                    self._keeper.before_metadata(folder, name, path, status, self._is_made(folder, name))
                os.chmod(own_link(entry), mode)

    def _revert(self, node: TreeNode) -> None:
        """Contents and mode, wherever it now is."""
        old, path = node.old, node.path
        if old is None or not (node.is_rewritten or node.has_new_mode):
            return
        is_rewritten = node.is_rewritten and not node.lost
        with files.open_folder(os.path.dirname(path), _WRITE) as folder:
            status = os.lstat(node.name, dir_fd=folder)
            has_own_inode = stat.S_ISREG(old.mode) and not node.replaced and status.st_ino == old.inode
            if is_rewritten and has_own_inode:
                self._keep(node, folder, self._keeper.before_change)
                self._rewrite(folder, node.name, path, old)
                self._keeper.before_touch(path, status)  # So that this write does not pass for the person's.
            elif is_rewritten:
                self._keep(node, folder, self._keeper.before_removal)
                # Its time is now, or a build tool would take what it made of the session's version for current.
                self._put(folder, node.name, path, old, time.time_ns())
            self._set_mode(folder, node.name, path, old.mode)

    def _rewrite(self, folder: int, name: str, path: str, old: Old) -> None:
        """In place, which keeps its other links, its owner and its extended attributes."""
        with files.open_kept(self._plan.store, old) as kept:
            if not (mode := os.lstat(name, dir_fd=folder).st_mode) & stat.S_IWUSR:
                self._set_mode(folder, name, path, mode | stat.S_IWUSR)
            flags = os.O_WRONLY | os.O_TRUNC | os.O_NOFOLLOW | os.O_NONBLOCK
            with open(os.open(name, flags, dir_fd=folder), "wb") as file:
                is_copied = _copy_if_it_fits(kept, file, old)
        if not is_copied:
            self._put(folder, name, path, old, time.time_ns())

    def _offer_as_link(self, node: TreeNode) -> None:
        if node.old and node.old.links > 1 and stat.S_ISREG(node.old.mode):
            self._links.setdefault((node.old.device, node.old.inode), []).append(node)

    def _recreate(self, node: TreeNode) -> None:
        old = node.old
        assert old and node.home
        path = self._clear_way_home(node)
        with files.open_folder(os.path.dirname(path), _WRITE) as folder:
            if node.is_folder:
                os.mkdir(node.name, 0o700, dir_fd=folder)
                self._keeper.created(path, os.lstat(node.name, dir_fd=folder).st_ino)
                _give_owner(folder, node.name, old)
                self._set_mode(folder, node.name, path, old.mode)
            else:
                self._put(folder, node.name, path, old, old.mtime)
        node.attach(node.home, node.name)
        self._offer_as_link(node)

    def _put(self, folder: int, name: str, path: str, old: Old, mtime: int) -> None:
        draft = _spare_name()
        try:
            if not self._link(folder, draft, old):
                self._make(folder, draft, old)
                os.utime(draft, ns=(mtime, mtime), dir_fd=folder, follow_symlinks=False)
            os.rename(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
        finally:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(draft, dir_fd=folder)
        self._keeper.created(path, os.lstat(name, dir_fd=folder).st_ino)

    def _link(self, folder: int, draft: str, old: Old) -> bool:
        for twin in self._links.get((old.device, old.inode), ()):
            with contextlib.suppress(OSError), files.open_folder(twin.parent.path) as beside:
                status = os.lstat(twin.name, dir_fd=beside)
                is_alike = status.st_mode == old.mode
                if is_alike and files.has_old_contents(self._plan.store, old, beside, twin.name, status):
                    os.link(twin.name, draft, src_dir_fd=beside, dst_dir_fd=folder, follow_symlinks=False)
                    return True
        return False

    def _make(self, folder: int, draft: str, old: Old) -> None:
        if stat.S_ISLNK(old.mode):
            os.symlink(old.kept, draft, dir_fd=folder)
            return _give_owner(folder, draft, old)
        if stat.S_ISFIFO(old.mode):
            os.mkfifo(draft, 0o600, dir_fd=folder)
        elif not stat.S_ISREG(old.mode):
            raise OSError(errno.ENOTSUP, "a socket or device can't be made again")
        flags = os.O_RDWR | os.O_NOFOLLOW | (os.O_CREAT | os.O_EXCL if stat.S_ISREG(old.mode) else 0)
        with open(os.open(draft, flags, 0o600, dir_fd=folder), "wb") as file:
            if old.kept:
                with files.open_kept(self._plan.store, old) as kept:
                    if not _copy_if_it_fits(kept, file, old):
                        return self._give_back(folder, draft, old)
            _give_owner(folder, draft, old)
            return os.fchmod(file.fileno(), old.mode)

    def _give_back(self, folder: int, draft: str, old: Old) -> None:
        """The kept file itself, which needs no room if it is on the same disk."""
        os.unlink(draft, dir_fd=folder)
        kept = os.path.join(self._plan.store, old.kept)
        try:
            os.link(kept, draft, dst_dir_fd=folder)
        except OSError:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from None
        os.chmod(kept, old.mode)
        _give_owner(folder, draft, old)

    def _move_home(self, node: TreeNode) -> None:
        assert node.home
        self._clear_way_home(node)
        self._move(node, node.home, node.home_name)

    def _clear_way_home(self, node: TreeNode) -> str:
        home = node.home
        assert home
        if home.gone and home in self._plan.left:
            raise OSError(errno.ENOENT, "its folder can't be restored")
        occupant = home.children.get(node.home_name)
        if occupant and occupant in self._plan.steps:
            self._move(occupant, home, _spare_name())
        if files.look(path := os.path.join(home.path, node.home_name)):
            raise OSError(errno.EEXIST, IN_THE_WAY)
        return path

    def _move(self, node: TreeNode, parent: TreeNode, name: str) -> None:
        source = node.path
        with (
            files.open_folder(node.parent.path, _WRITE) as leaving,
            files.open_folder(parent.path, _WRITE) as entering,
            files.open_folder(source, os.W_OK) if node.is_folder else contextlib.nullcontext(),  # Its ".." changes.
        ):
            os.rename(node.name, name, src_dir_fd=leaving, dst_dir_fd=entering)
        node.detach()
        node.attach(parent, name)
        self._keeper.renamed(source, node.path)


def _copy_if_it_fits(kept: BinaryIO, file: BinaryIO, old: Old) -> bool:
    try:
        copy_contents(kept.fileno(), file.fileno(), old.size)
    except OSError as error:
        if not is_full(error):
            raise
        return False
    return True


def _give_owner(folder: int, name: str, old: Old) -> None:
    with contextlib.suppress(OSError):  # Only root can give a file away.
        os.chown(name, old.owner, old.group, dir_fd=folder, follow_symlinks=False)


def _spare_name() -> str:
    return f".stopline-undo-{os.urandom(6).hex()}"
