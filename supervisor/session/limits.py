"""A profile's limits on wall time, processes and memory. Without root there is no cgroup, so they are watched."""

import contextlib
import threading
import time
from collections.abc import Callable

from ..base.text import size
from ..kernel import procfs
from ..kernel.libc import PAGE_SIZE
from ..settings.model import Limits

INTERVAL_SECONDS = 0.1


def watch(limits: Limits, guardian: int, ended: threading.Event, end: Callable[[str], None]) -> None:
    deadline = time.monotonic() + (limits.wall_seconds or float("inf"))
    counts = limits.processes is not None or limits.memory_bytes is not None
    while not ended.wait(INTERVAL_SECONDS if counts else deadline - time.monotonic()):
        if time.monotonic() >= deadline:
            return end(f"it reached its limit of {limits.wall_seconds:g} seconds")
        processes = [process for process in procfs.descendants(guardian) if process.state != "Z"] if counts else []
        if len(processes) > (limits.processes or len(processes)):
            return end(f"it went over its limit of {limits.processes} processes")
        # Resident sizes count a shared page many times, so the slower, fair figure has the last word.
        most = limits.memory_bytes
        if (
            most
            and sum(each.resident_pages for each in processes) * PAGE_SIZE > most
            and sum(map(_fair_share, processes)) > most
        ):
            return end(f"it went over its limit of {size(most)} of memory")
    return None


def _fair_share(process: procfs.Stat) -> int:
    with contextlib.suppress(OSError, ValueError):
        return int(procfs.read(f"/proc/{process.pid}/smaps_rollup").partition(b"\nPss:")[2].split(None, 1)[0]) * 1024
    return 0
