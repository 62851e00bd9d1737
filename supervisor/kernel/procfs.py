"""What /proc says of a process. These are on the path of trapped calls, where psutil would cost too much."""

import contextlib
import os
from typing import NamedTuple

_PF_FORKNOEXEC = 0x40
_START_STACK, _ENV_END = 25, 48  # among the fields of /proc/PID/stat after the name


class Stat(NamedTuple):
    pid: int
    name: str
    state: str
    parent: int
    group: int
    terminal: int
    is_fresh_fork: bool  # It has run no program of its own yet.
    threads: int
    start: int
    resident_pages: int

    @property
    def identity(self) -> tuple[int, int]:
        return self.pid, self.start


def read(path: str, limit: int = 4096) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, limit)
    finally:
        os.close(descriptor)


def stat(pid: int) -> Stat:
    head, _, tail = read(f"/proc/{pid}/stat").rpartition(b") ")
    fields = tail.split(None, 22)
    return Stat(
        pid,
        os.fsdecode(head.partition(b"(")[2]),
        fields[0].decode(),
        int(fields[1]),
        int(fields[2]),
        int(fields[4]),
        bool(int(fields[6]) & _PF_FORKNOEXEC),
        int(fields[17]),
        int(fields[19]),
        int(fields[21]),
    )


def field(status: bytes, name: bytes, base: int = 10) -> int:
    """A number from /proc/PID/status or fdinfo. Newlines in a process's name are escaped, so it can't fake one."""
    start = status.index(b"\n" + name + b":") + len(name) + 2
    return int(status[start : status.index(b"\n", start)], base)


def thread_group(thread: int) -> int:
    return field(read(f"/proc/{thread}/status"), b"Tgid")


def arguments(pid: int) -> list[str]:
    with open(f"/proc/{pid}/cmdline", "rb") as file:
        return os.fsdecode(file.read().rstrip(b"\0")).split("\0")


def variables(pid: int) -> dict[str, str]:
    """Those that it was started with."""
    with open(f"/proc/{pid}/environ", "rb") as file:
        return dict(entry.partition("=")[::2] for entry in os.fsdecode(file.read()).split("\0"))


def open_files(pid: int) -> dict[int, str]:
    """What each of its descriptors leads to. Empty if it has ended, or may not be looked into."""
    found = {}
    with contextlib.suppress(OSError):
        for number in os.listdir(f"/proc/{pid}/fd"):
            with contextlib.suppress(OSError):  # It has just been closed.
                found[int(number)] = os.readlink(f"/proc/{pid}/fd/{number}")
    return found


def first_stack(pid: int) -> range:
    """Where the kernel put the arguments and the environment that the process was started with."""
    fields = read(f"/proc/{pid}/stat").rpartition(b") ")[2].split()
    return range(int(fields[_START_STACK]), int(fields[_ENV_END]))


def everyone() -> list[Stat]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):  # It has just ended.
            found.append(stat(int(name)))
    return found


def descendants(root: int) -> list[Stat]:
    """Parents come before their children."""
    children: dict[int, list[Stat]] = {}
    for process in everyone():
        children.setdefault(process.parent, []).append(process)
    found = children.pop(root, [])
    for process in found:
        found += children.pop(process.pid, ())
    return found


def mount_points(file_system: str) -> list[str]:
    with open("/proc/self/mounts", "rb") as file:
        rows = [line.split() for line in file]
    found = [row[1] for row in rows if row[2].decode() == file_system]
    return [os.fsdecode(each.decode("unicode_escape").encode("latin-1") if b"\\" in each else each) for each in found]
