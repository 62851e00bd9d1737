"""Telling whether files have changed, by looking at them."""

import contextlib
import os
from collections.abc import Iterable


def versions_of(paths: Iterable[str]) -> list[tuple[str, int, int, int]]:
    found = []
    for path in paths:
        with contextlib.suppress(OSError):
            status = os.stat(path)
            found.append((path, status.st_ino, status.st_size, status.st_ctime_ns))
    return found
