"""Running git for a preview. A repository can name programs for git to run, so git gets a sandbox of its own."""

import glob
import logging  # noqa: F401  Its fork hooks print a traceback if another thread loads it in the middle of our fork.
import os
import shutil
from collections.abc import Mapping, Sequence

from ..base.programs import output_of
from ..kernel import landlock, privileges, seccomp
from .filters import read_only_filter

TIMEOUT_SECONDS = 10
_WHERE_THE_REPOSITORY_IS = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "XDG_CONFIG_HOME",
)


class ConfinedGit:
    """It can read, but can't write, connect, signal, or run anything other than itself."""

    def __init__(self, search_path: str, home: str) -> None:
        self._git = os.path.realpath(shutil.which("git", path=f"/usr/bin:{search_path}") or "/usr/bin/git")
        self._home = home
        self._filters = read_only_filter()
        prefix = os.path.dirname(os.path.dirname(self._git))
        loaders = glob.glob("/lib*/ld-*") + glob.glob("/nix/store/*-glibc-*/lib/ld-*")
        self._floor = {
            path: landlock.EXECUTE
            for path in (self._git, *glob.glob(f"{prefix}/lib*/git-core/git"), *loaders)
            if os.path.isfile(path)
        }
        self._floor |= {
            "/": landlock.READ_FILE | landlock.READ_DIR,
            os.devnull: landlock.WRITE_FILE | landlock.TRUNCATE,
        }

    def __call__(
        self, arguments: Sequence[str], cwd: str, environment: Mapping[str, str] | None = None
    ) -> bytes | None:
        given = {
            name: value for name, value in (environment or {}).items() if name.startswith(_WHERE_THE_REPOSITORY_IS)
        }
        variables = {**given, "HOME": self._home, "PATH": os.defpath, "LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0"}
        command = [self._git, "-c", "core.fsmonitor=false", *arguments]
        return output_of(command, cwd, variables, TIMEOUT_SECONDS, confine=self._confine)

    def _confine(self) -> None:
        privileges.drop()
        landlock.enter_floor(self._floor)
        seccomp.install(self._filters)
