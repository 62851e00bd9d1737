"""Which files in a folder git tracks, read from its index where that can be done without running git."""

import contextlib
import os
import re
from collections.abc import Callable, Sequence
from functools import cached_property

Git = Callable[[Sequence[str], str], bytes | None]  # its output for these arguments in this folder, or None

_WHOLE_PATHS = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")  # In version 4, paths share their starts.
_LENGTH = 0xFFF
# An entry's path starts at its byte 62, and zeros pad it to a multiple of 8. A flag at byte 60 moves it to 64.
_ENTRY = rb"(?s).{56}(?=.{4}(?:[@-\x7f]...|..)([^\0]*+))(?:(?=.{4}[@-\x7f]).{8})?+(?:.{7}[^\0])*+.{8}"
_READ = os.O_RDONLY | os.O_NONBLOCK


class GitIndex:
    """One version of it: git replaces the file, so the one that is held open stays as it is."""

    def __init__(self, top: str, git: Git) -> None:
        self.top, self._git = top, git
        self._path = f"{_git_folder(top)}/index"
        self._version = self._version_now()
        self._file = -1
        with contextlib.suppress(OSError):
            self._file = os.open(self._path, _READ)
        self._names: dict[str, bool] = {}
        self._beneath: dict[str, list[str] | None] = {}

    def is_current(self) -> bool:
        return self._version == self._version_now()

    def beneath(self, folder: str) -> list[str] | None:
        """Their paths, sorted. None if that can't be told."""
        if folder not in self._beneath:
            name = os.fsencode(os.path.relpath(folder, self.top))
            listed = self._listed_by_git(name) if self._contents is None else self._found_in(self._contents, name)
            paths = None if listed is None else sorted(f"{self.top}/{os.fsdecode(path)}" for path in listed if path)
            self._beneath[folder] = paths
        return self._beneath[folder]

    @cached_property
    def all_names(self) -> frozenset[bytes]:
        """From the top, and empty where only git could tell. A first read waits for it, so none is decoded."""
        contents = self._contents or b""
        return frozenset(re.compile(_ENTRY).findall(contents, 4)[: int.from_bytes(contents[:4])])

    def _listed_by_git(self, name: bytes) -> list[bytes] | None:
        output = self._git(["--literal-pathspecs", "ls-files", "-z", "--", os.fsdecode(name)], self.top)
        return None if output is None else output.split(b"\0")

    def _found_in(self, contents: bytes, name: bytes) -> list[bytes]:
        last = os.fsdecode(name.rpartition(b"/")[2])
        if last not in self._names:  # One search answers for every __pycache__.
            self._names[last] = os.fsencode(f"{last}/") in contents
        paths = []
        for match in re.finditer(re.escape(name) + rb"/[^\0]*", contents) if self._names[last] else ():
            # An entry's flags hold the length of its path, which follows them, or follows two bytes of more flags.
            lengths = [int.from_bytes(contents[at : at + 2]) & _LENGTH for at in (match.start() - 2, match.start() - 4)]
            if min(len(match[0]), _LENGTH) in lengths:
                paths.append(match[0])
        return paths

    @cached_property
    def _contents(self) -> bytes | None:
        """None unless every path is spelled out in them."""
        if self._file < 0:
            return None if self._version else b""
        with contextlib.suppress(OSError), open(self._file, "rb") as file:
            is_split = any(name.startswith("sharedindex.") for name in os.listdir(os.path.dirname(self._path)))
            if not is_split and file.read(8) in _WHOLE_PATHS:
                return file.read(os.fstat(self._file).st_size)
        return None

    def _version_now(self) -> tuple[int, int, int] | None:
        try:
            status = os.stat(self._path)
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_ctime_ns


def _git_folder(top: str) -> str:
    """A worktree or submodule has a file that names it."""
    if os.path.isfile(pointer := f"{top}/.git"):
        with contextlib.suppress(OSError), open(os.open(pointer, _READ), "rb") as file:
            return os.path.join(top, os.fsdecode(os.read(file.fileno(), 4096).removeprefix(b"gitdir: ").rstrip()))
    return pointer
