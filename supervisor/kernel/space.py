"""Disk space: setting it aside, and copying a file without taking more of it than the original does."""

import contextlib
import ctypes
import errno
import fcntl
import os

from .libc import checked, libc

BLOCK = 4096  # what even a small file takes up
_FALLOC_FL_KEEP_SIZE = 1
_FICLONE = 0x40049409


def reserve(descriptor: int, offset: int, length: int) -> None:
    """Allocate blocks past the end of a file, without making it longer."""
    checked(libc.fallocate(descriptor, _FALLOC_FL_KEEP_SIZE, ctypes.c_int64(offset), ctypes.c_int64(length)))


def is_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def copy_contents(source: int, destination: int, length: int) -> None:
    """Into an empty file: share the blocks where the file system can, or else copy them, but not the holes."""
    if length <= BLOCK:  # One block is copied as quickly as it is shared.
        return _send(source, destination, 0, 1 << 62)
    with contextlib.suppress(OSError):
        fcntl.ioctl(destination, _FICLONE, source)
        return None
    end = 0
    while True:
        try:
            start = os.lseek(source, end, os.SEEK_DATA)
        except OSError as error:
            if error.errno != errno.ENXIO:
                raise
            return os.ftruncate(destination, os.fstat(source).st_size)
        end = os.lseek(source, start, os.SEEK_HOLE)
        os.lseek(destination, start, os.SEEK_SET)
        _send(source, destination, start, end)


def _send(source: int, destination: int, start: int, end: int) -> None:
    # Unlike copy_file_range, sendfile also works between file systems.
    while start < end and (sent := os.sendfile(destination, source, start, min(end - start, 1 << 30))):
        start += sent
