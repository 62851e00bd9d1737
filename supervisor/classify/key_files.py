"""Finding the files here that are keys by their names, and learning their values."""

import contextlib
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from ..policy.path_labels import GuardedPattern, Label, PathLabels
from ..policy.paths import MAX_COPY_BYTES, WITH_VALUES, PathPolicy
from ..syntax.globs import State

if TYPE_CHECKING:
    from ..state.file_secrets import FileSecrets

MAX_ENTRIES = 50_000
_FIXTURE_WORDS = {"test", "tests", "testdata", "testing", "fixture", "fixtures", "spec", "specs", "e2e", "mocks"}


def key_files(
    paths: PathPolicy, is_wanted: Callable[[GuardedPattern], bool] = bool, is_rebuildable: Callable[[str], bool] = bool
) -> Iterator[tuple[os.DirEntry[str], GuardedPattern]]:
    """In the home's known key folders, and in the workspace from the top down. Some are symlinks."""
    layout, budget = paths.layout, MAX_ENTRIES
    queue = deque([(layout.home, False), *((top, True) for top in layout.work_folders)])
    while queue and budget > 0:
        folder, is_thorough = queue.popleft()
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                budget -= 1
                state = paths.labeler.match(entry.path)
                labels = state.summary
                if not entry.is_dir(follow_symlinks=False):
                    if labels.key and is_wanted(labels.key):
                        yield entry, labels.key
                elif is_thorough and entry.name != ".git":
                    queue += [] if labels.in_build_folder and is_rebuildable(entry.path) else [(entry.path, True)]
                elif any(map(is_wanted, filter(None, [labels.key, *_keys_beneath(state)]))):
                    queue.append((entry.path, False))


def _keys_beneath(state: State[Label, PathLabels]) -> Iterator[GuardedPattern | None]:
    return (mark.value for mark in state.leads_to() if mark.label == "key")


def is_named_as_a_fixture(path: str, work_folders: Iterable[str]) -> bool:
    if not (top := max((top for top in work_folders if path.startswith(f"{top}/")), key=len, default="")):
        return False
    words = "".join(char if char.isalnum() else " " for char in path[len(top) :].lower())
    return not _FIXTURE_WORDS.isdisjoint(words.split())


def learn_values(files: "FileSecrets", paths: PathPolicy, is_held: bool = False) -> None:
    """So that they are known wherever else they turn up. The session is given nothing by this."""
    for entry, key in key_files(paths, lambda key: key.style in WITH_VALUES):
        with contextlib.suppress(OSError):
            is_small = entry.is_file() and entry.stat().st_size <= MAX_COPY_BYTES
            if is_small and not is_named_as_a_fixture(entry.path, paths.layout.work_folders):
                with open(os.open(entry.path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
                    content = file.read(MAX_COPY_BYTES)
                files.copy(os.path.realpath(entry.path), key.style, content, is_held)
