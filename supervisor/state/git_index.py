"""Which files git tracks, read from its index where that can be done without running git.

The index is sorted and may be huge, so it is searched by halving, and only the blocks that are met are parsed.
"""

import bisect
import contextlib
import functools
import itertools
import os
import re
from collections.abc import Callable, Sequence

Git = Callable[[Sequence[str], str], bytes | None]  # its output for these arguments in this folder, or None

_WHOLE_PATHS = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")  # In version 4, paths share their starts.
_HEADER, _BLOCK = 12, 32 << 10
_LENGTH = 0xFFF  # of an entry's path, in its flags
_MODE, _MORE_FLAGS = rb"(?s).{24}\0\0[\x81\xa0\xe0@]", rb"[@-\x7f\xc0-\xff]"
_PATH, _PADDED = rb"(?:%b...|..)([^\0]++)" % _MORE_FLAGS, rb"(?:.{7}[^\0])*+.{8}"  # with zeros, to a multiple of 8
# By where the flags are, which the path follows: with SHA-1, and with SHA-256.
_ENTRIES = {
    60: rb"%b.{29}(?=.{4}%b)(?:.{4}%b...)?+%b" % (_MODE, _PATH, _MORE_FLAGS, _PADDED),
    72: rb"%b.{45}(?=%b)%b" % (_MODE, _PATH, _PADDED),
}
_READ = os.O_RDONLY | os.O_NONBLOCK


class GitIndex:
    """As it was when this was made. `git` is asked about an index that does not spell out its paths."""

    def __init__(self, top: str, git: Git = lambda arguments, cwd: None) -> None:
        self.top, self._git = top, git
        self._path = f"{_git_folder(top)}/index"
        self._version = self._version_now()
        self._contents = self._read() if self._version else b""
        self._flags_at = 0
        self._met: set[bytes] = set()
        self._first_in, self._names_in = functools.cache(self._find_first), functools.cache(self._parse)
        self._beneath: dict[str, list[str] | None] = {}

    def is_current(self) -> bool:
        return self._version == self._version_now()

    def tracks(self, path: str) -> bool:
        """For a path beneath the top."""
        name = path[len(self.top) + 1 :].encode(errors="surrogateescape")
        if name in self._met:
            return True
        self._names_in(self._block_of(name))
        return name in self._met

    def tracks_any_in(self, folder: str) -> bool:
        return bool(self._starting_with(folder, 1))

    def beneath(self, folder: str) -> list[str] | None:
        """Their paths, sorted. None if that can't be told."""
        if folder not in self._beneath:
            listed = self._listed_by_git(folder) if self._contents is None else self._starting_with(folder, None)
            paths = None if listed is None else sorted(f"{self.top}/{os.fsdecode(path)}" for path in listed if path)
            self._beneath[folder] = paths
        return self._beneath[folder]

    def _listed_by_git(self, folder: str) -> list[bytes] | None:
        name = os.path.relpath(folder, self.top)
        output = self._git(["--literal-pathspecs", "ls-files", "-z", "--", name], self.top)
        return None if output is None else output.split(b"\0")

    def _starting_with(self, folder: str, most: int | None) -> list[bytes]:
        start = os.fsencode(f"{folder}/".removeprefix(f"{self.top}/"))
        blocks = map(self._names_in, range(self._block_of(start), len(self._contents or b"") // _BLOCK + 1))
        later = (name for names in blocks for name in names[bisect.bisect_left(names, start) :])
        return [*itertools.islice(itertools.takewhile(lambda name: name.startswith(start), later), most)]

    def _block_of(self, name: bytes) -> int:
        """The last that starts no later than it."""

        def is_later(block: int) -> bool:
            return not (first := self._first_in(block)) or first[1] > name

        return bisect.bisect(range(1, len(self._contents or b"") // _BLOCK + 1), False, key=is_later)

    def _parse(self, block: int) -> list[bytes]:
        if not (first := self._first_in(block)):
            return []
        end = following.start() if (following := self._first_in(block + 1)) else len(first.string)
        names = first.re.findall(first.string, first.start(), end)
        self._met.update(names)
        return names

    def _find_first(self, block: int) -> re.Match[bytes] | None:
        """Entries have no separator, so one is known by its mode, and by flags that hold its path's length."""
        contents, start = self._contents or b"", _HEADER + block * _BLOCK
        for at in range(start, min(start + _BLOCK, len(contents)), 8):
            for flags_at in [self._flags_at] if self._flags_at else _ENTRIES:
                entry = re.compile(_ENTRIES[flags_at]).match(contents, at)
                flags = int.from_bytes(contents[at + flags_at : at + flags_at + 2])
                if entry and flags & _LENGTH == min(len(entry[1]), _LENGTH):
                    self._flags_at = flags_at
                    return entry
        return None

    def _read(self) -> bytes | None:
        """None unless every path is spelled out in it."""
        with contextlib.suppress(OSError), open(os.open(self._path, _READ), "rb", buffering=0) as file:
            is_split = any(name.startswith("sharedindex.") for name in os.listdir(os.path.dirname(self._path)))
            if not is_split and (contents := file.read(os.fstat(file.fileno()).st_size) or b"")[:8] in _WHOLE_PATHS:
                return contents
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
