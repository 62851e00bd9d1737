"""Keeping each of two workers on its own core while a program opens file after file.

A call wakes the workers on the caller's core, but handing over a descriptor wakes the caller on the idle one. So at
each open all three would change cores, and find their caches cold. Other answers leave the caller where it is, and
then a worker that is tied to the other core only gets in the way.
"""

import contextlib
import os

OPENS_IN_A_ROW = 16


class OwnCore:
    """With more than two cores the caller may go anywhere, and this does nothing."""

    def __init__(self, rank: int) -> None:
        self._all = sorted(os.sched_getaffinity(0))
        self._own = self._all[rank:][:1]

    def keep_to(self, is_wanted: bool) -> None:
        if len(self._all) == 2:
            with contextlib.suppress(OSError):  # The cores that we may use can change.
                os.sched_setaffinity(0, self._own if is_wanted else self._all)
