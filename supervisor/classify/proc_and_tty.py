"""Files that stand for processes and terminals."""

import contextlib
import os
import re

from ..base.secrets import mask_arguments
from ..kernel import procfs
from ..kernel.entry import PROCESS_PATH, Entry
from ..policy.model import NEEDLESS, Kind, Request
from ..policy.path_labels import PathLabels, Zone
from .actor import Actor

PTY_MAJOR = 136
_TERMINAL_MAJORS = (4, 5, PTY_MAJOR)

# What `ps` and `top` read of every process.
_OF_THE_SUPERVISOR = (None, "stat", "status", "statm", "comm")
_OF_ANY_PROCESS = (*_OF_THE_SUPERVISOR, "cmdline", "task", "cgroup", "limits", "oom_score", "oom_score_adj", "wchan")


def request(actor: Actor, action: str, entry: Entry, labels: PathLabels) -> Request | None:
    free = Request(Kind.FREE, action, entry.path, "it is the session's own")
    if labels.zone is Zone.PROCESSES:
        process = PROCESS_PATH.fullmatch(entry.path)
        if process is None or actor.may_look_into(int(process[1])):
            return free
        is_supervisor = actor.is_supervisor(int(process[1]))
        if action == "read" and process[2] in (_OF_THE_SUPERVISOR if is_supervisor else _OF_ANY_PROCESS):
            return free
        reason = "it belongs to a process outside the session, or to the engine"
        return Request(Kind.OWN, action, entry.path, reason, traits=frozenset({NEEDLESS}))
    device = entry.existing().st_rdev
    if os.major(device) not in _TERMINAL_MAJORS or labels.own:
        return None
    if entry.path == actor.view.setup.terminal or (
        os.major(device) == PTY_MAJOR and _holds_master(actor, os.minor(device))
    ):
        return free
    reason = "it is a terminal outside the session, where it could read what you type"
    return Request(Kind.PROTECTED, action, entry.path, reason, entry.path)


def arguments_of(actor: Actor, entry: Entry) -> bytes | None:
    """For the `cmdline` of a process that the actor may not look into: what it says, without the secrets."""
    process = PROCESS_PATH.fullmatch(entry.path)
    if process is None or process[2] != "cmdline" or actor.may_look_into(int(process[1])):
        return None
    words = procfs.arguments(int(process[1]))
    return os.fsencode("".join(f"{word}\0" for word in mask_arguments(words))) if any(words) else b""


def _holds_master(actor: Actor, index: int) -> bool:
    """A pty's number passes to somebody else's terminal once it is closed, so this is looked up each time."""

    for pid in actor.processes_at_hand():
        masters = [number for number, path in procfs.open_files(pid).items() if path in ("/dev/ptmx", "/dev/pts/ptmx")]
        for number in masters:
            with contextlib.suppress(OSError):
                if re.search(rb"tty-index:\s*%d\n" % index, procfs.read(f"/proc/{pid}/fdinfo/{number}")):
                    return True
    return False
