"""The old versions of files, within their limits.

Several processes use the folder at once. A copy gets its name by link(), so that the first complete one wins.
"""

import contextlib
import fcntl
import os
import zlib

from ..base.text import size
from ..kernel.files import closing
from ..kernel.space import BLOCK, copy_contents
from .journal import JOURNAL, UNDO_FOLDER, make_undo_folder

MAX_FILE_BYTES = 1_000_000_000
MAX_SESSION_BYTES = 5_000_000_000
# For a version that only a checkpoint needs. Those may fill half of the session's limit.
MAX_OPTIONAL_FILE_BYTES = 100_000_000

# Its length is the number of units that the processes have claimed between them.
_BUDGET = "budget"
_BUDGET_UNIT = 250_000
_READ = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK


class CannotKeep(Exception):
    """The old version can't be kept. The message says why, as a clause."""


def kept_bytes(session_folder: str) -> int:
    """About how much a session's undo data takes up."""
    total = 0
    for name, unit in ((JOURNAL, 1), (_BUDGET, _BUDGET_UNIT)):
        with contextlib.suppress(FileNotFoundError):
            total += os.stat(os.path.join(session_folder, UNDO_FOLDER, name)).st_size * unit
    return total


def link_name(status: os.stat_result) -> str:
    return f"{status.st_dev:x}-{status.st_ino:x}"


def copy_name(path: str, status: os.stat_result, version: int) -> str:
    # A copy does not hold on to the inode, whose number may pass to another file.
    return f"{link_name(status)}-{zlib.crc32(os.fsencode(path)):x}-{version:x}"


class KeptFiles:
    def __init__(self, session_folder: str) -> None:
        self._session_folder = session_folder
        self._descriptor = -1
        self._allowance = 0
        self._just_linked: list[str] = []

    @property
    def _folder(self) -> int:
        if self._descriptor < 0:
            self._descriptor = os.open(make_undo_folder(self._session_folder), os.O_RDONLY | os.O_DIRECTORY)
        return self._descriptor

    def has(self, kept: str) -> bool:
        return os.access(kept, os.F_OK, dir_fd=self._folder)

    def add_name(self, kept: str, name: str) -> None:
        with contextlib.suppress(FileExistsError):
            os.link(kept, name, src_dir_fd=self._folder, dst_dir_fd=self._folder)

    def link(self, folder: int, name: str, status: os.stat_result, is_optional: bool) -> bool:
        if status.st_nlink > 1:
            return False  # It could still be changed under its other name.
        claimed = self._claim(status, is_optional)
        try:
            os.link(name, link_name(status), src_dir_fd=folder, dst_dir_fd=self._folder, follow_symlinks=False)
        except OSError:  # Another file system, or another user's file.
            self._allowance += claimed
            return False
        self._just_linked.append(link_name(status))
        return True

    def copy(self, folder: int, name: str, kept: str, status: os.stat_result, is_optional: bool) -> None:
        if self.has(kept):
            return
        self._claim(status, is_optional)
        draft = self._draft(folder, name, status.st_size)
        try:
            self.add_name(draft, kept)
        finally:
            os.unlink(draft, dir_fd=self._folder)

    def separate(self, kept: str, even_if_last: bool = False) -> bool:
        """Turn a hard link into a copy. Even the last link can be written through a descriptor that is reopened."""
        try:
            status = os.lstat(kept, dir_fd=self._folder)
        except FileNotFoundError:
            return False
        if kept != link_name(status) or not (even_if_last or status.st_nlink > 1):
            return False
        draft = self._draft(self._folder, kept, status.st_size)
        # If another process has done this meanwhile, the file may have changed under this copy.
        if os.lstat(kept, dir_fd=self._folder).st_ino == status.st_ino:
            os.rename(draft, kept, src_dir_fd=self._folder, dst_dir_fd=self._folder)
        else:
            os.unlink(draft, dir_fd=self._folder)
        return True

    def separate_latest(self) -> None:
        """A file that was moved to a temp folder, or whose removal failed, lives on and may change unannounced."""
        while self._just_linked:
            self.separate(self._just_linked.pop())

    def separate_all(self) -> None:
        """Make sure that no kept file shares its inode with a file that is still in use."""
        for kept in os.listdir(self._folder):
            if kept.count("-") == 1:
                self.separate(kept)

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
            self._descriptor = -1

    def _create(self, name: str, flags: int) -> int:
        return os.open(name, os.O_WRONLY | os.O_CREAT | flags, 0o600, dir_fd=self._folder)

    def _claim(self, status: os.stat_result, is_optional: bool) -> int:
        if status.st_size > (MAX_OPTIONAL_FILE_BYTES if is_optional else MAX_FILE_BYTES):
            raise CannotKeep(
                f"it is too large for undo to keep ({size(status.st_size)}; the limit is {size(MAX_FILE_BYTES)})"
            )
        byte_count = min(status.st_size, status.st_blocks * 512) + BLOCK
        if byte_count > self._allowance:
            units = -((self._allowance - byte_count) // _BUDGET_UNIT)
            with closing(self._create(_BUDGET, 0)) as budget:
                fcntl.flock(budget, fcntl.LOCK_EX)
                total = os.fstat(budget).st_size + units
                if total * _BUDGET_UNIT > MAX_SESSION_BYTES // (1 + is_optional):
                    raise CannotKeep(f"undo can't keep it within its limit of {size(MAX_SESSION_BYTES)} a session")
                os.ftruncate(budget, total)  # It takes no block, so a full disk can still be cleared.
            self._allowance += units * _BUDGET_UNIT
        self._allowance -= byte_count
        return byte_count

    def _draft(self, folder: int, name: str, length: int) -> str:
        draft = f"draft.{os.urandom(8).hex()}"
        with closing(os.open(name, _READ, dir_fd=folder)) as source, closing(self._create(draft, os.O_EXCL)) as copy:
            try:
                copy_contents(source, copy, length)
            except OSError:
                os.unlink(draft, dir_fd=self._folder)
                raise
        return draft
