"""Whole folder trees, of any depth. os.walk and shutil.rmtree call themselves for each level."""

import contextlib
import errno
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


class OpenFolder(NamedTuple):
    """Good until the next is taken."""

    descriptor: int
    trail: list[str]  # the top's name, and each name from there to here
    folders: list[str]  # Take out those that are not to be entered.
    others: list[str]


def walk(
    top: str,
    parent: int | None = None,
    skips_errors: bool = False,
    on_leaving: Callable[[int, str], object] = lambda parent, name: None,
) -> Iterator[OpenFolder]:
    """Each folder before those in it, with no symlink followed. Only one is open at a time."""
    descriptor, trail = os.open(top, _FOLDER, dir_fd=parent), [top]
    levels: list[tuple[os.stat_result, list[str]]] = []
    try:
        while True:
            if len(levels) < len(trail):
                here = OpenFolder(descriptor, trail, [], [])
                for entry in os.scandir(descriptor):
                    (here.folders if entry.is_dir(follow_symlinks=False) else here.others).append(entry.name)
                yield here
                levels.append((os.fstat(descriptor), here.folders))
            elif unvisited := levels[-1][1]:
                with contextlib.suppress(*[OSError] * skips_errors):
                    descriptor = _step(descriptor, name := unvisited.pop())
                    trail.append(name)
            elif len(levels) == 1:
                return
            else:
                descriptor = _step(descriptor, "..")
                levels.pop()
                if not os.path.samestat(os.fstat(descriptor), levels[-1][0]):
                    raise OSError(errno.ESTALE, "a folder was moved meanwhile", top)
                on_leaving(descriptor, trail.pop())
    finally:
        os.close(descriptor)


def _step(descriptor: int, name: str) -> int:
    reached = os.open(name, _FOLDER, dir_fd=descriptor)
    os.close(descriptor)
    return reached


def remove_tree(top: str, large_bytes: int | None = None) -> dict[str, int]:
    """As much as can be removed, also where the session has taken away its own permissions, as Go does in its cache.

    Returns the size of each file that had `large_bytes` or more, by its path from the top.
    """

    def remove_folder(parent: int, name: str) -> None:
        with contextlib.suppress(OSError):
            os.rmdir(name, dir_fd=parent)

    large = {}
    with contextlib.suppress(OSError):
        _unlock(None, top)
        for here in walk(top, skips_errors=True, on_leaving=remove_folder):
            for name in here.folders:
                _unlock(here.descriptor, name)
            for name in here.others:
                with contextlib.suppress(OSError):
                    size = os.lstat(name, dir_fd=here.descriptor).st_size if large_bytes else 0
                    os.unlink(name, dir_fd=here.descriptor)
                    if large_bytes and size >= large_bytes:
                        large["/".join([*here.trail[1:], name])] = size
        os.rmdir(top)
    return large


def _unlock(parent: int | None, name: str) -> None:
    with contextlib.suppress(OSError):
        pinned = os.open(name, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
        try:
            os.chmod(f"/proc/self/fd/{pinned}", 0o700)
        finally:
            os.close(pinned)
