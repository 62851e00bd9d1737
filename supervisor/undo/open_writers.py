"""Noting which files a running session holds open for writing.

The broker sees a file opened, but neither written nor closed. These notes say by when the session had let go of it,
so that a later edit is known to be somebody else's.
"""

import contextlib
import os
import stat
import threading
import time

from ..kernel import inotify, pidfd, procfs
from .recorder import JOURNAL, LOOKS_TO_BE_SURE, UNDO_FOLDER, Recorder

_PAUSE_SECONDS = 0.2
_SHARE_OF_A_CORE = 0.01


def watch_writers(session_folder: str, guardian: int, ended: threading.Event) -> None:
    """It sleeps until the journal grows, or one of those files is closed."""
    journal = os.path.join(session_folder, UNDO_FOLDER, JOURNAL)
    held: set[int] = set()
    known_length, looks_owed, pause = 0, 0, _PAUSE_SECONDS
    with contextlib.suppress(ProcessLookupError), contextlib.ExitStack() as stack:
        recorder = stack.enter_context(contextlib.closing(Recorder(session_folder)))
        alarm = stack.enter_context(contextlib.closing(inotify.Alarm()))
        stack.callback(os.close, guardian_gone := pidfd.open_process(guardian))
        while not ended.wait(pause):
            alarm.events()
            if (length := _length_of(journal)) != known_length:
                known_length, looks_owed = length, LOOKS_TO_BE_SURE
            if looks_owed or held:
                before, earlier, held = time.thread_time(), held, _written_inodes(guardian, alarm)
                pause = max(_PAUSE_SECONDS, (time.thread_time() - before) / _SHARE_OF_A_CORE)
                looks_owed = looks_owed if held == earlier else LOOKS_TO_BE_SURE
            if looks_owed:
                known_length += recorder.still_open(held)
                looks_owed -= 1
                from . import changes, final_state  # noqa: F401  Loaded now, they do not hold up the session's end.
            else:
                _expect_growth(alarm, journal)
                if _length_of(journal) == known_length and not alarm.wait(guardian_gone):
                    return


def _length_of(journal: str) -> int:
    try:
        return os.stat(journal).st_size
    except OSError:
        return 0


def _expect_growth(alarm: inotify.Alarm, journal: str) -> None:
    """The journal and its folder are only made on need."""
    store = os.path.dirname(journal)
    for folder in (os.path.dirname(store), store):
        alarm.set(folder, inotify.IN_CREATE | inotify.IN_ONESHOT)
    alarm.set(journal, inotify.IN_MODIFY | inotify.IN_ONESHOT)


def _written_inodes(guardian: int, alarm: inotify.Alarm) -> set[int]:
    found = set()
    for process in procfs.descendants(guardian):
        with contextlib.suppress(OSError), os.scandir(f"/proc/{process.pid}/fd") as descriptors:
            for descriptor in descriptors:
                with contextlib.suppress(OSError):
                    # The link's own mode tells how the file was opened.
                    if descriptor.stat(follow_symlinks=False).st_mode & stat.S_IWUSR and descriptor.is_file():
                        alarm.set(descriptor.path, inotify.IN_CLOSE_WRITE | inotify.IN_ONESHOT)
                        found.add(os.stat(descriptor.path).st_ino)  # Anew, since it may have closed unwatched.
    return found
