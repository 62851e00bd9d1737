"""Telling the undo recorder of changes, and asking when the old file can't be kept."""

import stat

from ..kernel.entry import Entry
from ..policy.model import Kind, Request
from ..policy.path_labels import SCRATCH, PathLabels, Zone
from ..undo.recorder import CannotKeep
from .call import Call
from .worker_state import WorkerState

_NOT_COVERED = SCRATCH | {Zone.SHARED_TEMP, Zone.PROCESSES}


def is_covered(path: str, labels: PathLabels) -> bool:
    return (
        labels.zone not in _NOT_COVERED
        and not labels.rebuildable
        and not path.startswith(("/proc/", "/sys/", "/memfd:"))
    )


def keep(call: Call, change: str, entry: Entry, labels: PathLabels) -> None:
    """`change` is write, delete or chmod."""
    status, recorder = entry.status, call.worker.recorder
    if status is None or not status.st_nlink or not is_covered(entry.path, labels) or call.has_made(entry):
        return
    try:
        if change == "chmod":
            recorder.before_metadata(entry.path, status)
        elif change == "delete":
            recorder.before_removal(entry.folder, entry.name, entry.path, status)
        elif entry.name:
            recorder.before_change(entry.folder, entry.name, entry.path, status)
        else:
            recorder.before_change(entry.folder, entry.path, entry.path, status)
    except CannotKeep as problem:
        action = "delete" if change == "delete" else "write"
        rule, tightening = call.view.policy.rules.last("destructive", lambda _: False)
        rule = labels.rules.get((0, "destructive"), rule)
        call.require(Request(Kind.DESTRUCTIVE, action, entry.path, str(problem), entry.path, rule, tightening))
        recorder.not_kept(entry.path)


def touch(call: Call, entry: Entry, labels: PathLabels) -> None:
    """So that undo can tell the session's writes from the person's. A hard link may lead to a file that it covers."""
    status = entry.status
    if status and stat.S_ISREG(status.st_mode) and (status.st_nlink > 1 or is_covered(entry.path, labels)):
        call.worker.recorder.before_touch(entry.path, status)


def created(call: Call, entry: Entry, labels: PathLabels) -> None:
    if is_covered(entry.path, labels):
        call.worker.recorder.created(entry.path)


def created_file(worker: WorkerState, descriptor: int, path: str, labels: PathLabels) -> None:
    if labels.zone is Zone.CACHE:
        return  # These come by the hundred thousand, and would push other marks out.
    inode = worker.view.shared.marks.note_made(descriptor)
    if is_covered(path, labels):
        worker.recorder.created(path, inode)
