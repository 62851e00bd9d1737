"""Keeping the old version of each file that a session changes, and noting in the journal what went where."""

import contextlib
import os
import stat
import time
from collections.abc import Collection
from json.encoder import encode_basestring_ascii as _quoted

from ..kernel.files import identity
from .journal import Journal
from .kept_files import CannotKeep, KeptFiles, copy_name, link_name
from .write_times import WriteTimes

_MOMENT_NANOSECONDS = 20_000_000


class Recorder:
    """`path` is a real absolute path, `folder` a descriptor of its parent, `name` its last part, `status` its lstat.

    Call `before_*` ahead of the change and the others once it has succeeded, each before the caller is answered.
    Only those that keep something raise, and only CannotKeep. Giving a file a hard link at a place that undo does not
    cover counts as changing it. Without `times`, no save by somebody else is looked for.
    """

    def __init__(self, session_folder: str, times: WriteTimes | None = None) -> None:
        self._journal, self._kept, self._times = Journal(session_folder), KeptFiles(session_folder), times
        self._last_touch: object = None
        self._copied: set[str] = set()
        self._skipped: set[str] = set()
        self._build_folders: set[str] = set()

    def before_change(self, folder: int, name: str, path: str, status: os.stat_result, is_made: bool = False) -> None:
        """A file is about to be opened for writing, or truncated. `is_made`: the session made it."""
        if stat.S_ISREG(status.st_mode):
            self._keep(folder, name, path, status, is_made, is_removal=False)

    def before_removal(self, folder: int, name: str, path: str, status: os.stat_result, is_made: bool = False) -> None:
        """Something is about to be unlinked or replaced. That may yet fail."""
        self._keep(folder, name, path, status, is_made, is_removal=True)

    def before_new_time(self, folder: int, name: str, path: str, status: os.stat_result, is_made: bool) -> None:
        """That loses nothing, but it would hide a save by the person."""
        if self._times and self._times.let_go_before_save(status):
            self.before_change(folder, name, path, status, is_made)

    def before_move(
        self, folder: int, name: str, path: str, status: os.stat_result, is_made: bool, is_folder_made: bool
    ) -> None:
        """Nor does that, but what the person has saved since the start belongs where they saved it."""
        assert self._times
        with contextlib.suppress(CannotKeep, OSError):
            is_new = not is_made and (is_folder_made or identity(folder, name)[2] > self._times.started)
            (self.before_change if is_new else self.before_new_time)(folder, name, path, status, is_made)

    def before_metadata(self, folder: int, name: str, path: str, status: os.stat_result, is_made: bool = False) -> None:
        """The mode of a file or folder is about to change."""
        try:
            if not is_made or (self._times and self._times.checkpoint[0]):
                self._note_old("own" if is_made else "old", path, status, "")
        except OSError as error:
            if not is_made:
                raise _cannot_keep(error) from error

    def before_touch(self, path: str, status: os.stat_result) -> None:
        """A file is about to be opened for writing, replaced, or given the present time. Call it after keeping."""
        # Far shorter than the time between looks, so one note will do for a loop that appends to a file.
        checkpoint = self._times and self._times.checkpoint[0]
        if (moment := (time.monotonic_ns() // _MOMENT_NANOSECONDS, checkpoint, status.st_ino)) == self._last_touch:
            return
        self._last_touch = moment
        self.may_write(status.st_ino)
        # A time in the future was set by hand, and says nothing of an edit.
        edited = status.st_mtime_ns if status.st_mtime_ns <= status.st_ctime_ns else 0
        self._note_aside(f'"touched",{_quoted(path)},{status.st_ino},{edited}')

    def may_write(self, inode: int) -> None:
        if self._times:
            self._times.note(inode)

    def not_kept(self, path: str) -> None:
        """The change goes ahead although the old version could not be kept."""
        self._note_done(f'"lost",{_quoted(path)}')

    def created(self, path: str, inode: int = 0) -> None:
        self.may_write(inode)
        self._note_done(f'"created",{_quoted(path)},{inode}')

    def linked(self, path: str, inode: int) -> None:
        self._note_done(f'"created",{_quoted(path)},{inode}')

    def arrived(self, path: str, inode: int) -> None:
        """What the session made in a temp or build folder has been moved here."""
        self.may_write(inode)
        self._note_done(f'"arrived",{_quoted(path)},{inode}')

    def taken(self, source: str, destination: str) -> None:
        """Something that was in a rebuildable folder before the session has been moved out of it."""
        self._note_done(f'"taken",{_quoted(source)},{_quoted(destination)}')

    def filling(self, build_folder: str, is_new: bool) -> None:
        """The session makes things in a rebuildable folder, of which the journal gets no record."""
        if is_new or build_folder not in self._build_folders:
            self._build_folders.add(build_folder)
            self._note_aside(f'"build",{_quoted(build_folder)}')

    def still_open(self, inodes: Collection[int]) -> int:
        """All that the session now holds open for writing. Returns by how much the journal has grown."""
        assert self._times
        self._last_touch = None
        return self._note_aside(f'"open","",{self._times.note_look(inodes)},{list(inodes)}')

    def checkpoint(self, number: int, started: int, label: str) -> None:
        """No change may be under way."""
        assert self._times
        self._journal.append(f'"checkpoint","",{number},{started / 1e9},{_quoted(label)}')
        self._times.checkpoint[0] = started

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

    def close(self) -> None:
        self._journal.close()
        self._kept.close()

    def _keep(self, folder: int, name: str, path: str, status: os.stat_result, is_made: bool, is_removal: bool) -> None:
        is_optional = False
        try:
            event, version = self._version(folder, name, status, is_made)
            if not event:
                return
            copy = copy_name(path, status, version)
            first = copy_name(path, status, 0) if event == "foreign" and version else ""
            if copy in self._skipped or (copy in self._copied and not is_removal):
                return
            is_optional = event == "own" or (first != "" and self._kept.has(first))
            if not stat.S_ISREG(status.st_mode):
                kept = os.readlink(name, dir_fd=folder) if stat.S_ISLNK(status.st_mode) else ""
            elif is_removal and copy not in self._copied and self._kept.link(folder, name, status, is_optional):
                kept = link_name(status)
            elif not is_removal and self._kept.separate(link_name(status), even_if_last=True) and status.st_nlink == 1:
                return  # It was deleted, and is now reopened through /proc.
            else:
                self._kept.copy(folder, name, kept := copy, status, is_optional)
                if first:
                    self._kept.add_name(copy, first)
            self._note_old(event, path, status, kept)
            if not is_removal:
                self._copied.add(copy)
        except (OSError, CannotKeep) as error:
            if not is_optional:
                raise _cannot_keep(error) from error
            self._skipped.add(copy)
            self._note_aside(f'"skipped",{_quoted(path)}')

    def _version(self, folder: int, name: str, status: os.stat_result, is_made: bool) -> tuple[str, int]:
        """The journal's word for what is there now, if it must be kept, and a number that tells it from the rest."""
        if self._times is None:
            return "old", 0
        let_go = stat.S_ISREG(status.st_mode) and self._times.let_go_before_save(status)
        checkpoint = self._times.checkpoint[0]
        birth = identity(folder, name)[2] if is_made and (let_go or checkpoint) else 0
        # The inode may have passed to a file that the session made where writes are not noted.
        if let_go and birth <= let_go:
            return "saved", status.st_mtime_ns
        return "foreign" if not is_made else "own" if birth < checkpoint else "", checkpoint

    def _note_aside(self, fields: str) -> int:
        """Without it, undo still loses nothing."""
        try:
            return self._journal.append(fields)
        except OSError:
            return 0

    def _note_old(self, event: str, path: str, status: os.stat_result, kept: str) -> None:
        if kept:  # From here on, a save by somebody else makes another version.
            self.may_write(status.st_ino)
        self._journal.append(
            f'"{event}",{_quoted(path)},{status.st_mode},{status.st_size},{status.st_mtime_ns},{status.st_dev},'
            f"{status.st_ino},{status.st_nlink},{status.st_uid},{status.st_gid},{_quoted(kept)}"
        )

    def _note_done(self, fields: str) -> None:
        try:
            self._journal.append(fields)
            self._kept.separate_latest()
        except OSError:
            self._journal.mark_incomplete()


def _cannot_keep(error: OSError | CannotKeep) -> CannotKeep:
    return CannotKeep(f"undo can't keep a copy of it ({error.strerror})" if isinstance(error, OSError) else str(error))
