"""Keeping spare workers out of the way.

The kernel wakes every worker that waits on the listener, for each call. One program's calls then cost more with each
worker, and go to each in turn, whose caches are cold. So a worker that has not been needed for a while stays away for a
moment. It comes back by itself, so no call waits longer than that, whatever holds up the others.
"""

import mmap
import time

ALWAYS_AWAKE = 2  # Two that alternate answer one program sooner than one alone does.
_NEEDLESS_CALLS = 12
_CALLS_AFTER_A_REST = 4
_REST_SECONDS = 0.005  # times its rank


class Turns:
    """Made before the workers fork."""

    def __init__(self, workers: int) -> None:
        # The thread whose call each worker has, or 0. The last stays 0.
        self._serving = memoryview(mmap.mmap(-1, (workers + 1) * 4)).cast("i")
        self._needless = 0
        self.rank = 0  # Each worker sets its own. It is needed when that many others have other threads' calls.

    def begin(self, thread: int) -> None:
        self._serving[self.rank] = thread
        if self.rank >= ALWAYS_AWAKE:
            self._needless = 0 if len(set(self._serving)) > self.rank + 1 else self._needless + 1

    def end(self) -> None:
        self._serving[self.rank] = 0
        if self._needless >= _NEEDLESS_CALLS:
            self._needless = _NEEDLESS_CALLS - _CALLS_AFTER_A_REST
            time.sleep(_REST_SECONDS * self.rank)
