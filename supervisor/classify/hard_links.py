"""Finding out whether a file is a key under another name: a hard link's, or that of a symlink which leads to it."""

import contextlib
import os
import stat
import time

from ..policy.path_labels import BY_CONTENTS, GuardedPattern, PathLabels
from ..policy.paths import MAX_COPY_BYTES
from ..state.live_policy import LivePolicy

CLOCK_SLACK_NS = 20_000_000  # File times come from a clock that lags by a tick.


class Aliases:
    """Nothing is scanned until such a file is met, and again only for one that was linked since."""

    def __init__(self) -> None:
        self._keys: dict[tuple[int, int], GuardedPattern] = {}
        self._scanned_at = 0

    def key_of(self, status: os.stat_result, view: LivePolicy) -> GuardedPattern | None:
        if status.st_ctime_ns >= self._scanned_at:
            self._scanned_at = time.time_ns() - CLOCK_SLACK_NS
            self._keys = _scan(view)
        return self._keys.get((status.st_dev, status.st_ino))


def is_rebuildable(view: LivePolicy, path: str, labels: PathLabels) -> bool:
    return labels.in_build_folder and bool(view.builds.holding(path, is_folder=False))


def is_to_be_filled_in(labels: PathLabels) -> bool:
    """A file of named values, into which the person may later put a secret."""
    return labels.key is not None and labels.key.style in ("env", "values") and not labels.packaged


def leads_out_of_sight(view: LivePolicy, link: str, text: str) -> bool:
    """Whether a symlink would lead to a file that is no key by its name, and that nothing looks into."""
    real = os.path.realpath(os.path.join(os.path.dirname(link), text))
    labels = view.policy.paths.labels(real)
    is_looked_into = labels.is_judged_by_contents and not is_rebuildable(view, real, labels)
    return not (labels.key or not labels.reads_freely or is_looked_into or os.path.isdir(real))


def _scan(view: LivePolicy) -> dict[tuple[int, int], GuardedPattern]:
    from .key_files import key_files

    keys = {}
    for entry, key in key_files(view.policy.paths, is_rebuildable=lambda path: bool(view.builds.holding(path, True))):
        with contextlib.suppress(OSError):
            status = entry.stat()
            has_another_name = status.st_nlink > 1 or entry.is_symlink()
            if has_another_name and stat.S_ISREG(status.st_mode) and _is_key(key, entry.path):
                what = f"another name for {key.what}"
                keys[status.st_dev, status.st_ino] = key._replace(what=what, floats=False, programs=())
    return keys


def _is_key(guard: GuardedPattern, path: str) -> bool:
    from ..policy import redaction

    if guard.style not in BY_CONTENTS:
        return True
    with open(path, "rb") as file:
        return redaction.holds_secret(guard.style, path, file.read(MAX_COPY_BYTES))
