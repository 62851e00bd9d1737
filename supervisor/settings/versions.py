"""Telling whether files have changed, by looking at them."""

from collections.abc import Iterable

from ..kernel.files import status_of


def versions_of(paths: Iterable[str]) -> list[tuple[str, int, int, int]]:
    found = ((path, status_of(path, follow=True)) for path in paths)
    return [(path, status.st_ino, status.st_size, status.st_ctime_ns) for path, status in found if status]
