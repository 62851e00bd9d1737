"""Which Compose project a process works for. Compose pulls and builds first, and those requests name no project."""

import contextlib
import os
import re

from ...kernel import procfs
from ...policy.model import Asker
from ...syntax.getopt import parse, syntax
from ..workspace_view import LiveWorkspace

_OPTIONS = (
    "-p|--project-name= -f|--file= --project-directory= --env-file= --profile= --ansi= --progress= --parallel= "
    "-H|--host= -c|--context= --config= -l|--log-level="
)
_FILES = ("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml")
_MAX_BYTES = 1 << 18


def project_of(asker: Asker, world: LiveWorkspace) -> str:
    """By Compose's own rules, bar variables in files. A wrong guess costs a second card."""
    for pid, _ in asker.lineage:
        with contextlib.suppress(OSError):
            if os.path.basename(os.readlink(f"/proc/{pid}/exe")) == "docker-compose":
                return re.sub(r"[^a-z0-9_-]", "", _name(pid, world).lower()).lstrip("_-")
    return ""


def _name(pid: int, world: LiveWorkspace) -> str:
    given = parse([word for word in procfs.arguments(pid)[1:] if word != "compose"], syntax(_OPTIONS), 0)
    variable = re.search(rb"(?:^|\0)COMPOSE_PROJECT_NAME=([^\0]+)", procfs.read(f"/proc/{pid}/environ", _MAX_BYTES))
    if name := given.value("--project-name") or (variable and os.fsdecode(variable[1])):
        return name
    cwd = os.readlink(f"/proc/{pid}/cwd")
    files = [os.path.join(cwd, name) for name in given.values("--file") or _FILES]
    for file in files:
        if named := re.search(rb"""(?m)^name: *["']?([\w-]+)""", world.read(file, _MAX_BYTES) or b""):
            return named[1].decode()
    folder = os.path.join(cwd, given.value("--project-directory") or os.path.dirname(files[0]))
    return os.path.basename(os.path.normpath(folder))
