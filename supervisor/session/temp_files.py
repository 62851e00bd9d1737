"""What a project's sessions leave in /tmp and the like stays theirs, until somebody else changes it."""

import contextlib
import itertools
import os
import stat
from collections.abc import Iterable, Iterator

from ..base import json_store
from ..base.errors import StoplineError
from ..base.trees import walk
from ..kernel import files
from ..kernel.libc import AT_FDCWD
from ..policy.machine import MachinePaths
from ..state.shared_memory import Marks
from .project_caches import records_folder

FORMAT = 1
MAX_FILES = 5000


@contextlib.contextmanager
def carried_over(layout: MachinePaths, marks: Marks) -> Iterator[None]:
    """A record that is lost only costs a card."""
    record = f"{records_folder(layout.caches[0])}/temp-files.json"
    for path in _still_ours(record):
        with contextlib.suppress(OSError):
            marks.note_made(AT_FDCWD, path)
    before = dict(_change_times(layout.shared_temp))
    yield
    used = [folder for folder, now in _change_times(before) if now != before[folder] or os.path.exists(record)]
    made = (path for folder in used for path in _made_in(folder, marks, layout.temp))
    # It is read again, since another session of the project may have ended meanwhile.
    paths = itertools.islice(itertools.chain(made, _still_ours(record)), MAX_FILES)
    if (versions := dict(_versions(paths))) or os.path.exists(record):
        with contextlib.suppress(OSError):
            json_store.write(record, FORMAT, files=versions)


def _change_times(folders: Iterable[str]) -> Iterator[tuple[str, int]]:
    return ((folder, os.stat(folder).st_ctime_ns) for folder in folders if os.path.isdir(folder))


def _still_ours(record: str) -> Iterator[str]:
    with contextlib.suppress(StoplineError):
        recorded = json_store.read(record, FORMAT, lambda fields: dict(fields["files"])) or {}
        yield from (path for path, version in _versions(recorded) if version == recorded[path])


def _versions(paths: Iterable[str]) -> Iterator[tuple[str, list[int]]]:
    """What is put in a folder does not change whose it is, since each file is judged for itself."""
    for path in paths:
        with contextlib.suppress(OSError):
            status = os.lstat(path)
            yield path, [*files.identity(AT_FDCWD, path), 0 if stat.S_ISDIR(status.st_mode) else status.st_ctime_ns]


def _made_in(top: str, marks: Marks, own_temp: str | None) -> Iterator[str]:
    def is_made(folder: int, name: str) -> bool:
        try:
            return marks.made(folder, name)
        except OSError:
            return False

    with contextlib.suppress(OSError):
        for here in walk(top, skips_errors=True):
            folder = "/".join(here.trail)
            made = {name for name in (*here.folders, *here.others) if is_made(here.descriptor, name)}
            here.folders[:] = [name for name in here.folders if name in made and f"{folder}/{name}" != own_temp]
            yield from (f"{folder}/{name}" for name in made)
