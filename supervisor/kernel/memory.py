"""Reading and writing another process's memory."""

import ctypes
import errno
import struct
import sys

from .libc import PAGE_SIZE, fail, libc

PATH_MAX = 4096
MAX_ARGUMENT_BYTES = 8 << 20  # The kernel's own limit is three quarters of this.
_MAX_STRING_BYTES = 32 * PAGE_SIZE  # as in the kernel
_USUAL_PATH = 256
_ENCODING = sys.getfilesystemencoding()

_readv = libc.process_vm_readv

# One buffer for all paths, since a worker handles one call at a time.
_buffer = ctypes.create_string_buffer(PATH_MAX)
_local = struct.pack("PN", ctypes.addressof(_buffer), PATH_MAX)
_pointer = struct.Struct("Q").unpack_from
_iovec = struct.Struct("QQ").pack


def _fault() -> None:
    fail(errno.EFAULT if ctypes.get_errno() in (errno.EFAULT, 0) else errno.EACCES)


def read_path(thread: int, address: int) -> str:
    # A read stops short at an unmapped page, so asking for too much is harmless. It is slower, though.
    count = _readv(thread, _local, 1, _iovec(address, _USUAL_PATH), 1, 0)
    text = _buffer.value
    if len(text) >= count:
        count = _readv(thread, _local, 1, _iovec(address, PATH_MAX), 1, 0)
        text = _buffer.value
        if count == PATH_MAX == len(text):
            fail(errno.ENAMETOOLONG)
        if len(text) >= count:
            _fault()
    return text.decode(_ENCODING, "surrogateescape")


def read(thread: int, address: int, size: int) -> bytes:
    buffer = (ctypes.c_char * size)()
    ctypes.set_errno(0)
    if size and _readv(thread, _iovec(ctypes.addressof(buffer), size), 1, _iovec(address, size), 1, 0) != size:
        _fault()
    return buffer.raw


def write(thread: int, address: int, content: bytes) -> None:
    buffer = ctypes.create_string_buffer(content, len(content))
    local = _iovec(ctypes.addressof(buffer), len(content))
    if libc.process_vm_writev(thread, local, 1, _iovec(address, len(content)), 1, 0) != len(content):
        _fault()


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
