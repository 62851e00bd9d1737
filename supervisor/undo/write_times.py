"""When the session let go of each file that it wrote, in memory that all of the supervisor's processes share.

A file that is newer than that was saved by somebody else.
"""

import mmap
import os
import time
from collections.abc import Iterable

# At the open files. One is too few: a file is noted just before it is opened, and a descriptor may be on its way.
LOOKS_TO_BE_SURE = 2
_SLOTS = 1_048_573  # a prime, since file systems hand out inodes in runs that start at powers of two
_PROBES = 4
_LOOKS = 1 << 20
_TAG = (1 << 31) - 1
_COUNT = (1 << 32) - 1


class WriteTimes:
    def __init__(self) -> None:
        self.started = time.time_ns()
        memory = memoryview(mmap.mmap(-1, (2 + _LOOKS + _SLOTS) * 8)).cast("q")
        self.checkpoint = memory[:1]  # when the latest one started, or 0
        self._look_count, self._looks, self._slots = memory[1:2], memory[2 : 2 + _LOOKS], memory[2 + _LOOKS :]

    def note(self, inode: int) -> None:
        """The session may write to it from now on."""
        index, tag = self._find(inode)
        self._slots[index] = tag << 32 | self._look_count[0]

    def note_look(self, held: Iterable[int]) -> int:
        """The session holds only these open for writing. Returns the time."""
        count = self._look_count[0] + 1
        self._looks[count % _LOOKS] = now = time.time_ns()
        self._look_count[0] = count
        for inode in held:
            self.note(inode)
        return now

    def let_go_before_save(self, status: os.stat_result) -> int:
        """When the session let go of a file that has been written since, or else 0."""
        index, tag = self._find(status.st_ino)
        slot = self._slots[index]
        sure = (slot & _COUNT) + LOOKS_TO_BE_SURE
        if slot >> 32 != tag or sure > self._look_count[0]:
            return 0
        let_go: int = self._looks[sure % _LOOKS]
        # A time in the future was set by hand, and says nothing of an edit.
        return let_go if let_go < status.st_mtime_ns <= status.st_ctime_ns else 0

    def _find(self, inode: int) -> tuple[int, int]:
        """Its slot, or else a free one, or else another file's."""
        tag = inode // _SLOTS % (_TAG // _PROBES) * _PROBES + 1
        for probe in range(_PROBES):
            index = (inode + probe * (_SLOTS // _PROBES)) % _SLOTS
            if self._slots[index] >> 32 in (0, tag + probe):
                return index, tag + probe
        return inode % _SLOTS, tag
