"""Telling the undo recorder of changes, and asking when the old file can't be kept."""

import os
import stat
from enum import IntEnum, auto

from ..base.folders import ancestors
from ..kernel.entry import Entry, entry_at
from ..policy.model import Kind, Request
from ..policy.path_labels import SCRATCH, PathLabels, Zone
from ..state.live_policy import LivePolicy
from ..undo.kept_files import CannotKeep
from ..undo.recorder import Recorder
from .call import Call
from .worker_state import WorkerState

_NOT_COVERED = SCRATCH | {Zone.SHARED_TEMP, Zone.PROCESSES}


class Coming(IntEnum):
    """What is about to happen to a file."""

    WRITE = auto()
    REMOVAL = auto()
    NEW_MODE = auto()
    NEW_TIME = auto()


_BEFORE = {
    Coming.WRITE: Recorder.before_change,
    Coming.REMOVAL: Recorder.before_removal,
    Coming.NEW_MODE: Recorder.before_metadata,
    Coming.NEW_TIME: Recorder.before_new_time,
}


def is_covered(view: LivePolicy, path: str, labels: PathLabels, is_folder: bool) -> bool:
    if labels.in_build_folder:
        return not view.builds.holding(path, is_folder)
    return stays_covered(path, labels)


def stays_covered(path: str, labels: PathLabels) -> bool:
    """One line in .gitignore can make a build folder rebuildable."""
    is_on_disk = not path.startswith(("/proc/", "/sys/", "/memfd:"))
    return labels.zone not in _NOT_COVERED and not labels.in_build_folder and is_on_disk


def keep(call: Call, coming: Coming, entry: Entry, labels: PathLabels) -> bool:
    """Returns whether undo covers it."""
    covered, status = is_covered(call.view, entry.path, labels, entry.is_folder), entry.status
    if status is None or not status.st_nlink:
        return covered
    # Under its other name, a file in a build folder may be the person's.
    if covered or (
        labels.in_build_folder and coming is Coming.WRITE and status.st_nlink > 1 and not call.has_made(entry)
    ):
        _keep(call, coming, entry, status, labels)
    return covered


def _keep(call: Call, coming: Coming, entry: Entry, status: os.stat_result, labels: PathLabels) -> None:
    recorder = call.worker.recorder
    try:
        _BEFORE[coming](recorder, entry.folder, entry.name or entry.path, entry.path, status, call.has_made(entry))
    except CannotKeep as problem:
        action = "delete" if coming is Coming.REMOVAL else "write"
        rule, tightening = call.view.policy.rules.last("destructive", lambda _: False)
        rule = labels.rules.get((0, "destructive"), rule)
        call.require(Request(Kind.DESTRUCTIVE, action, entry.path, str(problem), entry.path, rule, tightening))
        recorder.not_kept(entry.path)


def keep_and_touch(call: Call, coming: Coming, entry: Entry, labels: PathLabels) -> None:
    """So that undo can tell the session's writes from the person's. A hard link may lead to a file that it covers."""
    covered, status = keep(call, coming, entry, labels), entry.status
    if status and stat.S_ISREG(status.st_mode):
        if coming is Coming.WRITE and (labels.in_build_folder or labels.cache_depth):
            call.worker.writers.note(call.thread, "changed", entry.path, labels, is_counted=not call.has_made(entry))
        if covered or status.st_nlink > 1 or (labels.in_build_folder and not call.has_made(entry)):
            call.worker.recorder.before_touch(entry.path, status)
        elif labels.zone is not Zone.CACHE:
            call.worker.recorder.may_write(status.st_ino)


def keep_what_a_move_hides(call: Call, entry: Entry, labels: PathLabels) -> None:
    """Whatever it is moved to."""
    if labels.zone in _NOT_COVERED:
        return
    if not entry.is_folder:
        if is_covered(call.view, entry.path, labels, is_folder=False):
            is_made = call.has_made(entry)
            is_folder_made = is_made or call.view.shared.marks.made(entry.folder)
            call.worker.recorder.before_move(
                entry.folder, entry.name, entry.path, entry.existing(), is_made, is_folder_made
            )
    elif not call.has_made(entry):
        tracked = call.view.builds.tracked_in_build_folders(entry.path)
        for path in sorted({above for file in tracked for above in ancestors(file) if len(above) >= len(entry.path)}):
            with entry_at(path, follow=False) as inner:
                keep(call, Coming.NEW_MODE if inner.is_folder else Coming.WRITE, inner, labels)


def moved(call: Call, source: Entry, target: Entry, was_covered: bool, exchanged: bool) -> None:
    recorder, labels_at = call.worker.recorder, call.view.policy.paths.labels
    covered = _covers_new(call.worker, target.path, labels_at(target.path), source.is_folder)
    if was_covered and covered:
        return recorder.renamed(source.path, target.path, exchanged)
    _note_who_moved(call, source, target, exchanged)
    if exchanged and (was_covered or covered):
        recorder.removed(source.path if was_covered else target.path)
        if was_covered:
            source, target = target, source
    elif not covered:
        return recorder.removed(source.path) if was_covered else None
    if _has_made(call, target):
        return recorder.arrived(target.path, source.existing().st_ino)
    if labels_at(source.path).in_build_folder:
        return recorder.taken(source.path, target.path)
    return recorder.renamed(source.path, target.path)


def _note_who_moved(call: Call, source: Entry, target: Entry, exchanged: bool) -> None:
    """Tools write each file under another name first, and it was counted then."""
    note, before, after = call.worker.writers.note, *map(call.view.policy.paths.labels, (source.path, target.path))
    is_counted = not (source.is_folder or before.in_build_folder or before.cache_depth)
    note(call.thread, "changed" if exchanged else "deleted", source.path, before, False, source.is_folder)
    note(call.thread, "changed" if target.status else "created", target.path, after, is_counted, source.is_folder)


def _has_made(call: Call, entry: Entry) -> bool:
    try:
        return call.view.shared.marks.made(entry.folder, entry.name)
    except OSError:
        return False


def linked(call: Call, entry: Entry, labels: PathLabels, inode: int) -> None:
    if _covers_new(call.worker, entry.path, labels, is_folder=False):
        call.worker.recorder.linked(entry.path, inode)
    else:
        call.worker.writers.note(call.thread, "created", entry.path, labels)


def created(call: Call, entry: Entry, labels: PathLabels, is_folder: bool) -> None:
    inode = call.view.shared.marks.note_made(entry.folder, entry.name)
    if _covers_new(call.worker, entry.path, labels, is_folder):
        call.worker.recorder.created(entry.path, inode)
    elif not is_folder:
        call.worker.writers.note(call.thread, "created", entry.path, labels)


def created_file(worker: WorkerState, descriptor: int, path: str, labels: PathLabels) -> None:
    if labels.zone is Zone.CACHE:
        return  # These come by the hundred thousand, and would push other marks out.
    inode = worker.view.shared.marks.note_made(descriptor)
    if _covers_new(worker, path, labels, is_folder=False):
        worker.recorder.created(path, inode)
    elif not labels.in_build_folder:
        worker.recorder.may_write(inode)  # It may yet be moved into the workspace, with its folder.


def _covers_new(worker: WorkerState, path: str, labels: PathLabels, is_folder: bool) -> bool:
    if not labels.in_build_folder:
        return stays_covered(path, labels)
    if (folder := worker.view.builds.holding(path, is_folder)) and not labels.in_tools_folder:
        worker.recorder.filling(folder, is_new=path == folder)
    return not folder
