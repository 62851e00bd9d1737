"""Trying each kernel feature for real."""

import os
import re
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..base import folders
from ..base.errors import StoplineError
from ..kernel import requirements, sockets
from ..settings.load import load
from ..settings.model import PolicyOptions
from ..state.filters import session_filter


class CheckResult(NamedTuple):
    feature: str
    works: bool
    detail: str


def examine() -> Iterator[CheckResult]:
    checks: dict[str, Callable[[], str]] = {
        "Landlock": _landlock,
        "libseccomp": _filter,
        "settings": _settings,
        "state folder": _state_folder,
        "socket lookup": _socket_lookup,
        "a trial session": _trial,
    }
    for feature, check in checks.items():
        try:
            yield CheckResult(feature, True, check())
        except (StoplineError, OSError) as error:
            yield CheckResult(feature, False, str(error))


def _landlock() -> str:
    version = requirements.landlock_version()
    alone = [what for what, since in (("TCP", 4), ("signals", 6)) if version < since]
    rest = f"; the broker alone guards {' and '.join(alone)}" if alone else ""
    return f"ABI {version} on Linux {os.uname().release}{rest}"


def _filter() -> str:
    return f"the filter traps {len(session_filter(True).trapped)} calls"


def _settings() -> str:
    settings = load(PolicyOptions(), folders.find_workspace(os.getcwd()), "")
    return f"profile {settings.profile.name}, level {settings.autonomy.level}"


def _state_folder() -> str:
    with tempfile.TemporaryFile(dir=folders.private_folder()):
        return folders.state_folder()


def _socket_lookup() -> str:
    with socket.create_server(("127.0.0.1", 0)) as server:
        if sockets.receiver_inode(socket.SOCK_STREAM, socket.inet_aton("127.0.0.1"), server.getsockname()[1]) is None:
            raise StoplineError(
                "the session's own servers would raise cards. Load the tcp_diag and udp_diag kernel modules"
            )
    return "the session's own servers can be told from others"


def _trial() -> str:
    """It needs the listener, descriptor injection, reading a caller's memory and taking its descriptors."""
    with tempfile.TemporaryDirectory() as home:
        os.mkdir(project := f"{home}/project")
        with open(f"{home}/outside", "w") as file:
            file.write("leaked")
        script = "echo worked > inside && cat inside ../outside"
        done = subprocess.run(
            [sys.executable, "-P", "-m", "stopline", "run", "--", "/bin/sh", "-c", script],
            cwd=project,
            env={"HOME": home, "PATH": os.defpath},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            start_new_session=True,
        )
    if done.stdout != "worked\n" or not re.search(r"(?m)^stopline: .*/outside", done.stderr):
        raise StoplineError(done.stderr.strip().removeprefix("stopline: ") or "the sandbox did not hold")
    return "a write inside went ahead, and a read outside was refused"
