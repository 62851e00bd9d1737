"""Copying paths from a thread that names thousands, as a search or an install does.

A handle on its memory is quicker to read than process_vm_readv, but slow to open. And it stays with the memory, which
an exec leaves to a vfork's parent. So it is opened only after a run of calls, and any exec in the session ends it.
"""

import contextlib
import os
import sys

from ..kernel import memory

_CALLS_BEFORE_A_HANDLE = 64
_MAX_THREADS = 32
_ENCODING = sys.getfilesystemencoding()


class PathReader:
    def __init__(self, latest_exec: memoryview) -> None:
        self._latest_exec, self._seen_exec = latest_exec, 0
        self._handles: dict[int, int] = {}
        self._calls: dict[int, int] = {}

    def read(self, thread: int, address: int) -> str:
        if self._latest_exec[0] != self._seen_exec or len(self._calls) > _MAX_THREADS:
            self._forget_all()
        if handle := self._handles.get(thread):
            try:
                text, is_whole, _ = os.pread(handle, memory.USUAL_PATH, address).partition(b"\0")
                if is_whole:
                    return text.decode(_ENCODING, "surrogateescape")
            except (OSError, OverflowError):
                pass  # The usual way gives the error.
        else:
            calls = self._calls[thread] = self._calls.get(thread, 0) + 1
            if calls == _CALLS_BEFORE_A_HANDLE:
                with contextlib.suppress(OSError):
                    self._handles[thread] = os.open(f"/proc/{thread}/mem", os.O_RDONLY)
        return memory.read_path(thread, address)

    def _forget_all(self) -> None:
        self._seen_exec = self._latest_exec[0]
        self._calls.clear()
        while self._handles:
            os.close(self._handles.popitem()[1])
