"""Reading and writing another process's memory."""

import ctypes
import errno
import functools
import struct
import sys
from typing import NoReturn

from .libc import PAGE_SIZE, fail, libc

PATH_MAX = 4096
MAX_ARGUMENT_BYTES = 8 << 20  # The kernel's own limit is three quarters of this.
_MAX_STRING_BYTES = 32 * PAGE_SIZE  # as in the kernel
USUAL_PATH = 256
_ENCODING = sys.getfilesystemencoding()

_readv, _writev = libc.process_vm_readv, libc.process_vm_writev
_quick_readv = ctypes.PyDLL(None).process_vm_readv  # It saves time by keeping the GIL, and keeps no errno.

# One buffer for all paths, since a worker handles one call at a time.
_buffer = ctypes.create_string_buffer(PATH_MAX)
_local = struct.pack("PN", ctypes.addressof(_buffer), PATH_MAX)
_pointer = struct.Struct("Q").unpack_from
_iovec = struct.Struct("QQ").pack


def _fault(count: int) -> NoReturn:
    fail(errno.EFAULT if count >= 0 or ctypes.get_errno() == errno.EFAULT else errno.EACCES)


@functools.lru_cache(64)
def _bytes_type(size: int) -> "type[ctypes.Array[ctypes.c_char]]":
    """ctypes would make the type anew after each garbage collection."""
    return ctypes.c_char * size


def read_path(thread: int, address: int) -> str:
    # A read stops short at an unmapped page, so asking for too much is harmless. It is slower, though.
    count = _quick_readv(thread, _local, 1, _iovec(address, USUAL_PATH), 1, 0)
    text = _buffer.value
    if len(text) >= count:
        count = _readv(thread, _local, 1, _iovec(address, PATH_MAX), 1, 0)
        text = _buffer.value
        if count == PATH_MAX == len(text):
            fail(errno.ENAMETOOLONG)
        if len(text) >= count:
            _fault(count)
    return text.decode(_ENCODING, "surrogateescape")


def read(thread: int, address: int, size: int) -> bytes:
    buffer = _bytes_type(size)()
    count = size and _readv(thread, _iovec(ctypes.addressof(buffer), size), 1, _iovec(address, size), 1, 0)
    return buffer.raw if count == size else _fault(count)


def write(thread: int, address: int, content: bytes) -> None:
    size = len(content)
    buffer = _bytes_type(size).from_buffer_copy(content)
    if (count := _writev(thread, _iovec(ctypes.addressof(buffer), size), 1, _iovec(address, size), 1, 0)) != size:
        _fault(count)


class _Pages(dict[int, bytes]):
    """By number, each read when first needed."""

    def __init__(self, thread: int) -> None:
        self._thread = thread

    def __missing__(self, number: int) -> bytes:
        page = self[number] = read(self._thread, number * PAGE_SIZE, PAGE_SIZE)
        return page


def read_strings(thread: int, address: int) -> list[str]:
    """An argv or envp. Its strings lie close together, so each page is read once."""
    pages, strings, budget = _Pages(thread), [], MAX_ARGUMENT_BYTES
    while address:
        number, offset = divmod(address, PAGE_SIZE)
        (at,) = _pointer(pages[number], offset) if offset + 8 <= PAGE_SIZE else _pointer(read(thread, address, 8))
        if not at:
            break
        number, offset = divmod(at, PAGE_SIZE)
        text = b""
        while (end := pages[number].find(0, offset)) < 0 and len(text) < _MAX_STRING_BYTES:
            text, number, offset = text + pages[number][offset:], number + 1, 0
        text += pages[number][offset:end]
        budget -= len(text) + 9
        if budget < 0 or end < 0:
            fail(errno.E2BIG)
        strings.append(text.decode(_ENCODING, "surrogateescape"))
        address += 8
    return strings
