"""Noting, for `stopline diff`, which program writes in dependency folders, build folders and caches.

An install makes a hundred thousand such calls, so each costs a look at the caller's program and a count in memory.
"""

import os
import time
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..policy.path_labels import PathLabels
from ..state.live_policy import LivePolicy
from ..state.processes import Processes
from .thread_handles import Callers

if TYPE_CHECKING:
    from ..classify.package_tools import Writer
    from ..undo.writers import Act

_MAX_LISTED_DELETES = 200  # for each folder and program. `rm -r` makes any number, and those are counted.
_DEPENDENCY_FOLDERS = ("/node_modules", "venv", "/.tox", "/.nox", "/providers")


class WriterNotes:
    def __init__(self, view: LivePolicy, processes: Processes, callers: Callers, save_soon: Callable[[], None]) -> None:
        self._view, self._processes, self._callers, self._save_soon = view, processes, callers, save_soon
        self._counts: dict[Act, int] = {}
        self._first_times: dict[Act, float] = {}
        self._known: dict[tuple[int, str], Writer] = {}  # by thread and program, until the counts are saved
        self._listed_deletes: Counter[tuple[str, str]] = Counter()
        self._own_cache = f"{view.policy.layout.caches[0]}/"

    def note(
        self, thread: int, action: str, path: str, labels: PathLabels, is_counted: bool = True, is_folder: bool = False
    ) -> None:
        """`action` is created, changed or deleted. A file that a tool has written before needs no second count."""
        if labels.cache_depth:
            folder = "/".join(path.split("/", labels.cache_depth + 1)[: labels.cache_depth + 1])
        elif not (labels.in_build_folder and (folder := self._view.builds.holding(path, is_folder))):
            return
        writer = self._writer(thread)
        is_listed = not writer.is_tool and self._is_listed(writer, action, path, folder, bool(labels.cache_depth))
        if is_listed or (is_counted and path != folder):
            act = folder, writer.name, action, path if is_listed else ""
            if act not in self._counts:
                self._counts[act], self._first_times[act] = 0, time.time()
            self._counts[act] += 1

    def save(self) -> None:
        if self._counts:
            from ..undo import writers

            writers.append(self._view.setup.folder, self._counts, self._first_times)
        self._counts, self._first_times, self._known = {}, {}, {}

    def _writer(self, thread: int) -> "Writer":
        try:
            key = thread, os.readlink(f"/proc/{thread}/exe")
        except OSError:
            key = thread, ""
        if (writer := self._known.get(key)) is None:
            self._save_soon()
            writer = self._known[key] = self._identify(thread)
        return writer

    def _identify(self, thread: int) -> "Writer":
        from ..classify.package_tools import Writer, writer_of

        try:
            chain = self._processes.lineage(self._callers.process_of(thread))
            if chain and self._view.setup.engine.has_preset:  # It may have been started by npx.
                chain = chain[: chain.index(self._processes.command_of(chain)) + 1]
            return writer_of([process.identity for process in chain])
        except OSError:
            return Writer()

    def _is_listed(self, writer: "Writer", action: str, path: str, folder: str, is_cache: bool) -> bool:
        if folder == f"{self._own_cache}xdg" or (writer.is_python and "/__pycache__/" in path):
            return False  # Any program keeps what it likes in the one, and any import writes to the other.
        if writer.is_run_by_tool and not (is_cache or folder.endswith(_DEPENDENCY_FOLDERS)):
            return False  # It is a step of a build, and this is the build's output.
        if action == "deleted":
            self._listed_deletes[folder, writer.name] += 1
            return self._listed_deletes[folder, writer.name] <= _MAX_LISTED_DELETES
        return True
