"""Noticing that a settings file or the grant store has changed, however it was saved."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterable

from ..base.folders import ancestors
from ..kernel import inotify

_SETTLE_SECONDS = 0.03  # One save is several events, and the file may be empty between them.
_MAX_LINKS = 40
_ARRIVING = inotify.IN_CREATE | inotify.IN_MOVED_TO | inotify.IN_MODIFY
_LEAVING = inotify.IN_DELETE | inotify.IN_MOVED_FROM | inotify.IN_DELETE_SELF | inotify.IN_MOVE_SELF


def watch(paths: Iterable[str], changed: Callable[[], None]) -> Callable[[], None]:
    """Call `changed`, from another thread, after each change from now on. Returns the function that stops it."""
    stop, stopper = os.pipe()
    watcher = _Watcher([os.path.abspath(path) for path in paths])
    threading.Thread(target=watcher.run, args=(changed, stop), name="settings-watch", daemon=True).start()
    return lambda: os.close(stopper)


class _Watcher:
    def __init__(self, paths: list[str]) -> None:
        self._paths, self._alarm = paths, inotify.Alarm()
        self._aim()
        self._seen = self._look()

    def run(self, changed: Callable[[], None], stop: int) -> None:
        while self._alarm.wait(stop):
            # With no watch to be had there is no event, and a revoked grant must still arrive.
            is_stirred = any(self._matters(*event) for event in self._alarm.events()) or self._look() != self._seen
            time.sleep(_SETTLE_SECONDS)  # It also keeps a busy neighbour from waking us all the time.
            if is_stirred:
                self._aim()
                self._seen = self._look()
                changed()
        self._alarm.close()
        os.close(stop)

    def _matters(self, number: int, name: str) -> bool:
        return number == inotify.OVERFLOW or not name or os.path.join(self._folders[number], name) in self._names

    def _look(self) -> list[tuple[str, int, int, int]]:
        found = []
        for path in self._paths:
            with contextlib.suppress(OSError):
                status = os.stat(path)
                found.append((path, status.st_ino, status.st_size, status.st_ctime_ns))
        return found

    def _aim(self) -> None:
        """Watch the folder that holds each name, or the nearest one that exists."""
        while True:
            self._alarm.close()
            self._names, wanted = self._targets()
            self._folders = {self._alarm.set(folder, _ARRIVING | _LEAVING): folder for folder, _ in wanted}
            if (self._names, wanted) == self._targets():  # Else a folder was made before its parent was watched.
                return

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
