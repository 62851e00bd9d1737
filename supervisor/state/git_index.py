"""Which files git tracks, read from its index where that can be done without running git.

The index is sorted and may be huge. So it is cut into blocks, and only those that are met are parsed.
"""

import bisect
import contextlib
import functools
import os
import re
from collections.abc import Callable, Sequence

Git = Callable[[Sequence[str], str], bytes | None]  # its output for these arguments in this folder, or None

_WHOLE_PATHS = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")  # In version 4, paths share their starts.
_HEADER, _BLOCK, _LONGEST_ENTRY = 12, 16 << 10, 4200
_LENGTH = 0xFFF  # of an entry's path, in its flags
_MODE, _MORE_FLAGS = rb"(?s).{24}\0\0[\x81\xa0\xe0@]", rb"[@-\x7f\xc0-\xff]"
_PATH, _PADDED = rb"(?:%b...|..)([^\0]++)" % _MORE_FLAGS, rb"(?:.{7}[^\0])*+.{8}"  # with zeros, to a multiple of 8
# By where the flags are, which the path follows: with SHA-1, and with SHA-256.
_ENTRIES = {
    60: rb"%b.{29}(?=.{4}%b)(?:.{4}%b...)?+%b" % (_MODE, _PATH, _MORE_FLAGS, _PADDED),
    72: rb"%b.{45}(?=%b)%b" % (_MODE, _PATH, _PADDED),
}
_PAST_EVERY_NAME = b"\xff" * 256
_READ = os.O_RDONLY | os.O_NONBLOCK


class GitIndex:
    """As it was when this was made. `git` is asked about an index that does not spell out its paths."""

    def __init__(self, top: str, git: Git = lambda arguments, cwd: None) -> None:
        self.top, self._git = top, git
        self._path = f"{_git_folder(top)}/index"
        self._version = self._version_now()
        contents = self._read() if self._version else b""
        self._is_spelled_out, self._contents = contents is not None, contents or b""
        self._starts: dict[int, int] = {}  # by block, where its first entry is
        self._first_name = functools.cache(self._find_first)
        self._beneath: dict[str, list[str] | None] = {}

    def is_current(self) -> bool:
        return self._version == self._version_now()

    def around(self, path: str) -> list[str]:
        """Some of the tracked paths beneath its folder. It is among them if it is tracked."""
        block = self._block_of(name := self._name_of(path))
        contents, prefix, (entry, flags_at) = self._contents, name[: name.rfind(b"/") + 1], self._entry
        start, end = self._starts[block], self._starts[block + 1]
        if (first := contents.find(prefix, start, end)) < 0:
            return []
        start = max(start, first - flags_at - 4)
        end = min(end, contents.find(0, contents.rfind(prefix, start, end)) + 8) if prefix else end
        return self._paths(entry.findall(contents, start, end))

    def tracks_any_in(self, folder: str) -> bool:
        prefix, first, last = self._range_of(folder)
        # A search is quicker than parsing, but a short name also turns up in hashes and times.
        is_spelled = self._contents.find(prefix, self._starts[first], self._starts[last + 1]) >= 0
        return is_spelled and (first < last or bool(self._listed(folder)))

    def lists_contents(self, content: bytes) -> bool:
        """Whether some tracked file has exactly these."""
        import hashlib

        blob = b"blob %d\0%b" % (len(content), content)
        return any(hashlib.new(name, blob).digest() in self._contents for name in ("sha1", "sha256"))

    def beneath(self, folder: str) -> list[str] | None:
        """Their paths, sorted. None if that can't be told."""
        if folder not in self._beneath:
            listed = self._listed(folder) if self._is_spelled_out else self._listed_by_git(folder)
            self._beneath[folder] = None if listed is None else sorted(self._paths(listed))
        return self._beneath[folder]

    def _listed(self, folder: str) -> list[bytes]:
        prefix, first, last = self._range_of(folder)
        return [name for name in self._names_in(first, last) if name.startswith(prefix)]

    def _listed_by_git(self, folder: str) -> list[bytes] | None:
        name = os.path.relpath(folder, self.top)
        output = self._git(["--literal-pathspecs", "ls-files", "-z", "--", name], self.top)
        return None if output is None else output.split(b"\0")[:-1]

    def _name_of(self, path: str) -> bytes:
        return os.fsencode(path.removeprefix(f"{self.top}/"))

    def _paths(self, names: list[bytes]) -> list[str]:
        """Decoded all at once, since a search waits for it."""
        return os.fsdecode(os.fsencode(f"\0{self.top}/").join([b"", *names])).split("\0")[1:]

    def _range_of(self, folder: str) -> tuple[bytes, int, int]:
        """What the names beneath it start with, and the first and last block that may hold any."""
        prefix = self._name_of(f"{folder}/")
        return prefix, self._block_of(prefix), self._block_of(prefix + _PAST_EVERY_NAME[1:])

    def _block_of(self, name: bytes) -> int:
        """It and the next have their starts found."""
        self._first_name(0)
        blocks = range(len(self._contents) // _BLOCK + 2)  # The last one is empty, and marks the end.
        block = bisect.bisect(blocks, name, 1, key=self._first_name) - 1
        if self._starts[block + 1] == len(self._contents):
            self._starts[block + 1] = self._end_of_entries(self._starts[block])
        return block

    def _end_of_entries(self, at: int) -> int:
        """Extensions follow them, whose times and untracked names could pass for more."""
        while (entry := self._entry[0].match(self._contents, at)) and self._name_at(at, *self._entry):
            at = entry.end()
        return at

    def _names_in(self, first: int, last: int) -> list[bytes]:
        return self._entry[0].findall(self._contents, self._starts[first], self._starts[last + 1])

    @functools.cached_property
    def _entry(self) -> tuple[re.Pattern[bytes], int]:
        """The pattern of an entry, and where its flags are."""
        kinds = ((re.compile(pattern), flags_at) for flags_at, pattern in _ENTRIES.items())
        return next((kind for kind in kinds if self._name_at(_HEADER, *kind)), None) or (re.compile(b"(?!)"), 0)

    def _find_first(self, block: int) -> bytes:
        """The name of the first entry from a block's start on."""
        start, size = _HEADER + block * _BLOCK, len(self._contents)
        for at in range(start, min(start + _LONGEST_ENTRY, size), 8):
            if name := self._name_at(at, *self._entry):
                self._starts[block] = at
                return name
        self._starts[block] = size
        return _PAST_EVERY_NAME

    def _name_at(self, at: int, pattern: re.Pattern[bytes], flags_at: int) -> bytes:
        """Entries have no separator, so one is known by its mode, and by flags that hold its path's length."""
        if not (entry := pattern.match(self._contents, at)):
            return b""
        length = int.from_bytes(self._contents[at + flags_at : at + flags_at + 2]) & _LENGTH
        return entry[1] if length == min(len(entry[1]), _LENGTH) else b""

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
