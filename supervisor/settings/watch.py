"""Noticing that a settings file or the grant store has changed, however it was saved."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterable

from watchdog import events
from watchdog.observers.inotify import InotifyObserver

from ..base.folders import ancestors
from ..base.threads import in_thread
from .versions import versions_of

_SETTLE_SECONDS = 0.03  # One save is several events, and the file may be empty between them.
_POLL_SECONDS = 1
_MAX_LINKS = 40
# A write is heard when its file is closed, so that a growing log in the same folder wakes nobody.
_CHANGES = [
    *(events.FileCreatedEvent, events.FileMovedEvent, events.FileDeletedEvent, events.FileClosedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent, events.EventsLostEvent),
]
_MOVES = [events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent]


def watch(paths: Iterable[str], changed: Callable[[], None]) -> Callable[[], None]:
    """Call `changed`, from another thread, after each change from now on. Returns the function that stops it."""
    return _Watcher([os.path.abspath(path) for path in paths], changed).stop


class _Watcher(events.FileSystemEventHandler):
    def __init__(self, paths: list[str], changed: Callable[[], None]) -> None:
        self._paths, self._stirred, self._is_stopped = paths, threading.Event(), False
        self._seen = versions_of(self._paths)
        self._observer = InotifyObserver()
        self._observer.start()
        self._aim()
        in_thread(self._run, changed)

    def stop(self) -> None:
        self._is_stopped = True
        self._stirred.set()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        is_ours = event.src_path in self._names or event.dest_path in self._names
        # SQLite opens a file for writing even to read it.
        if is_ours and not (isinstance(event, events.FileClosedEvent) and versions_of(self._paths) == self._seen):
            self._stirred.set()

    def _run(self, changed: Callable[[], None]) -> None:
        while not self._is_stopped:
            # When the user's inotify watches have run out, a revoked grant must still arrive.
            if self._stirred.wait(_POLL_SECONDS if self._is_blind else None) or versions_of(self._paths) != self._seen:
                time.sleep(_SETTLE_SECONDS)
                self._stirred.clear()
                if not self._is_stopped:
                    self._aim()
                    changed()
        self._observer.stop()

    def _aim(self) -> None:
        """Watch the folder that holds each name, or the nearest one that exists; and its parent, in case it moves."""
        targets = None
        while targets != (targets := self._targets()):  # Else a folder was made before its parent was watched.
            self._observer.unschedule_all()
            self._names, self._is_blind, folders = targets[0], False, [folder for folder, _ in targets[1]]
            wanted = dict.fromkeys(map(os.path.dirname, folders), _MOVES) | dict.fromkeys(folders, _CHANGES)
            for folder, kinds in wanted.items():
                try:
                    self._observer.schedule(self, folder, event_filter=kinds)
                except OSError:
                    self._is_blind |= folder in folders
        self._seen = versions_of(self._paths)

    def _targets(self) -> tuple[set[str], set[tuple[str, int]]]:
        names, wanted = set(), set()
        for name in {name for path in self._paths for name in _names_leading_to(path)}:
            above = ancestors(name)
            names.update(above)
            for folder in above[1:]:
                with contextlib.suppress(OSError):
                    wanted.add((folder, os.stat(folder + "/").st_ino))
                    break
        return names, wanted


def _names_leading_to(path: str) -> set[str]:
    """The real file, and each link on the way to it."""
    names, pending = {os.path.realpath(path)}, [path]
    while pending and len(names) < _MAX_LINKS:
        for step in ancestors(pending.pop()):
            folder = os.path.realpath(os.path.dirname(step))
            link = os.path.join(folder, os.path.basename(step))
            if link not in names:
                with contextlib.suppress(OSError):
                    pending.append(os.path.join(folder, os.readlink(link)))
                    names.add(link)
    return names
