"""Finding a repository's git folder and settings as git would, without running it."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..base.folders import ancestors
from ..base.projects import first_line, named_git_folder
from ..syntax import git_config

_MAX_SETTINGS_BYTES = 1 << 20
_MAX_FILES = 100


class StoredSetting(NamedTuple):
    file: str
    key: str
    value: str


def is_git_folder(folder: str, about_to_hold: str = "") -> bool:
    """git takes any folder for one that has a HEAD and objects, or that names another which has the objects."""

    def holds(name: str) -> bool:
        return name == about_to_hold or os.path.lexists(f"{folder}/{name}")

    return holds("HEAD") and (holds("objects") or holds("commondir"))


def git_folder_of(top: str) -> str | None:
    """That of the work tree or bare repository at this very place."""
    if named := named_git_folder(top):
        return named
    return next((os.path.realpath(folder) for folder in (f"{top}/.git", top) if is_git_folder(folder)), None)


def git_folder_around(folder: str) -> str | None:
    return next(filter(None, map(git_folder_of, ancestors(folder))), None)


def common_folder(git_folder: str) -> str:
    """Where the settings and hooks are that a linked worktree shares."""
    return os.path.realpath(os.path.join(git_folder, first_line(f"{git_folder}/commondir")))


def is_own_tree(git_folder: str, key: str, value: str) -> bool:
    """A submodule's settings name its work tree. That is harmless if the tree names them in turn."""
    top = os.path.join(git_folder, value)
    return key == "core.worktree" and os.path.isfile(f"{top}/.git") and git_folder_of(top) == git_folder


def settings_in(files: Iterable[str]) -> Iterator[StoredSetting]:
    """With those of every file that they include, on whatever condition."""
    queue = list(files)
    for file in queue:
        with contextlib.suppress(ValueError):
            for key, value, _ in git_config.entries(text_of(file).replace("\r\n", "\n")):
                yield StoredSetting(file, key, value)
                included = included_file(StoredSetting(file, key, value))
                if included and included not in queue and len(queue) < _MAX_FILES:
                    queue.append(included)


def included_file(setting: StoredSetting) -> str | None:
    file, key, value = setting
    if key.startswith(("include.", "includeif.")) and key.endswith(".path") and value:
        return os.path.join(os.path.dirname(file), os.path.expanduser(value))
    return None


def text_of(path: str) -> str:
    with contextlib.suppress(OSError):
        if os.path.isfile(path):
            with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
                return os.fsdecode(file.read(_MAX_SETTINGS_BYTES) or b"")
    return ""
