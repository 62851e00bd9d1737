"""The journal of what a session did to files. Several processes append to it at once, each a whole record at a time."""

import contextlib
import json
import os
from typing import Any

from ..kernel.space import reserve

FORMAT = 1
UNDO_FOLDER = "undo"
JOURNAL = f"journal.{FORMAT}"
SEAL = f"seal.{FORMAT}"
INCOMPLETE = "incomplete"  # There if the journal lacks a record.
EXPIRED = "undo.expired"  # In the session's folder, once its kept files have been pruned.
# Room for about 10,000 more records, and then for the seal, should the disk fill up.
_RESERVED_BYTES = 1 << 20


def make_undo_folder(session_folder: str) -> str:
    path = os.path.join(session_folder, UNDO_FOLDER)
    with contextlib.suppress(FileExistsError):
        os.mkdir(path, 0o700)
    return path


class Journal:
    """It is only made on need."""

    def __init__(self, session_folder: str) -> None:
        self._session_folder = session_folder
        self._file = -1
        self._room = 0  # what this process may write before it reserves more

    def append(self, fields: str) -> int:
        """`fields` is a JSON list without its brackets. Returns by how much the journal has grown."""
        if self._room <= 0:
            self._make_room()
        # The line break comes first, so that a record cut short by a full disk does not spoil the next one.
        line = f"\n[{fields}]".encode()
        if os.write(self._file, line) < len(line):
            raise OSError(0, "No space left on device")
        self._room -= len(line)
        return len(line)

    def mark_incomplete(self) -> None:
        with contextlib.suppress(OSError):
            os.mknod(os.path.join(self._session_folder, UNDO_FOLDER, INCOMPLETE))

    def close(self) -> None:
        if self._file >= 0:
            os.close(self._file)
            self._file, self._room = -1, 0

    def _make_room(self) -> None:
        if self._file < 0:
            path = os.path.join(make_undo_folder(self._session_folder), JOURNAL)
            self._file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        disk = os.fstatvfs(self._file)
        length = min(_RESERVED_BYTES, disk.f_bavail * disk.f_frsize // 4)
        with contextlib.suppress(OSError):
            reserve(self._file, os.fstat(self._file).st_size, length)
        self._room = _RESERVED_BYTES // 16


def finish_journal(path: str, ended: int) -> None:
    """Give back the reserved room, and note the time in a way that needs none."""
    with contextlib.suppress(OSError):
        os.truncate(path, os.stat(path).st_size)
        os.utime(path, ns=(ended, ended))


def read_journal(path: str) -> list[list[Any]]:
    with open(path, encoding="ascii", errors="replace") as file:
        lines = file.read().split("\n")[1:]
    with contextlib.suppress(json.JSONDecodeError):
        return list(json.loads(f"[{','.join(lines)}]"))
    records = []
    for line in lines:
        with contextlib.suppress(json.JSONDecodeError):  # Cut short by a full disk, which is noted elsewhere.
            records.append(json.loads(line))
    return records
