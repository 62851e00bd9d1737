"""Files that are written in place: protected ones, which may come out as they were, and keys, whose values go back in.

Nothing tells at the open what will be written. So the writer gets a draft in memory, which is judged once it has been
closed. A lock on the writer's descriptor shows when that is: the kernel lifts it with the last copy.
"""

import contextlib
import errno
import fcntl
import os
import stat
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from ..approval import refusal_text
from ..approval.approvals import Approvals
from ..classify import file_acts, settings_changes
from ..classify.actor import Actor
from ..classify.classifier import Classifier
from ..classify.rewrites import MAX_BYTES
from ..kernel import files
from ..kernel.entry import Entry, entry_at
from ..kernel.libc import fail
from ..kernel.notify import Listener
from ..kernel.pidfd import borrowed_descriptor
from ..policy.model import Asker
from ..state import tell_stderr
from ..state.live_policy import LivePolicy
from ..state.shared_memory import Fact
from ..undo.kept_files import CannotKeep
from ..undo.recorder import Recorder
from . import config_files
from .subjects import DraftWanted, Restoring

if TYPE_CHECKING:
    from .copy_service import CopyService

_CHECK_SECONDS = 0.2


class _OpenDraft(NamedTuple):
    path: str
    file: int
    settled: threading.Event


class _DraftWriter(Actor):
    """It may have ended by now."""

    def __init__(self, view: LivePolicy, asker: Asker) -> None:
        super().__init__(view)
        self._asker = asker

    def asker(self) -> Asker:
        return self._asker


class Drafts:
    def __init__(
        self, approvals: Approvals, classifier: Classifier, listener: Listener, copies: "Callable[[], CopyService]"
    ) -> None:
        self._copies = copies
        self._approvals, self._classifier, self._listener = approvals, classifier, listener
        self._view = approvals.view
        self._open: list[_OpenDraft] = []
        self._listing = threading.RLock()
        self._judging = threading.Lock()  # One at a time, so that the first card's answer covers the rest.

    def serve(self, call: int, asker: Asker, wanted: DraftWanted) -> None:
        """Answer the open with a draft, and return once that has been judged."""
        with contextlib.ExitStack() as stack:
            with _same_file(wanted) as entry:
                old, mode = entry.contents(MAX_BYTES), stat.S_IMODE(entry.existing().st_mode)
            if (shown := self._copies().start_of_draft(wanted, old) if wanted.key_style else old) is None:
                return
            start = b"" if wanted.flags & os.O_TRUNC else shown
            file, wanted = self._vacated(wanted, start) or (files.memory_file(start), wanted)
            stack.callback(os.close, file)
            stderr = None
            with contextlib.suppress(OSError):  # Whoever reads the writer's errors then waits for the verdict too.
                stderr = stack.enter_context(borrowed_descriptor(asker.lineage[0][0], 2))
            flags = wanted.flags & (os.O_ACCMODE | os.O_APPEND)
            # While our copy is open, a draft that its writer has closed would not seem so.
            with self._listing, files.closing(os.open(files.own_link(file), flags)) as given:
                os.fchmod(file, mode)
                fcntl.flock(given, fcntl.LOCK_EX)
                stack.enter_context(self._listed(_OpenDraft(wanted.path, file, threading.Event())))
                self._listener.give_descriptor(call, given, wanted.flags & os.O_CLOEXEC)
            fcntl.flock(file, fcntl.LOCK_EX)
            new, new_mode = os.pread(file, MAX_BYTES + 1, 0), stat.S_IMODE(os.fstat(file).st_mode)
            problem = "" if (new, new_mode) == (shown, mode) else self._judge(asker, wanted, new, new_mode)
            if problem and (stderr is None or not tell_stderr.write_to(stderr, problem)):
                self._approvals.warn(problem.removeprefix("stopline: "))

    def _vacated(self, wanted: DraftWanted, start: bytes) -> tuple[int, DraftWanted] | None:
        """Vim compares inodes. So an equal file takes the real one's name, and the nameless one is the draft."""
        # What hides a key in a running container would not outlast the key's replacing.
        if not wanted.needs_the_inode or self._view.shared.facts.has(Fact.MOUNTED):
            return None
        with contextlib.ExitStack() as stack:
            stack.enter_context(contextlib.suppress(PermissionError, CannotKeep))
            entry = stack.enter_context(_same_file(wanted))
            status, marks = entry.existing(), self._view.shared.marks
            flags = os.O_RDWR | os.O_NOFOLLOW | os.O_NONBLOCK
            stack.callback(os.close, old := os.open(entry.name, flags, dir_fd=entry.folder))
            if status.st_nlink > 1 or not os.path.samestat(os.fstat(old), status):
                return None
            content, owner = os.pread(old, status.st_size, 0), (status.st_uid, status.st_gid)
            with self._recorder() as recorder:
                is_made = marks.made(entry.folder, entry.name)
                recorder.before_change(entry.folder, entry.name, entry.path, status, is_made)
                stack.callback(os.close, new := config_files.replace(entry, content, status.st_mode, owner))
                recorder.created(entry.path, inode := marks.note_made(new))
            os.ftruncate(old, 0)
            os.pwrite(old, start, 0)
            return os.dup(old), wanted._replace(identity=(status.st_dev, inode))
        return None

    def wait_for_closed(self, is_waiting: Callable[[], bool]) -> None:
        """So that what a program has written is in place before it is read, and before the session ends."""
        with self._listing:
            closed = [draft for draft in self._open if _is_closed(draft)]
        for draft in closed:
            while not draft.settled.wait(_CHECK_SECONDS) and is_waiting():
                pass

    @contextlib.contextmanager
    def _listed(self, draft: _OpenDraft) -> Iterator[None]:
        with self._listing:
            self._open.append(draft)
            self._view.shared.facts.note(Fact.HAS_DRAFT, draft.path)
        try:
            yield
        finally:
            with self._listing:
                self._open.remove(draft)
                has_more = any(draft.path == each.path for each in self._open)
                self._view.shared.facts.note(Fact.HAS_DRAFT, draft.path, has_more)
            draft.settled.set()

    def _judge(self, asker: Asker, wanted: DraftWanted, new: bytes, mode: int) -> str:
        """Returns what the writer must be told, if the file stays as it was."""
        writer = _DraftWriter(self._view, asker)
        try:
            if len(new) > MAX_BYTES:
                fail(errno.EFBIG)
            if wanted.key_style:
                return self._restore(wanted, new, mode, writer)
            with self._judging, _same_file(wanted) as entry:
                labels = file_acts.labels_of(writer, entry)
                if mode == stat.S_IMODE(entry.existing().st_mode) or writer.has_made(entry):
                    labels = settings_changes.labels_for(writer, entry.path, labels, entry.contents(MAX_BYTES), new)
                requests = self._classifier.for_a_card([file_acts.request(writer, "write", entry, labels)], asker)
                request, verdict = self._approvals.settle(requests, asker)
                if verdict.verdict != "allow":
                    return refusal_text.line(request, verdict)
            with _same_file(wanted) as entry:
                self._save(entry, new, mode, writer.has_made(entry))
        except (OSError, CannotKeep) as error:
            return refusal_text.of_a_lost_write(wanted.path, error)
        return ""

    def _restore(self, wanted: DraftWanted, new: bytes, mode: int, writer: Actor) -> str:
        from ..state.file_secrets import WouldExpose

        try:
            with _same_file(wanted) as entry:
                restoring = Restoring(entry.path, wanted.key_style, entry.contents(MAX_BYTES), new)
                self._save(entry, self._copies().restored(restoring), mode, writer.has_made(entry))
        except WouldExpose as error:
            return refusal_text.of_a_lost_write(wanted.path, error)
        return ""

    def _recorder(self) -> contextlib.closing[Recorder]:
        return contextlib.closing(Recorder(self._view.setup.folder, self._view.shared.write_times))

    def _save(self, entry: Entry, content: bytes, mode: int, is_made: bool) -> None:
        with self._recorder() as recorder:
            recorder.before_change(entry.folder, entry.name, entry.path, entry.existing(), is_made)
            recorder.before_touch(entry.path, entry.existing())
        with open(os.open(entry.name, os.O_WRONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=entry.folder), "wb") as file:
            if not os.path.samestat(os.fstat(file.fileno()), entry.existing()):
                fail(errno.ESTALE)
            file.write(content)
            file.truncate()
            if mode != stat.S_IMODE(entry.existing().st_mode):
                os.fchmod(file.fileno(), mode & 0o777)


@contextlib.contextmanager
def _same_file(wanted: DraftWanted) -> Iterator[Entry]:
    with entry_at(wanted.path, follow=False) as entry:
        status = entry.existing()
        if entry.path != wanted.path or (status.st_dev, status.st_ino) != wanted.identity:
            fail(errno.ESTALE)
        yield entry


def _is_closed(draft: _OpenDraft) -> bool:
    try:
        fcntl.flock(draft.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
