"""File calls that the os module lacks."""

import contextlib
import ctypes
import os
import select
import struct
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from .libc import checked, fail, libc, syscall, syscall_number

_CLOSE_RANGE, _OPENAT2 = 436, 437
_RENAMEAT2 = syscall_number(x86_64=316, aarch64=276)
_MEMFD_CREATE = syscall_number(x86_64=319, aarch64=279)
_STATX = syscall_number(x86_64=332, aarch64=291)
_MFD_CLOEXEC = 1

RESOLVE_NO_XDEV, RESOLVE_NO_MAGICLINKS, RESOLVE_NO_SYMLINKS, RESOLVE_IN_ROOT = 1, 2, 4, 16
AT_SYMLINK_NOFOLLOW, AT_REMOVEDIR, AT_SYMLINK_FOLLOW, AT_EMPTY_PATH = 0x100, 0x200, 0x400, 0x1000
RENAME_NOREPLACE, RENAME_EXCHANGE, RENAME_WHITEOUT = 1, 2, 4
_STATX_INO_AND_BTIME = 0x900
_ENCODING = sys.getfilesystemencoding()

_Statx = ctypes.c_char * 256
open_how = struct.Struct("QQQ").pack  # flags, mode, resolve
_unpack_identity = struct.Struct("32xQ40xqI44xII").unpack_from


def try_openat2(folder: int, path: str, how: bytes) -> int:
    """The descriptor, or a negative errno: on the hot path, failure is too common for an exception."""
    result: int = syscall(_OPENAT2, folder, path.encode(_ENCODING, "surrogateescape"), how, 24)
    return result if result >= 0 else -ctypes.get_errno()


def identity(folder: int, name: str = "") -> tuple[int, int, int]:
    """Device, inode, and birth time in nanoseconds (0 where none is kept). An empty name means the descriptor."""
    buffer, encoded = _Statx(), name.encode(_ENCODING, "surrogateescape")
    if syscall(_STATX, folder, encoded, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH, _STATX_INO_AND_BTIME, buffer):
        fail(ctypes.get_errno())
    inode, seconds, nanoseconds, major, minor = _unpack_identity(buffer)
    return os.makedev(major, minor), inode, seconds * 10**9 + nanoseconds


def rename(source_folder: int, source: str, target_folder: int, target: str, flags: int) -> None:
    checked(syscall(_RENAMEAT2, source_folder, os.fsencode(source), target_folder, os.fsencode(target), flags))


def set_times(pin: int, timespecs: bytes | None) -> None:
    """Unlike os.utime, this takes UTIME_NOW and UTIME_OMIT. Through /proc it also reaches a pinned symlink itself."""
    checked(libc.utimensat(0, own_link(pin).encode(), timespecs, 0))


def set_open_files_times(descriptor: int, timespecs: bytes | None) -> None:
    checked(libc.futimens(descriptor, timespecs))


def own_link(descriptor: int) -> str:
    return f"/proc/self/fd/{descriptor}"


@contextlib.contextmanager
def closing(descriptor: int) -> Iterator[int]:
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def status_of(path: str, folder: int | None = None, follow: bool = False) -> os.stat_result | None:
    """None where there is nothing to be seen."""
    try:
        return os.stat(path, dir_fd=folder, follow_symlinks=follow)
    except OSError:
        return None


def polling(events: Mapping[Any, int]) -> "select.poll":
    """By descriptor or socket. A hang-up or an error is reported whatever is asked for."""
    poller = select.poll()
    for source, wanted in events.items():
        poller.register(source, wanted)
    return poller


def has_event(source: Any, events: int, seconds: float | None = 0) -> bool:
    """Whether one comes within that time. None waits for it."""
    return bool(polling({source: events}).poll(None if seconds is None else seconds * 1000))


def close_range(first: int, last: int = -1) -> None:
    """Both ends are included. By default there is no upper one."""
    checked(syscall(_CLOSE_RANGE, first, last, 0))


def pipe_has_writer(reader: int) -> bool:
    """For an empty FIFO, without consuming anything: tee reports EAGAIN only while there is a writer."""
    source, sink = os.pipe()
    with closing(source), closing(sink):
        return bool(libc.tee(reader, sink, 1, os.SPLICE_F_NONBLOCK))


def memory_file(content: bytes = b"") -> int:
    descriptor = checked(syscall(_MEMFD_CREATE, b"stopline", _MFD_CLOEXEC))
    os.fchmod(descriptor, 0o600)
    os.pwrite(descriptor, content, 0)
    return descriptor
