"""What a project's sessions have made on a container engine.

A container's labels can't tell: it inherits those of its image, which a session may have built.
"""

import contextlib
import hashlib
import os
from collections.abc import Callable, Collection
from typing import Any

from ..base import folders, json_store

FORMAT = 1


class MadeContainers:
    """One file for each thing, so that sessions need no lock."""

    def __init__(self, project: str, engine: str) -> None:
        self.project_label = _digest(project)
        self._folder = folders.private_folder("containers", _digest(f"{project}\0{engine}"))

    def note(self, kind: str, name: str, /, **details: Any) -> None:
        json_store.write(self._path(kind, name), FORMAT, **details)

    def details(self, kind: str, name: str) -> dict[str, Any] | None:
        return json_store.read(self._path(kind, name), FORMAT, dict)

    def has(self, kind: str, name: str) -> bool:
        return os.path.exists(self._path(kind, name))

    def forget(self, kind: str, name: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._path(kind, name))

    def keep_only(self, kind: str, existing: Callable[[], Collection[str]]) -> None:
        """The engine is asked last, so that what another session makes meanwhile stays."""
        if noted := {f"{self._folder}/{name}" for name in os.listdir(self._folder) if name.startswith(f"{kind}-")}:
            for path in noted - {self._path(kind, name) for name in existing()}:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(path)

    def stand_in(self, path: str, content: bytes | None) -> str:
        """What is mounted in a key's place: a file, or with None an empty folder. Running containers see a change."""
        if content is None:
            os.makedirs(own := f"{self._folder}/empty", exist_ok=True)
        else:
            with open(os.open(own := self._path("copy", path), os.O_WRONLY | os.O_CREAT), "wb") as file:
                file.truncate(file.write(content))
        os.chmod(own, 0o755 if content is None else 0o644)
        return own

    def _path(self, kind: str, name: str) -> str:
        return f"{self._folder}/{kind}-{_digest(name)}"


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]
