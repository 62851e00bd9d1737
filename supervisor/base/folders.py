"""Where Stopline keeps its own files, and where a session works."""

import functools
import importlib
import os
import sys
from collections.abc import Callable

from . import install
from .errors import StoplineError

# Folders that hold a person's whole life are never handed to an agent as its project.
_NEVER_A_WORKSPACE = ("", "Documents", "Desktop", "Downloads")
# A start asks for the same few folders a hundred times.
_real: Callable[[str], str] = functools.lru_cache(64)(os.path.realpath)


def home() -> str:
    return _real(os.path.expanduser("~"))


def xdg(variable: str, default: str) -> str:
    """An XDG base folder. The specification says to ignore a relative value."""
    value = os.environ.get(variable, "")
    return _real(value if os.path.isabs(value) else os.path.join(home(), default))


def config_folder() -> str:
    return os.path.join(xdg("XDG_CONFIG_HOME", ".config"), "stopline")


def state_folder() -> str:
    """Logs, undo data, grants, tokens and control sockets. No session can read or change anything in it."""
    return os.path.join(xdg("XDG_STATE_HOME", ".local/state"), "stopline")


def private_folder(*parts: str) -> str:
    """A folder under the state folder, made if need be, for this user alone."""
    os.makedirs(state_folder(), 0o700, exist_ok=True)
    path = os.path.join(state_folder(), *parts)
    os.makedirs(path, 0o700, exist_ok=True)
    return path


def shipped(package: str, *parts: str) -> str:
    """The path of a file that ships in `profiles` or `shims`."""
    install.follow()
    return os.path.join(importlib.import_module(f"stopline.{package}").__path__[0], *parts)


def preset_folders() -> tuple[str, str]:
    """The user's own presets come first."""
    return os.path.join(config_folder(), "engines"), shipped("profiles", "engines")


def names_in(folder: str) -> list[str]:
    """Sorted, for a folder of settings, which need not exist."""
    try:
        return sorted(os.listdir(folder))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise StoplineError(f"{folder}: {error.strerror}") from error


def preset_names() -> frozenset[str]:
    files = (file for folder in preset_folders() if os.path.isdir(folder) for file in os.listdir(folder))
    return frozenset(file.removesuffix(".yaml") for file in files if file.endswith(".yaml"))


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def with_tilde(path: str, home: str) -> str:
    return "~" + path[len(home) :] if home != "/" and is_within(path, home) else path


def path_outside(search_path: str, workspace: str | None) -> list[str]:
    """The folders on a PATH, without those where a session writes unasked."""
    absolute = filter(os.path.isabs, search_path.split(":"))
    return [folder for folder in absolute if not (workspace and is_within(os.path.realpath(folder), workspace))]


def import_path_outside(workspace: str) -> list[str]:
    """With PYTHONPATH=. or `python -m`, a module that a session plants would be imported outside it."""
    real = os.path.realpath(workspace)
    return [
        entry
        for entry in sys.path
        if not is_within(os.path.realpath(entry), real) or ("/lib" in entry and "python" in entry)
    ]


def ancestors(path: str) -> list[str]:
    """An absolute path, then each folder above it."""
    found = [path]
    while len(path) > 1:
        path = path.rpartition("/")[0] or "/"
        found.append(path)
    return found


def find_workspace(launch_folder: str) -> str | None:
    """The launch folder's git top level, or else the folder itself. None where that would be too much."""
    start = os.path.realpath(launch_folder)
    for folder in ancestors(start):
        if _too_broad(folder):
            break
        if os.path.lexists(os.path.join(folder, ".git")):
            return folder
    return None if _too_broad(start) else start


def added_folder(path: str) -> str:
    """The real path of a folder that is to be part of the workspace."""
    if not os.path.isdir(real := os.path.realpath(path)):
        raise StoplineError(f"--add-dir: {path} is not a folder")
    if _too_broad(real):
        raise StoplineError(f"--add-dir: {real} is too broad to be part of a workspace; name a folder in it")
    return real


def _too_broad(folder: str) -> bool:
    personal = [_real(os.path.join(home(), name)) for name in _NEVER_A_WORKSPACE]
    shared = folder in ("/tmp", "/var/tmp", "/dev/shm") or os.path.dirname(folder) in ("/mnt", "/media")
    is_disk_root = shared and (os.path.ismount(folder) or folder.endswith("tmp"))
    return folder in personal or is_within(home(), folder) or is_disk_root
