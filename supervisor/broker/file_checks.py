"""What the broker checks and notes about a file, besides its request."""

import errno
import os

from ..kernel import files
from ..kernel.entry import Entry
from ..kernel.libc import fail
from ..policy.model import Kind, Request
from ..policy.path_labels import PathLabels
from ..state.shared_memory import Fact, Mark
from .call import Call
from .subjects import NewKey

_ACCESS = {"read": os.R_OK, "run": os.X_OK, "write": os.W_OK}


def can_change_folder(entry: Entry) -> bool:
    return os.access(files.own_link(entry.folder), os.W_OK, effective_ids=True)


def check_permission(entry: Entry, found: Request) -> None:
    """Nobody is asked about what the file's own permissions forbid."""
    if found.kind in (Kind.FREE, Kind.EDIT, Kind.OWN):
        return
    by_folder = entry.status is None or found.action == "delete"
    path = files.own_link(entry.folder) + ("" if by_folder or not entry.name else f"/{entry.name}")
    if not os.access(path, os.W_OK if by_folder else _ACCESS[found.action], effective_ids=True):
        fail(errno.EACCES)


def expect_key(call: Call, entry: Entry, labels: PathLabels) -> None:
    """A key file that the session writes is its own, until somebody else writes to it."""
    if labels.key and labels.key.floats and labels.key.style != "git":
        call.consult_once(NewKey(entry.path))


def note_new_key(call: Call, path: str, status: os.stat_result) -> None:
    """Call it before the file can be closed at its path."""
    if NewKey in call.passes:
        call.view.shared.marks.set(Mark.KEY_BEING_WRITTEN, path, (status.st_dev, status.st_ino))


def refuse_saving_a_substitute(call: Call, entry: Entry, labels: PathLabels) -> None:
    if entry.status is None or not labels.key:
        return
    readers = [None, *call.asker().lineage]
    if any(call.view.shared.facts.has(Fact.SUBSTITUTE_READ, (entry.path, reader)) for reader in readers):
        reason = "only a copy without its secrets was read here, and saving that over the real file would lose them"
        call.refuse("write", entry.path, reason)
