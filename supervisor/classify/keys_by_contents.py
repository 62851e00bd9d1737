"""Files that are keys whatever their names: git does not track them, and they plainly hold a secret.

Every open of a file comes by here, and to look into one costs several times as much as the open. So the name and git's
index spare nearly all of them, and the rest are looked into once for each version.
"""

import functools
import os
import re
import stat
import time
from collections.abc import Hashable

from ..base.folders import is_within
from ..kernel.entry import Entry
from ..policy.path_labels import GuardedPattern
from ..state.live_policy import LivePolicy
from ..state.shared_memory import Fact, Mark
from .git_repositories import is_git_folder
from .hard_links import CLOCK_SLACK_NS, Aliases, is_rebuildable

MAX_JUDGED_BYTES = 128 << 10
MAX_CONTENT_BYTES = 16 << 20  # of a file that its name makes a key
# For source in a vendored or generated tree, or in a project without git. Past these it is being read in bulk.
_LOOKS_IN_A_ROW = 32
_LOOKS_A_SECOND = 10
_REMEMBERED_FOLDERS, _REMEMBERED_FILES = 256, 1024
_HELD_A_SECRET = Fact.HELD_A_SECRET  # An enum's member is slow to look up.
_SECRET = GuardedPattern("a file that git does not track, with a secret in it", "by contents", style="found")
_WITH_NO_COPY = _SECRET._replace(style="")
_GITS_SETTINGS = GuardedPattern("git's settings, with a secret in them", "by contents", floats=True, style="git")
_PRIVATE_KEY = GuardedPattern("a private key", "by contents")
_STARTS_WITH_A_VARIABLE = rb"(?:\xef\xbb\xbf)?(?:\s*+[#\[][^\n]*+)*+\s*+(?:export )?\w++ ?="


class KeysByContents:
    def __init__(self, view: LivePolicy, aliases: Aliases) -> None:
        self._view, self._aliases = view, aliases
        data = view.policy.data.paths.keys["by_contents"]
        self._source_suffixes, self._settings_stems = frozenset(data["source"]), tuple(data["settings"])
        self._settings_tails = frozenset(stem[-3:] for stem in self._settings_stems)
        self._next_look, self._has_fact = 0.0, view.shared.facts.has
        self._untracked: set[str] = set()  # folders met lately, beneath which git tracks nothing
        self.known_tracked: set[str] = set()  # those met lately, and their neighbours

    def key_of(self, folder: int, name: str, path: str, status: os.stat_result) -> GuardedPattern | None:
        """For a file whose labels say `is_judged_by_contents`, given by the fields of its Entry."""
        above, _, last = path.rpartition("/")
        if self._is_tracked(above, path) or (above in self._untracked and self._is_read_in_bulk(path, last)):
            return None
        return self._look_into(Entry(folder, name, path, status)) if stat.S_ISREG(status.st_mode) else None

    def holds_secret(self, entry: Entry, style: str) -> bool:
        """For a file whose name gives it one of the styles in BY_CONTENTS."""
        if entry.status is None or self.is_known_clean(entry.status, style):
            return False
        if not (is_so := _holds_secret(style, entry.path, entry.contents(MAX_CONTENT_BYTES))):
            self._note_clean(entry.status, style)
        return is_so

    def is_known_clean(self, status: os.stat_result, style: str) -> bool:
        return self._view.shared.marks.has(Mark.HOLDS_NO_KEY, *_version_of(status, style))

    def _note_clean(self, status: os.stat_result, style: str) -> None:
        if status.st_ctime_ns < time.time_ns() - CLOCK_SLACK_NS:  # Otherwise it could change and keep its time.
            self._view.shared.marks.set(Mark.HOLDS_NO_KEY, *_version_of(status, style))

    def _is_tracked(self, folder: str, path: str) -> bool:
        if path in self.known_tracked or folder in self._untracked:
            return path in self.known_tracked
        if len(self.known_tracked) > _REMEMBERED_FILES or len(self._untracked) > _REMEMBERED_FOLDERS:
            self.known_tracked, self._untracked = set(), set()
        for index in self._view.builds.indexes_at_launch:
            if is_within(folder, index.top):
                # The outermost folder answers for all of a vendored tree.
                outermost = folder[: f"{folder}//".index("/", len(index.top) + 1)]
                if outermost in self._untracked:
                    break
                self.known_tracked.update(neighbours := index.around(path))
                if neighbours or folder == index.top or index.tracks_any_in(folder):
                    return path in neighbours
                self._untracked.update([] if index.tracks_any_in(outermost) else [outermost])
                break
        self._untracked.add(folder)
        return False

    def _is_read_in_bulk(self, path: str, name: str) -> bool:
        stem, _, suffix = name.rpartition(".")
        if suffix not in self._source_suffixes:
            return False
        if (now := time.monotonic()) > self._next_look:
            self._next_look = max(self._next_look, now - _LOOKS_IN_A_ROW / _LOOKS_A_SECOND) + 1 / _LOOKS_A_SECOND
            return False
        if stem[-3:] in self._settings_tails and stem.endswith(self._settings_stems):
            return False
        return not self._has_fact(_HELD_A_SECRET, path)

    def _look_into(self, entry: Entry) -> GuardedPattern | None:
        status, shared = entry.existing(), self._view.shared
        if not 0 < status.st_size <= MAX_JUDGED_BYTES or self.is_known_clean(status, _SECRET.style):
            return None
        if is_rebuildable(self._view, entry.path):
            return None
        try:
            is_own = shared.marks.made(entry.folder, entry.name, status)
            is_own = is_own and not shared.write_times.let_go_before_save(status)
            if is_own and not shared.facts.has(Fact.HELD_A_SECRET, entry.path):
                return None
            key = self._judged(entry, entry.contents(MAX_JUDGED_BYTES))
        except PermissionError:
            return None  # Nor can the session read it.
        if key:
            shared.facts.note(Fact.HELD_A_SECRET, entry.path)
        else:
            self._note_clean(status, _SECRET.style)
        return key

    def _judged(self, entry: Entry, content: bytes) -> GuardedPattern | None:
        from ..syntax.plain_secrets import is_only_a_secret, plainly_holds_secret

        is_utf16 = content.startswith((b"\xff\xfe", b"\xfe\xff"))  # as PowerShell writes
        if b"\0" in content and not is_utf16:
            return None
        text, name = content.decode("utf-16" if is_utf16 else "utf-8", "replace"), entry.path.rpartition("/")[2]
        is_code = name.rpartition(".")[2] in self._source_suffixes and "." in name
        may_be_linked_to = not is_code and re.match(_STARTS_WITH_A_VARIABLE, content)
        if may_be_linked_to and (key := self._aliases.key_of(entry.existing(), self._view)):
            return key  # A .env somewhere is a symlink to it.
        if not plainly_holds_secret(text, is_code):
            return _WITH_NO_COPY if is_only_a_secret(name, text) else None
        if name == "config" and is_git_folder(entry.path.rpartition("/")[0]):
            return _GITS_SETTINGS
        if is_utf16:
            return _WITH_NO_COPY
        return _PRIVATE_KEY if content.lstrip().startswith((b"-----BEGIN ", b"PuTTY-")) else _SECRET


def _version_of(status: os.stat_result, style: str) -> tuple[Hashable, Hashable]:
    return (status.st_dev, status.st_ino), (status.st_ctime_ns, status.st_size, style)


@functools.lru_cache(16)
def _holds_secret(style: str, name: str, content: bytes) -> bool:
    from ..policy import redaction

    return redaction.holds_secret(style, name, content)
