"""The versions of files that were looked into and held no secret, remembered from one session to the next.

A look costs several times as much as the open, and a project without git has thousands of files. The table is shared by
all of a session's processes. It may forget, which costs another look.
"""

import contextlib
import mmap
import os

from ..base import folders
from ..base.atomic_write import replace_file
from ..base.errors import StoplineError

_SLOTS = 262_139  # a prime, since inode numbers come in blocks
_IS_LOADED, _ADDED = _SLOTS, _SLOTS + 1
_WORTH_SAVING = 256


class CleanFiles:
    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, (_ADDED + 1) * 8)
        self._slots = memoryview(self._memory).cast("q")
        # Another release may know more secrets.
        self._install = os.stat(folders.shipped("profiles", "tokens.yaml")).st_ctime_ns

    def has(self, status: os.stat_result) -> bool:
        return self._slots[status.st_ino % _SLOTS] == self._tag(status)

    def add(self, status: os.stat_result) -> None:
        self._slots[status.st_ino % _SLOTS] = self._tag(status)
        self._slots[_ADDED] += 1

    def load(self) -> None:
        """Before the first look, so that a session with none pays nothing."""
        if not self._slots[_IS_LOADED]:
            self._slots[_IS_LOADED] = True
            with contextlib.suppress(OSError), open(_path(), "rb", buffering=0) as file:
                file.readinto(self._slots[:_SLOTS])

    def save(self) -> None:
        if self._slots[_ADDED] >= _WORTH_SAVING:
            with contextlib.suppress(OSError, StoplineError):
                folders.private_folder("cache")
                replace_file(_path(), self._slots[:_SLOTS].tobytes(), durable=False)

    def _tag(self, status: os.stat_result) -> int:
        return hash((status.st_dev, status.st_ino, status.st_ctime_ns, status.st_size, self._install))


def _path() -> str:
    return f"{folders.state_folder()}/cache/clean-files"
