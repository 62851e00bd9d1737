"""The session as the command rules see it."""

import contextlib
import os
import socket
import stat
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from ..commands import model
from ..kernel import files
from ..kernel.libc import AT_FDCWD
from ..kernel.sockets import receiver_inode
from ..policy.model import Request
from ..policy.path_labels import SCRATCH, PathLabels, Zone
from ..state.live_policy import LivePolicy
from ..state.shared_memory import Mark
from .actor import Actor
from .database_servers import by_listener
from .file_acts import request_by_name


class LiveWorkspace(model.WorkspaceView):
    def __init__(self, view: LivePolicy, search_path: str) -> None:
        self._view, self._search_path = view, search_path
        self._actor = Actor(view)
        self.home, self.workspace = view.policy.layout.home, view.policy.layout.workspace

    def zone(self, real_path: str) -> model.Zone:
        labels = self._view.policy.paths.labels(real_path)
        if labels.zone is Zone.WORKSPACE:
            is_built = labels.in_build_folder and self._view.builds.holding(real_path, _is_or_may_be_folder(real_path))
            return "rebuildable" if is_built else "workspace"
        is_temporary = labels.zone is Zone.SHARED_TEMP and not self._holds_more(real_path)
        return "scratch" if labels.zone in SCRATCH or is_temporary else "outside"

    def labels(self, real_path: str) -> PathLabels:
        return self._view.policy.paths.labels(real_path)

    def _holds_more(self, temp_path: str) -> bool:
        folders = (self.home, *self._view.policy.layout.work_folders)
        return any(f"{folder}/".startswith(f"{temp_path}/") for folder in folders)

    def made(self, real_path: str) -> bool:
        return self._actor.has_made_path(real_path)

    def serves(self, port: int, sockets: Sequence[str]) -> bool:
        inode = receiver_inode(socket.SOCK_STREAM, socket.inet_aton("127.0.0.1"), port % (1 << 16))
        if inode is not None and self._view.shared.marks.has(Mark.SOCKET, inode):
            return bool(by_listener(inode, port))
        return any(self.made(path) and by_listener(0, path) for path in sockets)

    def made_table(self, name: str) -> bool:
        return self._view.shared.marks.has(Mark.TABLE, name)

    @cached_property
    def _git(self) -> Callable[..., bytes | None]:
        from ..state.sandboxed_git import ConfinedGit

        return ConfinedGit(self._search_path, self.home)

    def git(self, arguments: Sequence[str], cwd: str, environment: Mapping[str, str] | None = None) -> bytes | None:
        return self._git(arguments, cwd, environment)

    def read(self, path: str, limit: int) -> bytes | None:
        real = os.path.realpath(path)
        labels = self._view.policy.paths.labels(real)
        if labels.key and labels.key.style == "lines" and not labels.key.floats and not labels.rules:
            from ..policy.redaction import without_secrets

            return without_secrets(read_exactly(real, limit) or b"")  # a tool's settings, such as gh's aliases
        is_readable = labels.reads_freely or (self.made(real) and not labels.key)
        return read_exactly(real, limit) if is_readable and not real.startswith("/proc/") else None

    def request(self, action: str, path: str, as_if_there: bool = False) -> Request:
        """What the broker would make of this action, as far as can be told without performing it."""
        return request_by_name(self._actor, action, path, as_if_there)


def _is_or_may_be_folder(path: str) -> bool:
    return not (status := files.status_of(path)) or stat.S_ISDIR(status.st_mode)


def read_exactly(real_path: str, limit: int, identity: tuple[int, int] | None = None) -> bytes | None:
    """The start of the regular file at this very path, by way of no link."""
    how = files.open_how(os.O_PATH | os.O_CLOEXEC, 0, files.RESOLVE_NO_SYMLINKS)
    pin = files.try_openat2(AT_FDCWD, real_path, how)
    if pin < 0:
        return None
    with files.closing(pin), contextlib.suppress(OSError):
        status = os.fstat(pin)
        is_wanted = identity == (status.st_dev, status.st_ino) if identity else status.st_nlink == 1
        if stat.S_ISREG(status.st_mode) and is_wanted:
            with open(files.own_link(pin), "rb") as file:
                return file.read(limit)
    return None
