"""A file as it is judged: a name in a folder that is held open, so that no rename can put another in its place."""

import contextlib
import errno
import os
import re
import stat
from collections.abc import Iterator
from typing import NamedTuple

from . import files
from .libc import AT_FDCWD, fail

MAX_LINKS = 40
PIN_A_FOLDER = files.open_how(os.O_PATH | os.O_DIRECTORY, 0, files.RESOLVE_NO_SYMLINKS)
PROCESS_PATH = re.compile(r"/proc/(\d+)(?:/task/\d+)?(?:/(.*))?", re.DOTALL)


class Entry(NamedTuple):
    """A name in a pinned folder, or with an empty name, the pinned thing itself."""

    folder: int
    name: str
    path: str  # real and absolute, or the kernel's word for a thing with no name, such as pipe:[1]
    status: os.stat_result | None  # None if there is nothing there
    slash: str = ""  # "/" if the caller's path ended in one
    links: tuple[str, ...] = ()  # the symlinks that led here, as its other names
    descriptor: int | None = None  # the caller's own, if the path was a /proc link to it

    @property
    def is_folder(self) -> bool:
        return self.status is not None and stat.S_ISDIR(self.status.st_mode)

    @property
    def is_dots(self) -> bool:
        return self.name in (".", "..")

    def existing(self) -> os.stat_result:
        if self.status is None:
            fail(errno.ENOENT)
        if self.slash and not self.is_folder:
            fail(errno.ENOTDIR)
        return self.status

    def contents(self, limit: int) -> bytes:
        """The start of a regular file, and one byte more if it has grown or is over the limit."""
        if self.status is None or not stat.S_ISREG(self.status.st_mode):
            return b""
        flags = os.O_RDONLY | os.O_NONBLOCK | (os.O_NOFOLLOW if self.name else 0)
        with open(os.open(self.name or files.own_link(self.folder), flags, dir_fd=self.folder), "rb") as file:
            return file.read(min(self.status.st_size, limit) + 1)


@contextlib.contextmanager
def entry_at(path: str, follow: bool) -> Iterator[Entry]:
    """Where an absolute path leads for this process. Its folder need not exist."""
    links: tuple[str, ...] = ()
    while True:
        folder, name = os.path.split(path.rstrip("/") or "/")
        path = os.path.normpath(os.path.join(os.path.realpath(folder), name))
        if not (follow and os.path.islink(path)) or len(links) == MAX_LINKS:
            break
        path, links = os.path.join(os.path.dirname(path), os.readlink(path)), (*links, path)
    folder, name = os.path.split(path)
    with contextlib.ExitStack() as stack:
        status = None
        if (pin := files.try_openat2(AT_FDCWD, folder, PIN_A_FOLDER)) >= 0:
            stack.callback(os.close, pin)
            with contextlib.suppress(OSError):
                status = os.lstat(name or ".", dir_fd=pin)
        yield Entry(pin, name, path, status, "", links)
