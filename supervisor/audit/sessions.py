"""Each session's folder in the state folder, and finding one again."""

import contextlib
import fcntl
import os
import shlex
import time
from typing import Any, NamedTuple

from ..base import folders, json_store
from ..base.atomic_write import replacing
from ..base.errors import StoplineError
from ..base.secrets import mask_arguments

FORMAT = 1
UNDO_ORIGIN = "undo"  # An undo is recorded as a session, so that it can be undone.
_MAX_LABEL_COMMAND = 100


class SessionInfo(NamedTuple):
    id: str
    started: float
    cwd: str
    workspace: str | None
    command: list[str]  # with secrets masked
    agent: str
    profile: str
    level: str
    origin: str

    @property
    def folder(self) -> str:
        return os.path.join(folders.state_folder(), "sessions", self.id)

    @property
    def work_folder(self) -> str:
        return self.workspace or self.cwd

    @property
    def short_id(self) -> str:
        return self.id[-6:]

    @property
    def label(self) -> str:
        """What tells it from other sessions: the end of its id, which commands take as its name, and its command."""
        line = shlex.join(self.command)
        return f"{self.short_id} ({line[:_MAX_LABEL_COMMAND]}{'…' * (len(line) > _MAX_LABEL_COMMAND)})"

    def is_running(self) -> bool:
        try:
            with open(os.path.join(self.folder, "session.json")) as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False


def new_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.urandom(3).hex()}"


def register(info: SessionInfo) -> int:
    """Make the session's folder. It counts as running for as long as the returned descriptor is open."""
    path = os.path.join(folders.private_folder("sessions", info.id), "session.json")
    with replacing(path, durable=False) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.write(json_store.encode(FORMAT, **info._replace(command=mask_arguments(info.command))._asdict()))
        return os.dup(file.fileno())


def all_sessions() -> list[SessionInfo]:
    """Oldest first."""
    root = os.path.join(folders.state_folder(), "sessions")
    found = []
    for name in os.listdir(root) if os.path.isdir(root) else ():
        with contextlib.suppress(StoplineError):  # It is being pruned, or a power cut emptied it.
            found.append(json_store.read(os.path.join(root, name, "session.json"), FORMAT, _info_of))
    return sorted(filter(None, found), key=lambda info: info.started)


def _info_of(stored: dict[str, Any]) -> SessionInfo:
    return SessionInfo(*(stored[field] for field in SessionInfo._fields))


def sessions_here() -> list[SessionInfo]:
    """The sessions of the current folder's workspace, oldest first."""
    cwd = os.getcwd()
    workspace = folders.find_workspace(cwd)
    return [info for info in all_sessions() if info.work_folder == (workspace or cwd)]


def sessions_around() -> list[SessionInfo]:
    """Those here, or else those of a workspace above, whose .git may have been deleted."""
    cwd = os.getcwd()
    if (here := sessions_here()) or os.path.lexists(os.path.join(folders.find_workspace(cwd) or cwd, ".git")):
        return here
    above = [info for info in all_sessions() if info.workspace and folders.is_within(cwd, info.workspace)]
    return [info for info in above if info.workspace == above[-1].workspace]


def matching_sessions(name: str) -> list[SessionInfo]:
    return [info for info in all_sessions() if info.id.startswith(name) or info.id.endswith(name)]


def find_session(name: str | None) -> SessionInfo:
    """The session whose id starts or ends with `name`, or without a name the latest one here that is not an undo."""
    if name is None:
        if here := [info for info in sessions_around() if info.origin != UNDO_ORIGIN]:
            return here[-1]
        raise StoplineError("no session has run in this folder")
    matches = matching_sessions(name)
    if len(matches) != 1:
        raise StoplineError(f"{len(matches) or 'no'} sessions match {name!r}")
    return matches[0]
