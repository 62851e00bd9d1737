"""Loading Stopline's own modules straight from their .pyc files.

A start loads some 170 small modules, and Python's general search takes a third of their time. A module whose .pyc is
missing or out of date is left to that search, by the same test as Python's own.
"""

import marshal
import os
import struct
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from importlib.util import MAGIC_NUMBER
from types import ModuleType

_HEADER = struct.Struct("<4s4xII")  # PEP 552: the magic number, no flags, and the source's time and size


class CompiledModules:
    """A finder for sys.meta_path, and the loader of what it finds."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not path or not name.startswith("stopline."):
            return None
        stem = name.rpartition(".")[2]
        return self._spec(name, path[0], stem) or self._spec(name, f"{path[0]}/{stem}", "__init__")

    def _spec(self, name: str, folder: str, stem: str) -> ModuleSpec | None:
        source, compiled = f"{folder}/{stem}.py", f"{folder}/__pycache__/{stem}.{sys.implementation.cache_tag}.pyc"
        try:
            status = os.stat(source)
            file = os.open(compiled, os.O_RDONLY)
        except OSError:
            return None
        content = os.read(file, os.fstat(file).st_size)
        os.close(file)
        if not content.startswith(_HEADER.pack(MAGIC_NUMBER, int(status.st_mtime) & 0xFFFFFFFF, status.st_size)):
            return None
        spec = ModuleSpec(name, self, origin=source, loader_state=content)  # type: ignore[arg-type]
        spec.has_location, spec.cached = True, compiled
        spec.submodule_search_locations = [folder] if stem == "__init__" else None
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        content, module.__spec__.loader_state = module.__spec__.loader_state, None
        exec(marshal.loads(memoryview(content)[_HEADER.size :]), vars(module))
