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
from ..kernel.files import status_of
from .journal import JOURNAL, UNDO_FOLDER
from .recorder import Recorder
from .write_times import LOOKS_TO_BE_SURE, WriteTimes

_PAUSE_SECONDS = 0.2
_SHARE_OF_A_CORE = 0.01


def watch_writers(session_folder: str, times: WriteTimes, guardian: int, ended: threading.Event) -> None:
    """It sleeps until the journal grows, or one of those files is closed."""
    journal = os.path.join(session_folder, UNDO_FOLDER, JOURNAL)
    held: set[int] = set()
    processes = _SessionProcesses(guardian)
    known_length, looks_owed, pause = 0, 0, _PAUSE_SECONDS
    with contextlib.suppress(ProcessLookupError), contextlib.ExitStack() as stack:
        recorder = stack.enter_context(contextlib.closing(Recorder(session_folder, times)))
        alarm = stack.enter_context(contextlib.closing(inotify.Alarm()))
        stack.callback(os.close, guardian_gone := pidfd.open_process(guardian))
        while not ended.wait(pause):
            alarm.events()
            if (length := _length_of(journal)) != known_length:
                known_length, looks_owed = length, LOOKS_TO_BE_SURE
            if looks_owed or held:
                before, earlier, held = time.thread_time(), held, _written_inodes(processes.now(), alarm)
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
    return status.st_size if (status := status_of(journal)) else 0


def _expect_growth(alarm: inotify.Alarm, journal: str) -> None:
    """The journal and its folder are only made on need."""
    store = os.path.dirname(journal)
    for folder in (os.path.dirname(store), store):
        alarm.set(folder, inotify.IN_CREATE | inotify.IN_ONESHOT)
    alarm.set(journal, inotify.IN_MODIFY | inotify.IN_ONESHOT)


class _SessionProcesses:
    """No process joins the session from outside, so each on the machine is looked up only once."""

    def __init__(self, guardian: int) -> None:
        self._guardian = guardian
        self._is_inside: dict[tuple[int, int], bool] = {}  # by pid, and by its inode in /proc, since pids come round

    def now(self) -> list[int]:
        with os.scandir("/proc") as entries:
            living = [(int(entry.name), entry.inode()) for entry in entries if entry.name.isdigit()]
        known = {key[0]: self._is_inside[key] for key in living if key in self._is_inside}
        known |= {0: False, self._guardian: True}
        for pid, _ in living:
            line = []
            with contextlib.suppress(OSError):  # It or a parent has just ended, and it is tried again next time.
                while pid not in known:
                    line.append(pid)
                    pid = procfs.stat(pid).parent
                known |= dict.fromkeys(line, known[pid])
        self._is_inside = {key: known[key[0]] for key in living if key[0] in known}
        return [pid for pid, is_inside in known.items() if is_inside and pid != self._guardian]


def _written_inodes(processes: list[int], alarm: inotify.Alarm) -> set[int]:
    found = set()
    for pid in processes:
        with contextlib.suppress(OSError), os.scandir(f"/proc/{pid}/fd") as descriptors:
            for descriptor in descriptors:
                with contextlib.suppress(OSError):
                    # The link's own mode tells how the file was opened.
                    if descriptor.stat(follow_symlinks=False).st_mode & stat.S_IWUSR and descriptor.is_file():
                        alarm.set(descriptor.path, inotify.IN_CLOSE_WRITE | inotify.IN_ONESHOT)
                        found.add(os.stat(descriptor.path).st_ino)  # Anew, since it may have closed unwatched.
    return found
