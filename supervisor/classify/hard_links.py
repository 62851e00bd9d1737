"""Finding out whether a file with several hard links is a key under another name."""

import os
import stat
import time
from collections import deque

from ..policy.path_labels import GuardedPattern
from ..policy.paths import BY_CONTENTS
from ..state.live_policy import LivePolicy

MAX_ENTRIES = 50_000
_CLOCK_SLACK_NS = 20_000_000  # File times come from a clock that lags by a tick.


class Aliases:
    """Nothing is scanned until such a file is met, and again only for one that was linked since."""

    def __init__(self) -> None:
        self._keys: dict[tuple[int, int], GuardedPattern] = {}
        self._scanned_at = 0

    def key_of(self, status: os.stat_result, view: LivePolicy) -> GuardedPattern | None:
        if status.st_ctime_ns >= self._scanned_at:
            self._scanned_at = time.time_ns() - _CLOCK_SLACK_NS
            self._keys = _scan(view)
        return self._keys.get((status.st_dev, status.st_ino))


def _scan(view: LivePolicy) -> dict[tuple[int, int], GuardedPattern]:
    """The home's known key folders, and the workspace from the top down."""
    paths = view.policy.paths
    layout, keys, budget = paths.layout, {}, MAX_ENTRIES
    queue = deque([(layout.home, False), *([(layout.workspace, True)] if layout.workspace else [])])
    while queue and budget > 0:
        folder, is_thorough = queue.popleft()
        try:
            entries = list(os.scandir(folder))
        except OSError:
            continue
        budget -= len(entries)
        for entry in entries:
            state = paths.labeler.match(entry.path)
            labels = state.summary
            try:
                if entry.is_dir(follow_symlinks=False):
                    leads_to_keys = labels.key or any(mark.label == "key" for mark in state.leads_to())
                    is_built = labels.in_build_folder and view.builds.holding(entry.path, is_folder=True)
                    if (not is_built and entry.name != ".git") if is_thorough else leads_to_keys:
                        queue.append((entry.path, is_thorough))
                elif labels.key:
                    status = entry.stat()
                    if status.st_nlink > 1 and stat.S_ISREG(status.st_mode) and _is_key(labels.key, entry.path):
                        keys[status.st_dev, status.st_ino] = labels.key._replace(
                            what=f"a link to {labels.key.what}", floats=False, programs=()
                        )
            except OSError:
                continue
    return keys


def _is_key(guard: GuardedPattern, path: str) -> bool:
    from ..policy import redaction

    if guard.style not in BY_CONTENTS:
        return True
    with open(path, "rb") as file:
        return redaction.holds_secret(guard.style, path, file.read(redaction.MAX_BYTES))
