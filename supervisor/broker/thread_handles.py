"""Open handles on the threads that have called lately.

Each handle stays with its thread, so a number that has passed to another gives an error, never a mix-up.
"""

import os
from collections.abc import Callable

from ..kernel import procfs, threads
from ..kernel.libc import AT_FDCWD
from ..kernel.pidfd import PIDFD_THREAD, open_process, take_descriptor

_MAX_HANDLES = 16
_MAX_THREADS = 1024
_CWD = AT_FDCWD & 0xFFFFFFFF
# Every program is loaded by way of these, and they are the same for as long as the machine runs.
_ROOT_LINKS = {
    f"{top}/": f"{os.path.realpath(top)}/" for top in ("/bin", "/sbin", "/lib", "/lib64") if os.path.islink(top)
}


def past_root_links(path: str) -> str:
    top = path[: path.find("/", 1) + 1]
    return _ROOT_LINKS[top] + path[len(top) :] if top in _ROOT_LINKS else path


class _Handles(dict[int, int]):
    def renew(self, thread: int, open_handle: Callable[[], int]) -> int:
        if thread in self or len(self) >= _MAX_HANDLES:
            os.close(self.pop(thread if thread in self else next(iter(self))))
        self[thread] = open_handle()
        return self[thread]


class Callers:
    def __init__(self) -> None:
        self._files, self._pidfds = {"status": _Handles(), "syscall": _Handles()}, _Handles()
        self._folders, self._descriptor_folders = _Handles(), _Handles()
        self._processes: dict[int, int] = {}

    def process_of(self, thread: int) -> int:
        if not threads.is_thread_of(pid := self._processes.get(thread, thread), thread):
            if len(self._processes) >= _MAX_THREADS:
                self._processes.clear()
            pid = self._processes[thread] = self.field(thread, b"Tgid")
        return pid

    def read(self, thread: int, name: str) -> bytes:
        """/proc/THREAD/status or syscall."""
        handles = self._files[name]
        try:
            return os.pread(handles[thread], 4096, 0)
        except (KeyError, ProcessLookupError):
            return os.pread(handles.renew(thread, lambda: os.open(f"/proc/{thread}/{name}", os.O_RDONLY)), 4096, 0)

    def spelled_out(self, thread: int, base: int, path: str) -> str:
        """The path from the root, as text. Empty if the folder that it starts at has no name."""
        if path[0] == "/":
            return past_root_links(path)
        base &= 0xFFFFFFFF
        handles, link = (self._folders, "cwd") if base == _CWD else (self._descriptor_folders, f"{base}")
        try:
            folder = os.readlink(link, dir_fd=handles[thread])
        except (KeyError, OSError):
            try:
                links = f"/proc/{thread}" if base == _CWD else f"/proc/{thread}/fd"
                folder = os.readlink(link, dir_fd=handles.renew(thread, lambda: os.open(links, os.O_PATH)))
            except OSError:
                return ""
        if folder[0] != "/" or folder[-1] == ")":  # It may end in "(deleted)".
            return ""
        return f"{folder}/{path.removeprefix('./')}"

    def field(self, thread: int, name: bytes, base: int = 10) -> int:
        return procfs.field(self.read(thread, "status"), name, base)

    def take_umask(self, thread: int) -> None:
        # The kernel applies it, or a default ACL in its place. A worker takes one call at a time.
        os.umask(self.field(thread, b"Umask", 8))

    def descriptor(self, thread: int, number: int) -> int:
        """A duplicate of one of the thread's descriptors."""
        try:
            return take_descriptor(self._pidfds[thread], number)
        except (KeyError, ProcessLookupError):
            pass
        try:
            process = self._pidfds.renew(thread, lambda: open_process(thread, PIDFD_THREAD))
        except OSError:  # Before Linux 6.9, only a process has a pidfd.
            pid = self.process_of(thread)
            process = self._pidfds.renew(pid, lambda: open_process(pid))
        return take_descriptor(process, number)
