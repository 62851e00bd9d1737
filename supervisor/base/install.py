"""Running on when Stopline is upgraded or removed in mid-session.

Much of the code is loaded only when needed. So a session reads Stopline's files into memory that its forks share. Once
a file has changed, they are unpacked in the session's folder, and the rest is loaded from there.
"""

import contextlib
import importlib
import io
import marshal
import mmap
import os
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder

from .trees import remove_tree

_PACKAGES = ("stopline", "stopline.profiles")
_ROOM_BYTES = 64 << 20  # Only what is written takes memory.
_LENGTH_BYTES = 8


def keep(session_folder: str) -> None:
    """Call it before the forks, and `read` after them."""
    if not _kept():
        sys.meta_path.insert(0, KeptInstall(session_folder))


def read() -> None:
    if kept := _kept():
        kept.read()


def follow() -> None:
    """Before a shipped file is looked for."""
    if kept := _kept():
        kept.follow()


def _kept() -> "KeptInstall | None":
    return next((finder for finder in sys.meta_path if isinstance(finder, KeptInstall)), None)


class KeptInstall:
    """A finder of modules, which only ever redirects the usual one."""

    def __init__(self, session_folder: str) -> None:
        self._since = time.time_ns()
        self._homes = {package: importlib.import_module(package).__path__[0] for package in _PACKAGES}
        self._first_stamps = self._stamps()
        # Every process has these already.
        self._loaded = {
            module.__file__
            for name, module in list(sys.modules.items())
            if _is_kept(name) and not hasattr(module, "__path__")
        }
        self._memory = mmap.mmap(-1, _ROOM_BYTES)  # its length, then each file's name and contents
        self._length = memoryview(self._memory)[:_LENGTH_BYTES].cast("q")  # 0 until it is complete
        self._copy, self._is_switched = f"{session_folder}/install", False

    def read(self) -> None:
        if self._length[0]:
            return
        end = _LENGTH_BYTES
        with contextlib.suppress(OSError):
            for name, path in self._files():  # One at a time, or the heap would keep room for all.
                with open(path, "rb", buffering=0) as file:
                    record = marshal.dumps((name, file.read()))
                self._memory[end : (end := end + len(record))] = record
            if self._stamps() == self._first_stamps:
                self._length[0] = end

    def _files(self) -> Iterator[tuple[str, str]]:
        for package, home in self._homes.items():
            for folder, subfolders, names in os.walk(home):
                subfolders[:] = sorted(set(subfolders) - {"__pycache__", "static"})
                for path in {f"{folder}/{name}" for name in names} - self._loaded:
                    yield package.replace(".", "/") + path[len(home) :], path

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if self._is_switched or not self._length[0] or not _is_kept(name):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin and not self._is_edited(spec.origin) and self._stamps() == self._first_stamps:
            return spec
        self._switch()
        return PathFinder.find_spec(name, sys.modules[name.rpartition(".")[0]].__path__)

    def follow(self) -> None:
        if not self._is_switched and self._length[0] and self._stamps() != self._first_stamps:
            self._switch()

    def _stamps(self) -> list[tuple[int, int]]:
        try:
            found = [os.stat(f"{home}/__init__.py") for home in self._homes.values()]
        except OSError:
            return []
        return [(status.st_ino, status.st_mtime_ns) for status in found]

    def _is_edited(self, path: str) -> bool:
        try:
            return self._since < os.stat(path).st_ctime_ns <= time.time_ns()
        except OSError:
            return True

    def _switch(self) -> None:
        copy = self._copy
        if not os.path.isdir(copy):
            draft = f"{copy}.{threading.get_native_id()}"
            files = io.BytesIO(self._memory[_LENGTH_BYTES : self._length[0]])
            while files.tell() < self._length[0] - _LENGTH_BYTES:
                name, content = marshal.load(files)
                os.makedirs(os.path.dirname(path := f"{draft}/{name}"), 0o700, exist_ok=True)
                with open(path, "wb") as file:
                    file.write(content)
            try:
                os.rename(draft, copy)
            except OSError:  # Another of the session's processes was first.
                remove_tree(draft)
        for name, module in list(sys.modules.items()):
            if _is_kept(name) and hasattr(module, "__path__"):
                module.__path__ = [f"{copy}/{name.replace('.', '/')}"]
        self._is_switched = True


def _is_kept(module: str) -> bool:
    """Shims are run by the session, which can't read the state folder."""
    return module.partition(".")[0] == "stopline" and module != "stopline.shims"
