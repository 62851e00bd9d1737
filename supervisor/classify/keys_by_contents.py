"""Files that are keys whatever their names: git does not track them, and they plainly hold a secret.

Every open of a file comes by here, and to look into one costs several times as much as the open. So the name and git's
index spare nearly all of them, and the rest are looked into once for each version.
"""

import contextlib
import functools
import os
import re
import stat
import time
from collections.abc import Hashable

from ..base.folders import is_within
from ..base.projects import work_tree_around
from ..kernel.entry import Entry
from ..policy.path_labels import GuardedPattern, PathLabels
from ..state.git_index import GitIndex
from ..state.live_policy import LivePolicy
from ..state.shared_memory import Fact, Mark
from .git_repositories import is_git_folder
from .hard_links import CLOCK_SLACK_NS, Aliases, is_rebuildable

MAX_JUDGED_BYTES = 128 << 10
MAX_CONTENT_BYTES = 16 << 20  # of a file that its name makes a key
_REMEMBERED_FOLDERS, _REMEMBERED_FILES = 256, 1024
_SECRET = GuardedPattern("a file that git does not track, with a secret in it", "by contents", style="found")
_WITH_NO_COPY = _SECRET._replace(style="")
_GITS_SETTINGS = GuardedPattern("git's settings, with a secret in them", "by contents", floats=True, style="git")
_PRIVATE_KEY = GuardedPattern("a private key", "by contents")
_STARTS_WITH_A_VARIABLE = rb"(?:\xef\xbb\xbf)?(?:\s*+[#\[][^\n]*+)*+\s*+(?:export )?\w++ ?="


class KeysByContents:
    def __init__(self, view: LivePolicy, aliases: Aliases) -> None:
        self._view, self._aliases = view, aliases
        self._source_suffixes = frozenset(view.policy.data.paths.keys["by_contents"]["source"])
        self._clean = view.shared.clean_files
        self._untracked: set[str] = set()  # folders met lately, beneath which git tracks nothing
        self.known_tracked: set[str] = set()  # those met lately, and their neighbours

    def key_of(
        self, folder: int, name: str, path: str, status: os.stat_result, labels: PathLabels
    ) -> GuardedPattern | None:
        """For a file whose labels say `is_judged_by_contents`, given by the fields of its Entry."""
        if self._clean.has(status) or self._is_tracked(path.rpartition("/")[0], path):
            return None
        if not (stat.S_ISREG(status.st_mode) and 0 < status.st_size <= MAX_JUDGED_BYTES):
            return None
        if is_rebuildable(self._view, path, labels) or self.is_known_clean(status, _SECRET.style):
            return None
        with contextlib.suppress(PermissionError):  # Nor can the session read it.
            return self._look_into(Entry(folder, name, path, status))
        return None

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
        if _is_settled(status):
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

    def _look_into(self, entry: Entry) -> GuardedPattern | None:
        status, shared = entry.existing(), self._view.shared
        is_own = shared.marks.made(entry.folder, entry.name, status)
        is_own = is_own and not shared.write_times.let_go_before_save(status)
        if is_own and not shared.facts.has(Fact.HELD_A_SECRET, entry.path):
            return None
        self._clean.load()
        content, (stem, _, suffix) = entry.contents(MAX_JUDGED_BYTES), entry.path.rpartition("/")[2].rpartition(".")
        is_code = bool(stem) and suffix in self._source_suffixes
        may_be_linked_to = not is_code and re.match(_STARTS_WITH_A_VARIABLE, content)  # by a .env somewhere
        key = (may_be_linked_to and self._aliases.key_of(status, self._view)) or _key_in(entry.path, content, is_code)
        if key and not (is_code and _is_known_to_git(entry.path, content)):
            shared.facts.note(Fact.HELD_A_SECRET, entry.path)
            return key
        if key or may_be_linked_to or status.st_nlink > 1:  # Then more than its contents and name went into this.
            self._note_clean(status, _SECRET.style)
        elif _is_settled(status):
            self._clean.add(status)
        return None


def _key_in(path: str, content: bytes, is_code: bool) -> GuardedPattern | None:
    from ..syntax.plain_secrets import is_only_a_secret, plainly_holds_secret

    is_utf16 = content.startswith((b"\xff\xfe", b"\xfe\xff"))  # as PowerShell writes
    if b"\0" in content and not is_utf16:
        return None
    text, (folder, _, name) = content.decode("utf-16" if is_utf16 else "utf-8", "replace"), path.rpartition("/")
    if not plainly_holds_secret(text, is_code):
        return _WITH_NO_COPY if is_only_a_secret(name, text) else None
    if name == "config" and is_git_folder(folder):
        return _GITS_SETTINGS
    if is_utf16:
        return _WITH_NO_COPY
    return _PRIVATE_KEY if content.lstrip().startswith((b"-----BEGIN ", b"PuTTY-")) else _SECRET


def _is_known_to_git(path: str, content: bytes) -> bool:
    """As in a submodule. Its index is the session's to write, but only one who knows the contents can list them."""
    top = work_tree_around(os.path.dirname(path))
    return top is not None and GitIndex(top).lists_contents(content)


def _is_settled(status: os.stat_result) -> bool:
    """Otherwise it could change and keep its time."""
    return status.st_ctime_ns < time.time_ns() - CLOCK_SLACK_NS


def _version_of(status: os.stat_result, style: str) -> tuple[Hashable, Hashable]:
    return (status.st_dev, status.st_ino), (status.st_ctime_ns, status.st_size, style)


@functools.lru_cache(16)
def _holds_secret(style: str, name: str, content: bytes) -> bool:
    from ..policy import redaction

    return redaction.holds_secret(style, name, content)
