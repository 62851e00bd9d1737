"""Telling the undo keeper of changes, and asking when the old file can't be kept."""

import stat
from typing import TYPE_CHECKING

from ..policy.model import Kind, Request
from ..policy.spots import SCRATCH, Spot, Zone
from ..record.keeper import CannotKeep
from .call import Call
from .judge import is_made
from .resolve import Entry

if TYPE_CHECKING:
    from .worker import Worker

_NOT_COVERED = SCRATCH | {Zone.SHARED_TEMP, Zone.PROCESSES}


def is_covered(path: str, spot: Spot) -> bool:
    return (
        spot.zone not in _NOT_COVERED and not spot.rebuildable and not path.startswith(("/proc/", "/sys/", "/memfd:"))
    )


def keep(call: Call, change: str, entry: Entry, spot: Spot) -> None:
    """`change` is write, delete or chmod."""
    status, keeper = entry.status, call.worker.keeper
    if status is None or not status.st_nlink or not is_covered(entry.path, spot) or is_made(call, entry):
        return
    try:
        if change == "chmod":
            keeper.before_metadata(entry.path, status)
        elif change == "delete":
            keeper.before_removal(entry.folder, entry.name, entry.path, status)
        elif entry.name:
            keeper.before_change(entry.folder, entry.name, entry.path, status)
        else:
            keeper.before_change(entry.folder, entry.path, entry.path, status)
    except CannotKeep as problem:
        action = "delete" if change == "delete" else "write"
        rule, bounds = call.view.policy.rules.last("destructive", lambda _: False)
        rule = spot.rules.get((0, "destructive"), rule)
        call.require(Request(Kind.DESTRUCTIVE, action, entry.path, str(problem), entry.path, rule, bounds))
        keeper.not_kept(entry.path)


def touch(call: Call, entry: Entry, spot: Spot) -> None:
    """So that undo can tell the session's writes from the person's. A hard link may lead to a file that it covers."""
    status = entry.status
    if status and stat.S_ISREG(status.st_mode) and (status.st_nlink > 1 or is_covered(entry.path, spot)):
        call.worker.keeper.before_touch(entry.path, status)


def created(call: Call, entry: Entry, spot: Spot) -> None:
    if is_covered(entry.path, spot):
        call.worker.keeper.created(entry.path)


def created_file(worker: "Worker", descriptor: int, path: str, spot: Spot) -> None:
    if spot.zone is Zone.CACHE:
        return  # These come by the hundred thousand, and would push other marks out.
    inode = worker.view.shared.marks.note_made(descriptor)
    if is_covered(path, spot):
        worker.keeper.created(path, inode)
