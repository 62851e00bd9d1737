"""Looking at the files that a session left, without following any symlink that it may have planted."""

import contextlib
import errno
import os
import stat
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from ..kernel.files import closing, identity, own_link, status_of
from .history import History
from .tree import Old, TreeNode

_CHUNK = 1 << 18
_READ = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
_FOLDER = os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW


@contextlib.contextmanager
def open_folder(path: str, need: int = os.X_OK) -> Iterator[int]:
    """The folder at exactly this path. One of our own that the session locked is unlocked for the while."""
    with closing(_pin(path)) as folder:
        status = os.fstat(folder)
        is_locked = status.st_uid == os.geteuid() and (status.st_mode >> 6) & need != need
        if is_locked:
            os.chmod(own_link(folder), status.st_mode | stat.S_IRWXU)
        try:
            yield folder
        finally:
            if is_locked:
                os.chmod(own_link(folder), status.st_mode)


def _pin(path: str) -> int:
    try:
        folder = os.open(path, _FOLDER)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.ENAMETOOLONG) or path == "/":
            raise
        with open_folder(os.path.dirname(path)) as parent:
            return os.open(os.path.basename(path), _FOLDER, dir_fd=parent)
    if os.readlink(own_link(folder)) != path:
        os.close(folder)
        raise NotADirectoryError(errno.ENOTDIR, "a symlink stands where its folder was", path)
    return folder


def look(path: str) -> os.stat_result | None:
    try:
        with open_folder(os.path.dirname(path)) as folder:
            return os.lstat(os.path.basename(path), dir_fd=folder)
    except OSError:
        return None


def birth(path: str) -> int:
    """In nanoseconds, or 0 if it is not known."""
    try:
        with open_folder(os.path.dirname(path)) as folder:
            return identity(folder, os.path.basename(path))[2]
    except OSError:
        return 0


def list_folder(path: str) -> dict[str, os.stat_result]:
    with open_folder(path, os.R_OK | os.X_OK) as folder:
        return {name: os.lstat(name, dir_fd=folder) for name in os.listdir(own_link(folder))}


def survey(history: History) -> Iterator[tuple[TreeNode, int, os.stat_result | None]]:
    """Each node of the tree with its open folder and its status, or None where nothing is there."""
    for parent in history.root.walk():
        if not (entries := parent.children and parent.entries()):
            continue
        with contextlib.ExitStack() as stack:
            try:
                folder = stack.enter_context(open_folder(parent.path))
            except OSError:
                yield from ((node, -1, None) for node in entries)
                continue
            for node in entries:
                yield node, folder, status_of(node.name, folder)


def open_file(folder: int | None, name: str) -> BinaryIO:
    """For reading. It does not wait, should a FIFO have taken the file's place."""
    return open(os.open(name, _READ, dir_fd=folder), "rb", buffering=0)


def open_kept(store: str, old: Old) -> BinaryIO:
    path = os.path.join(store, old.kept)
    if not old.mode & stat.S_IRUSR or not os.access(path, os.R_OK):  # A hard link has the file's own mode.
        os.chmod(path, 0o600)
    return open_file(None, path)


def digest(folder: int, name: str, status: os.stat_result) -> str:
    """Enough to tell an edit, though not a forgery. Empty for what can't be read."""
    with contextlib.suppress(OSError):
        if stat.S_ISLNK(status.st_mode):
            return os.readlink(name, dir_fd=folder)
        if stat.S_ISREG(status.st_mode):
            with closing(os.open(name, _READ, dir_fd=folder)) as file:
                return _checksum(file, status.st_size)
    return ""


def kept_digest(store: str, old: Old) -> str:
    if not stat.S_ISREG(old.mode):
        return old.kept
    with open_kept(store, old) as kept:
        return _checksum(kept.fileno(), old.size)


def _checksum(file: int, length: int) -> str:
    checksum = 0
    while length > 0 and (chunk := os.read(file, min(_CHUNK, length))):
        checksum, length = zlib.crc32(chunk, checksum), length - len(chunk)
    return f"{checksum:x}"


def has_old_contents(store: str, old: Old, folder: int, name: str, status: os.stat_result) -> bool:
    if stat.S_IFMT(old.mode) != stat.S_IFMT(status.st_mode):
        return False
    with contextlib.suppress(OSError):
        if stat.S_ISLNK(old.mode):
            return os.readlink(name, dir_fd=folder) == old.kept
        if not stat.S_ISREG(old.mode):
            return True
        if old.size != status.st_size or not old.kept:
            return False
        with open_kept(store, old) as kept, open_file(folder, name) as file:
            while (chunk := kept.read(min(_CHUNK, old.size + 1))) == file.read(len(chunk) or 1):
                if not chunk:
                    return True
    return False
