"""Keeping the old version of each file that a session changes, and a journal of what went where.

Several processes use one recorder's folder at once. They share nothing but files: the journal takes whole records by
O_APPEND, and a copy gets its name by link(), so that the first complete one wins.
"""

import contextlib
import fcntl
import os
import stat
import time
import zlib
from collections.abc import Iterable
from json.encoder import encode_basestring_ascii as _quoted

from ..base.text import size

FORMAT = 1
MAX_FILE_BYTES = 1_000_000_000
MAX_SESSION_BYTES = 5_000_000_000

UNDO_FOLDER = "undo"
JOURNAL = f"journal.{FORMAT}"
INCOMPLETE = "incomplete"  # There if the journal lacks a record.
EXPIRED = "undo.expired"  # In the session's folder, once its kept files have been pruned.
# At the open files. One is too few: a file is noted just before it is opened, and a descriptor may be on its way.
LOOKS_TO_BE_SURE = 2
# Its length is the number of units that the processes have claimed between them.
_BUDGET = "budget"
_BUDGET_UNIT = 250_000
_BLOCK = 4096  # what even a small file takes up
_MOMENT_NANOSECONDS = 20_000_000
_FICLONE = 0x40049409
_READ = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK


class CannotKeep(Exception):
    """The old version can't be kept. The message says why, as a clause."""


def copy_contents(source: int, destination: int, length: int) -> None:
    """Into an empty file: share the blocks where the file system can, or else copy them within the kernel."""
    if length > _BLOCK:  # One block is copied as quickly as it is shared.
        with contextlib.suppress(OSError):
            fcntl.ioctl(destination, _FICLONE, source)
            return
    # Unlike copy_file_range, sendfile also works between file systems.
    offset = 0
    while sent := os.sendfile(destination, source, offset, 1 << 30):
        offset += sent


def kept_bytes(session_folder: str) -> int:
    """About how much a session's undo data takes up."""
    total = 0
    for name, unit in ((JOURNAL, 1), (_BUDGET, _BUDGET_UNIT)):
        with contextlib.suppress(FileNotFoundError):
            total += os.stat(os.path.join(session_folder, UNDO_FOLDER, name)).st_size * unit
    return total


class Recorder:
    """`path` is a real absolute path, `folder` a descriptor of its parent, `name` its last part, `status` its lstat.

    Call `before_*` ahead of the change and the others once it has succeeded, each before the caller is answered.
    Only those that keep something raise, and only CannotKeep.
    Giving a file a hard link at a place that undo does not cover
    counts as changing it.
    """

    def __init__(self, session_folder: str) -> None:
        self._path = os.path.join(session_folder, UNDO_FOLDER)
        self._store = self._journal = -1
        self._allowance = 0
        self._last_touch = (0, 0)
        self._copied: set[str] = set()
        self._just_linked: list[str] = []

    def before_change(self, folder: int, name: str, path: str, status: os.stat_result) -> None:
        """A file that the session did not make is about to be opened for writing, or truncated."""
        if not stat.S_ISREG(status.st_mode) or (copy := _copy_name(path, status)) in self._copied:
            return
        try:
            self._open()
            if self._separate(_link_name(status), even_if_last=True) and status.st_nlink == 1:
                return  # It was deleted, and is now reopened through /proc.
            self._copy(folder, name, copy, status)
            self._note_old(path, status, copy)
        except OSError as error:
            raise _cannot_keep(error) from error
        self._copied.add(copy)

    def before_removal(self, folder: int, name: str, path: str, status: os.stat_result) -> None:
        """Something that the session did not make is about to be unlinked or replaced. That may yet fail."""
        try:
            self._open()
            if stat.S_ISLNK(status.st_mode):
                kept = os.readlink(name, dir_fd=folder)
            elif not stat.S_ISREG(status.st_mode):
                kept = ""
            elif (kept := _copy_name(path, status)) not in self._copied:
                if self._link(folder, name, status):
                    kept = _link_name(status)
                else:
                    self._copy(folder, name, kept, status)
            self._note_old(path, status, kept)
        except OSError as error:
            raise _cannot_keep(error) from error

    def before_metadata(self, path: str, status: os.stat_result) -> None:
        """The mode of a file or folder that the session did not make is about to change."""
        try:
            self._open()
            self._note_old(path, status, "")
        except OSError as error:
            raise _cannot_keep(error) from error

    def not_kept(self, path: str) -> None:
        """The change goes ahead although the old version could not be kept."""
        self._note_done(f'"lost",{_quoted(path)}')

    def created(self, path: str, inode: int = 0) -> None:
        self._note_done(f'"created",{_quoted(path)},{inode}')

    def before_touch(self, path: str, status: os.stat_result) -> None:
        """A file, whoever made it, is about to be opened for writing, replaced, or given the present time."""
        # Far shorter than the time between looks, so one note will do for a loop that appends to a file.
        if (moment := (time.monotonic_ns() // _MOMENT_NANOSECONDS, status.st_ino)) == self._last_touch:
            return
        self._last_touch = moment
        # A time in the future was set by hand, and says nothing of an edit.
        edited = status.st_mtime_ns if status.st_mtime_ns <= status.st_ctime_ns else 0
        self._note_aside(f'"touched",{_quoted(path)},{status.st_ino},{edited}')

    def still_open(self, inodes: Iterable[int]) -> int:
        """All that the session now holds open for writing. Returns by how much the journal has grown."""
        self._last_touch = (0, 0)
        return self._note_aside(f'"open","",{time.time_ns()},{list(inodes)}')

    def forced(self) -> None:
        """An undo is about to overwrite later edits."""
        self._note_done('"forced",""')

    def renamed(self, source: str, destination: str, exchanged: bool = False) -> None:
        if not exchanged and os.access(source, os.F_OK, follow_symlinks=False):
            with contextlib.suppress(OSError):
                if os.path.samestat(os.lstat(source), os.lstat(destination)):
                    return  # Between two links to one file, a rename succeeds and does nothing.
        self._note_done(f'"{"exchanged" if exchanged else "renamed"}",{_quoted(source)},{_quoted(destination)}')

    def removed(self, path: str) -> None:
        self._note_done(f'"removed",{_quoted(path)}')

    def separate_all(self) -> None:
        """Make sure that no kept file shares its inode with a file that is still in use."""
        self._open()
        for kept in os.listdir(self._path):
            if kept.count("-") == 1:
                self._separate(kept)

    def close(self) -> None:
        if self._journal >= 0:
            os.close(self._journal)
            os.close(self._store)
            self._store = self._journal = -1

    def _open(self) -> None:
        if self._journal < 0:
            with contextlib.suppress(FileExistsError):
                os.mkdir(self._path, 0o700)
            if self._store < 0:
                self._store = os.open(self._path, os.O_PATH | os.O_DIRECTORY)
            self._journal = self._create(JOURNAL, os.O_APPEND)

    def _create(self, name: str, flags: int) -> int:
        return os.open(name, os.O_WRONLY | os.O_CREAT | flags, 0o600, dir_fd=self._store)

    def _note(self, fields: str) -> int:
        # The line break comes first, so that a record cut short by a full disk does not spoil the next one.
        line = f"\n[{fields}]".encode()
        if os.write(self._journal, line) < len(line):
            raise OSError(0, "No space left on device")
        return len(line)

    def _note_aside(self, fields: str) -> int:
        """Without it, undo still loses nothing."""
        try:
            self._open()
            return self._note(fields)
        except OSError:
            return 0

    def _note_old(self, path: str, status: os.stat_result, kept: str) -> None:
        self._note(
            f'"old",{_quoted(path)},{status.st_mode},{status.st_size},{status.st_mtime_ns},{status.st_dev},'
            f"{status.st_ino},{status.st_nlink},{status.st_uid},{status.st_gid},{_quoted(kept)}"
        )

    def _note_done(self, fields: str) -> None:
        try:
            self._open()
            self._note(fields)
            # A file that was moved to a temp folder, or whose removal failed, lives on and may change unannounced.
            while self._just_linked:
                self._separate(self._just_linked.pop())
        except OSError:
            with contextlib.suppress(OSError):
                os.mknod(os.path.join(self._path, INCOMPLETE))

    def _claim(self, byte_count: int) -> None:
        if byte_count > MAX_FILE_BYTES:
            raise CannotKeep(
                f"it is too large for undo to keep ({size(byte_count)}; the limit is {size(MAX_FILE_BYTES)})"
            )
        byte_count += _BLOCK
        if byte_count > self._allowance:
            units = -((self._allowance - byte_count) // _BUDGET_UNIT)
            budget = self._create(_BUDGET, os.O_APPEND)
            try:
                if (os.fstat(budget).st_size + units) * _BUDGET_UNIT > MAX_SESSION_BYTES:
                    raise CannotKeep(f"undo can't keep it within its limit of {size(MAX_SESSION_BYTES)} a session")
                os.write(budget, bytes(units))
            finally:
                os.close(budget)
            self._allowance += units * _BUDGET_UNIT
        self._allowance -= byte_count

    def _link(self, folder: int, name: str, status: os.stat_result) -> bool:
        if status.st_nlink > 1:
            return False  # It could still be changed under its other name.
        self._claim(status.st_size)
        try:
            os.link(name, _link_name(status), src_dir_fd=folder, dst_dir_fd=self._store, follow_symlinks=False)
        except OSError:  # Another file system, or another user's file.
            self._allowance += status.st_size + _BLOCK
            return False
        self._just_linked.append(_link_name(status))
        return True

    def _copy(self, folder: int, name: str, kept: str, status: os.stat_result) -> None:
        if os.access(kept, os.F_OK, dir_fd=self._store):
            return
        self._claim(status.st_size)
        draft = self._draft(folder, name, status.st_size)
        try:
            with contextlib.suppress(FileExistsError):
                os.link(draft, kept, src_dir_fd=self._store, dst_dir_fd=self._store)
        finally:
            os.unlink(draft, dir_fd=self._store)

    def _separate(self, kept: str, even_if_last: bool = False) -> bool:
        """Turn a hard link into a copy. Even the last link can be written through a descriptor that is reopened."""
        try:
            status = os.lstat(kept, dir_fd=self._store)
        except FileNotFoundError:
            return False
        if kept != _link_name(status) or not (even_if_last or status.st_nlink > 1):
            return False
        draft = self._draft(self._store, kept, status.st_size)
        # If another process has done this meanwhile, the file may have changed under this copy.
        if os.lstat(kept, dir_fd=self._store).st_ino == status.st_ino:
            os.rename(draft, kept, src_dir_fd=self._store, dst_dir_fd=self._store)
        else:
            os.unlink(draft, dir_fd=self._store)
        return True

    def _draft(self, folder: int, name: str, length: int) -> str:
        draft = f"draft.{os.urandom(8).hex()}"
        source = os.open(name, _READ, dir_fd=folder)
        try:
            destination = self._create(draft, os.O_EXCL)
            try:
                copy_contents(source, destination, length)
            except OSError:
                os.unlink(draft, dir_fd=self._store)
                raise
            finally:
                os.close(destination)
        finally:
            os.close(source)
        return draft


def _link_name(status: os.stat_result) -> str:
    return f"{status.st_dev:x}-{status.st_ino:x}"


def _copy_name(path: str, status: os.stat_result) -> str:
    # A copy does not hold on to the inode, whose number may pass to another file.
    return f"{_link_name(status)}-{zlib.crc32(os.fsencode(path)):x}"


def _cannot_keep(error: OSError) -> CannotKeep:
    return CannotKeep(f"undo can't keep a copy of it ({error.strerror})")
