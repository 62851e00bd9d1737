"""The commonest changes besides creating, in as few steps as they can take. See fast_open.py.

Each returns True if the call has been answered, and an OSError is the answer to give. Anything unusual is left, undone,
for the handlers in calls/.
"""

import fcntl
import os
import stat
from collections.abc import Callable

from ..kernel import files, memory
from ..kernel.entry import PIN_A_FOLDER
from ..kernel.libc import AT_FDCWD, signed
from ..policy.path_labels import PathLabels
from ..undo.kept_files import CannotKeep
from .resolve import is_normal
from .undo_hooks import is_covered
from .worker_state import WorkerState


def unlink(worker: WorkerState, call: int, thread: int, address: int, *_: int) -> bool:
    return unlinkat(worker, call, thread, AT_FDCWD, address, 0, 0)


def unlinkat(worker: WorkerState, call: int, thread: int, base: int, address: int, flags: int, _: int) -> bool:
    view = worker.view
    if flags or not view.edits_freely or not (path := worker.read_path(thread, address)):
        return False
    view.shared.names.take(False)
    try:
        if not is_normal(path := worker.callers.spelled_out(thread, base, path)):
            return False
        labels = view.policy.paths.labeler.match(path).summary
        head, _slash, name = path.rpartition("/")
        if not labels.is_plain or (folder := files.try_openat2(AT_FDCWD, head, PIN_A_FOLDER)) < 0:
            return False
        try:
            if not _remove_file(worker, thread, folder, name, path, labels):
                return False
        finally:
            os.close(folder)
    finally:
        view.shared.names.release()
    worker.listener.give(call, 0)
    return True


def _remove_file(worker: WorkerState, thread: int, folder: int, name: str, path: str, labels: PathLabels) -> bool:
    status = os.lstat(name, dir_fd=folder)
    if status.st_nlink != 1 or not stat.S_ISREG(status.st_mode):
        return False
    if labels.is_judged_by_contents and worker.contents.key_of(folder, name, path, status, labels):
        return False
    if not is_covered(worker.view, path, labels, False):
        os.unlink(name, dir_fd=folder)
        worker.writers.note(thread, "deleted", path, labels)
        return True
    try:
        worker.recorder.before_removal(folder, name, path, status, worker.view.shared.marks.made(folder, name, status))
    except CannotKeep:
        return False
    os.unlink(name, dir_fd=folder)
    worker.recorder.removed(path)
    return True


def is_being_written(worker: WorkerState, held: int) -> bool:
    """tar and cp set the owner, mode and times of each file while they write it. That needs no second judgement."""
    return bool(fcntl.fcntl(held, fcntl.F_GETFL) & os.O_ACCMODE) and worker.view.shared.marks.made(held)


def _change(
    worker: WorkerState, call: int, thread: int, number: int, change: Callable[..., None], *given: object
) -> bool:
    if (number := signed(number)) < 0:
        return False
    held = worker.callers.descriptor(thread, number)
    try:
        if not is_being_written(worker, held):
            return False
        change(held, *given)
    finally:
        os.close(held)
    worker.listener.give(call, 0)
    return True


def fchmod(worker: WorkerState, call: int, thread: int, number: int, mode: int, *_: int) -> bool:
    return _change(worker, call, thread, number, os.fchmod, mode & 0o7777)


def fchown(worker: WorkerState, call: int, thread: int, number: int, user: int, group: int, _: int) -> bool:
    return _change(worker, call, thread, number, os.fchown, user & 0xFFFFFFFF, group & 0xFFFFFFFF)


def utimensat(worker: WorkerState, call: int, thread: int, number: int, path: int, times: int, _: int) -> bool:
    if path:
        return False
    given = memory.read(thread, times, 32) if times else None
    return _change(worker, call, thread, number, files.set_open_files_times, given)
