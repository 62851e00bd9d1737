"""Changing a file's mode, owner, times or extended attributes, by path or by descriptor."""

import errno
import os
import stat
import struct
import time

from ...classify import file_acts
from ...kernel import files
from ...kernel.entry import Entry
from ...kernel.libc import AT_FDCWD, fail, signed
from ...policy.model import Kind
from ...policy.path_labels import Zone
from .. import file_checks, undo_hooks
from ..call import Call
from ..fast_change import is_being_written
from ..resolve import of_descriptor, pinned, resolve
from ..undo_hooks import Coming

_UTIME_NOW = (1 << 30) - 1
_XATTR_SIZE_MAX = 65536
_NO_FOLLOW = files.AT_SYMLINK_NOFOLLOW


def _by_path(call: Call, base: int, address: int, flags: int = 0) -> Entry:
    if flags & 0xFFFFFFFF & ~(_NO_FOLLOW | files.AT_EMPTY_PATH):
        fail(errno.EINVAL)
    path = call.path(address)
    if not path and flags & files.AT_EMPTY_PATH:
        return of_descriptor(call, base)
    return pinned(call, resolve(call, base, path, follow=not flags & _NO_FOLLOW))


def _by_descriptor(call: Call, number: int) -> Entry:
    return of_descriptor(call, number) if signed(number) >= 0 else fail(errno.EBADF)


def _allowed(call: Call, entry: Entry, changes_mode: bool = False, runs_the_same: bool = False) -> str:
    """A path to the pinned file, once it may be changed."""
    labels = file_acts.labels_of(call, entry)
    if labels.zone is Zone.DEVICE and entry.path[0] == "/":
        fail(errno.EPERM)  # /dev/null is free to use, and as root, easy to spoil for everyone.
    # `git init` flips the mode of its settings to see whether modes work.
    if labels.protected and (runs_the_same or labels.protected.style == "git-config" or call.has_made(entry)):
        labels = labels._replace(protected=None)
    request = file_acts.request(call, "write", entry, labels)
    if request.kind is not Kind.OWN and os.geteuid() not in (0, entry.existing().st_uid):
        file_checks.check_permission(entry, request)
    call.require(request)
    if changes_mode:
        undo_hooks.keep(call, Coming.NEW_MODE, entry, labels)
    return files.own_link(entry.folder)


def _chmod(call: Call, entry: Entry, mode: int) -> int:
    if stat.S_ISLNK(entry.existing().st_mode):
        fail(errno.EOPNOTSUPP)
    is_the_same = stat.S_IMODE(entry.existing().st_mode) == mode & 0o7777
    os.chmod(_allowed(call, entry, changes_mode=True, runs_the_same=is_the_same), mode & 0o7777)
    return 0


def chmod(call: Call, path: int, mode: int, *_: int) -> int:
    return fchmodat(call, AT_FDCWD, path, mode)


def fchmodat(call: Call, base: int, path: int, mode: int, *_: int) -> int:
    return _chmod(call, _by_path(call, base, path), mode)


def fchmod(call: Call, number: int, mode: int, *_: int) -> int:
    return _chmod(call, _by_descriptor(call, number), mode)


def _chown(call: Call, entry: Entry, user: int, group: int) -> int:
    os.chown(_allowed(call, entry), user & 0xFFFFFFFF, group & 0xFFFFFFFF)
    return 0


def chown(call: Call, path: int, user: int, group: int, *_: int) -> int:
    return fchownat(call, AT_FDCWD, path, user, group, 0)


def lchown(call: Call, path: int, user: int, group: int, *_: int) -> int:
    return fchownat(call, AT_FDCWD, path, user, group, _NO_FOLLOW)


def fchownat(call: Call, base: int, path: int, user: int, group: int, flags: int, *_: int) -> int:
    return _chown(call, _by_path(call, base, path, flags), user, group)


def fchown(call: Call, number: int, user: int, group: int, *_: int) -> int:
    return _chown(call, _by_descriptor(call, number), user, group)


def _set_times(call: Call, base: int, path: int, times: bytes | None, flags: int = 0) -> int:
    if not path and signed(base) == AT_FDCWD:
        fail(errno.EFAULT)
    entry = _by_path(call, base, path, flags) if path else _by_descriptor(call, base)
    labels = file_acts.labels_of(call, entry)
    if labels.zone is not Zone.DEVICE:  # `touch /dev/null` is harmless, and common.
        _allowed(call, entry, runs_the_same=True)
    seconds, nanoseconds = struct.unpack_from("2q", times, 16) if times else (0, _UTIME_NOW)
    if nanoseconds == _UTIME_NOW or seconds > time.time() - 60:  # An old time, as tar sets, is taken for no edit.
        undo_hooks.keep_and_touch(call, Coming.NEW_TIME, entry, labels)
    files.set_times(entry.folder, times)
    return 0


def utimensat(call: Call, base: int, path: int, times: int, flags: int, *_: int) -> int:
    return _set_times(call, base, path, call.read(times, 32) if times else None, flags)


def futimesat(call: Call, base: int, path: int, times: int, *_: int) -> int:
    if not times:
        return _set_times(call, base, path, None)
    accessed, accessed_micro, modified, modified_micro = struct.unpack("4q", call.read(times, 32))
    if not (0 <= accessed_micro < 10**6 and 0 <= modified_micro < 10**6):
        fail(errno.EINVAL)
    return _set_times(
        call, base, path, struct.pack("4q", accessed, accessed_micro * 1000, modified, modified_micro * 1000)
    )


def utimes(call: Call, path: int, times: int, *_: int) -> int:
    return futimesat(call, AT_FDCWD, path, times)


def utime(call: Call, path: int, times: int, *_: int) -> int:
    seconds = struct.unpack("2q", call.read(times, 16)) if times else None
    return _set_times(call, AT_FDCWD, path, struct.pack("4q", seconds[0], 0, seconds[1], 0) if seconds else None)


def _set_attribute(call: Call, file: Entry | int, name: int, value: int, size: int, flags: int) -> int:
    """A number is a descriptor that needs no judgement."""
    if size > _XATTR_SIZE_MAX:
        fail(errno.E2BIG)
    attribute = call.path(name)
    target = file if isinstance(file, int) else _allowed(call, file, attribute == "system.posix_acl_access")
    os.setxattr(target, attribute, call.read(value, size), signed(flags))
    return 0


def setxattr(call: Call, path: int, *rest: int) -> int:
    return _set_attribute(call, _by_path(call, AT_FDCWD, path), *rest[:4])


def lsetxattr(call: Call, path: int, *rest: int) -> int:
    return _set_attribute(call, _by_path(call, AT_FDCWD, path, _NO_FOLLOW), *rest[:4])


def fsetxattr(call: Call, number: int, *rest: int) -> int:
    held = call.descriptor(number)
    return _set_attribute(
        call, held if is_being_written(call.worker, held) else _by_descriptor(call, number), *rest[:4]
    )


def _remove_attribute(call: Call, entry: Entry, name: int) -> int:
    os.removexattr(_allowed(call, entry), call.path(name))
    return 0


def removexattr(call: Call, path: int, name: int, *_: int) -> int:
    return _remove_attribute(call, _by_path(call, AT_FDCWD, path), name)


def lremovexattr(call: Call, path: int, name: int, *_: int) -> int:
    return _remove_attribute(call, _by_path(call, AT_FDCWD, path, _NO_FOLLOW), name)


def fremovexattr(call: Call, number: int, name: int, *_: int) -> int:
    return _remove_attribute(call, _by_descriptor(call, number), name)
