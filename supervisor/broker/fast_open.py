"""The commonest opens, in as few steps as they can take: reading or creating a file that needs no second look.

Most of what a trapped call costs is the two switches between processes, which no code can avoid. The rest is ours, and
in Python it is mostly the objects that a general handler builds. So here the path is judged by its spelling alone, and
then opened with RESOLVE_NO_SYMLINKS. The kernel walks it in one go and refuses any link on the way, so if the open
succeeds, the spelling was the real name: no race can come between the verdict and the file. SECCOMP_IOCTL_NOTIF_ADDFD
then installs the descriptor in the caller and answers its call in one step.

Anything unusual is left, undone, for calls/open.py.
"""

import errno
import functools
import os
import stat

from ..classify.file_acts import may_be_alias
from ..kernel import files, procfs
from ..kernel.files import open_how, try_openat2
from ..kernel.libc import AT_FDCWD, fail
from ..policy.path_labels import PathLabeler, PathLabels
from ..state.shared_memory import Fact
from .resolve import is_normal, name_of
from .thread_handles import past_root_links
from .undo_hooks import created_file
from .worker_state import WorkerState

_O_LARGEFILE = 0o100000 if os.uname().machine == "x86_64" else 0o400000
_HARMLESS = os.O_CLOEXEC | os.O_NONBLOCK | os.O_NOCTTY | os.O_NOFOLLOW | _O_LARGEFILE
_READING = _HARMLESS | os.O_DIRECTORY
_WRITING = _HARMLESS | os.O_ACCMODE | os.O_CREAT | os.O_EXCL | os.O_TRUNC | os.O_APPEND
_REMEMBERED_PATHS = 2048
_PLAIN_DEVICES = frozenset({"/dev/null", "/dev/urandom"})
_MET_A_LINK = -errno.ELOOP
_ABSENT = (-errno.ENOENT, -errno.ENOTDIR)
# Another mount may be /proc, where `self` would mean this worker.
_THROUGH_LINKS = open_how(os.O_PATH, 0, files.RESOLVE_NO_XDEV | files.RESOLVE_NO_MAGICLINKS)


def open(worker: WorkerState, call: int, thread: int, address: int, flags: int, mode: int, _: int) -> bool:
    """musl uses this one."""
    return openat(worker, call, thread, AT_FDCWD, address, flags, mode)


def openat(worker: WorkerState, call: int, thread: int, base: int, address: int, flags: int, mode: int) -> bool:
    """True if the call has been answered. An OSError is the answer to give."""
    flags &= 0xFFFFFFFF
    how = _how_to_read(flags)
    if not how and flags | _WRITING != _WRITING:
        return False
    path = worker.read_path(thread, address)
    labeler = worker.view.policy.paths.labeler
    if path[:1] == "/":
        path, is_plain, labels = _placed_from_root(labeler, path)
    elif path and (path := worker.callers.spelled_out(thread, base, path)):
        is_plain = is_normal(path)
        labels = labeler.match(path).summary if is_plain else _placed(labeler, path)[2]
    else:
        return False
    if path in _PLAIN_DEVICES and not labels.rules:
        return _try_device(worker, call, path, flags)
    if path == "/dev/tty" and not flags & (os.O_EXCL | os.O_DIRECTORY) and not procfs.stat(thread).terminal:
        fail(errno.ENXIO)  # bash tries it at each start.
    if how:
        return _try_read(worker, call, thread, path, flags, how, labels, is_plain)
    is_ordinary = is_plain and labels.is_plain and worker.view.edits_freely
    return is_ordinary and bool(flags & os.O_CREAT) and _try_create(worker, call, thread, path, flags, labels, mode)


@functools.lru_cache(64)
def _how_to_read(flags: int) -> bytes:
    """Empty unless these flags do nothing but read. It never blocks, whatever is there."""
    is_reading = flags | _READING == _READING
    return open_how(flags | os.O_NONBLOCK | os.O_NOCTTY, 0, files.RESOLVE_NO_SYMLINKS) if is_reading else b""


def _placed(labeler: PathLabeler, path: str) -> tuple[str, bool, PathLabels]:
    """The path, whether it is spelled plainly, and the labels of what it leads to unless there are links."""
    is_plain = is_normal(path)
    return path, is_plain, labeler.match(path if is_plain else "/" + os.path.normpath(path).lstrip("/")).summary


@functools.lru_cache(_REMEMBERED_PATHS)
def _placed_from_root(labeler: PathLabeler, path: str) -> tuple[str, bool, PathLabels]:
    """Every program loads the same libraries, and every compiler the same headers."""
    return _placed(labeler, past_root_links(path))


def _try_device(worker: WorkerState, call: int, path: str, flags: int) -> bool:
    how = open_how(flags & ~os.O_CREAT, 0, files.RESOLVE_NO_SYMLINKS)
    if flags & os.O_EXCL or (opened := try_openat2(AT_FDCWD, path, how)) < 0:
        return False
    try:
        worker.listener.give_descriptor(call, opened, flags & os.O_CLOEXEC)
    finally:
        os.close(opened)
    return True


def _try_read(
    worker: WorkerState, call: int, thread: int, path: str, flags: int, how: bytes, labels: PathLabels, is_plain: bool
) -> bool:
    key = None
    if not labels.reads_freely:
        if labels.reads_freely_if_clean:
            key = labels.key
        elif is_plain and path.startswith("/proc/self/"):  # Runtimes read their own memory use many times a second.
            path = f"/proc/{worker.callers.process_of(thread)}{path[10:]}"
        else:
            return False
    if (key or labels.protected) and worker.view.shared.facts.has(Fact.HAS_DRAFT, path):
        return False
    opened = try_openat2(AT_FDCWD, path, how) if is_plain else _MET_A_LINK
    if opened == _MET_A_LINK and not (key or flags & os.O_NOFOLLOW):
        opened = try_openat2(AT_FDCWD, path, _THROUGH_LINKS)
        if opened >= 0:
            try:
                path = name_of(opened)
            finally:
                os.close(opened)
            labels = worker.view.policy.paths.labels(path)
            if not labels.reads_freely:
                return False
            opened = try_openat2(AT_FDCWD, path, how)
    if opened < 0:
        if opened in _ABSENT:
            worker.listener.fail(call, -opened)
        return opened in _ABSENT
    try:
        status = os.fstat(opened)
        kind = status.st_mode & 0o170000
        if key and not worker.contents.is_known_clean(status, key.style):
            return False
        if kind == stat.S_IFREG:
            if status.st_nlink > 1 and may_be_alias(worker.view, path, labels):
                return False
            may_be_key = path not in worker.contents.known_tracked and labels.is_judged_by_contents
            if may_be_key and worker.contents.key_of(opened, "", path, status, labels):
                return False
        elif kind != stat.S_IFDIR:
            worker.probed = os.dup(opened) if kind == stat.S_IFIFO else -1
            return False
        if not flags & os.O_NONBLOCK:
            os.set_blocking(opened, True)
        worker.listener.give_descriptor(call, opened, flags & os.O_CLOEXEC)
    finally:
        os.close(opened)
    return True


def _try_create(
    worker: WorkerState, call: int, thread: int, path: str, flags: int, labels: PathLabels, mode: int
) -> bool:
    if not flags & os.O_EXCL and os.access(path, os.F_OK):  # It spares reading the umask in vain.
        return False
    if labels.is_judged_by_contents and worker.view.shared.facts.has(Fact.HELD_A_SECRET, path):
        return False
    worker.callers.take_umask(thread)
    worker.view.shared.names.take(alone=False)
    try:
        opened = try_openat2(AT_FDCWD, path, open_how(flags | os.O_EXCL, mode & 0o7777, files.RESOLVE_NO_SYMLINKS))
        if opened < 0:
            return False
        try:
            created_file(worker, opened, path, labels)
            worker.writers.note(thread, "created", path, labels)
            worker.listener.give_descriptor(call, opened, flags & os.O_CLOEXEC)
        finally:
            os.close(opened)
    finally:
        worker.view.shared.names.release()
    return True
