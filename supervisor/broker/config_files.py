"""Protected files that are judged by what changed in them."""

import errno
import os
import stat

from ..classify import file_acts, settings_changes
from ..classify.keys_by_contents import MAX_CONTENT_BYTES
from ..kernel.entry import Entry
from ..kernel.libc import fail
from ..policy import config_changes
from ..policy.path_labels import PathLabels
from . import undo_hooks
from .call import Call


def vetted(
    call: Call, source: Entry, target: Entry, labels: PathLabels, restored: bytes | None = None
) -> tuple[PathLabels, bytes | None]:
    """The labels by which to judge putting one file in another's place, and its contents if they lifted the guard."""
    guard, status, old = labels.protected, source.existing(), target.status
    if not guard or not stat.S_ISREG(status.st_mode) or (old and not stat.S_ISREG(old.st_mode)):
        return labels, None
    may_be_the_same = old and labels.reads_freely and (old.st_size, old.st_mode) == (status.st_size, status.st_mode)
    if not may_be_the_same and guard.style not in config_changes.VETTED_STYLES:
        return labels, None
    call.need_names_alone()
    new = source.contents(MAX_CONTENT_BYTES)
    if not len(new) == status.st_size <= MAX_CONTENT_BYTES:
        return labels, None
    before = target.contents(MAX_CONTENT_BYTES) if old else None
    labels = settings_changes.labels_for(call, target.path, labels, before, restored or new)
    return labels, None if labels.protected else new


def put_copy(call: Call, entry: Entry, content: bytes, mode: int) -> None:
    """A file of its own, since whoever wrote the original may still have it open, or have another name for it."""
    copy = call.hold(replace(entry, content, mode))
    undo_hooks.created_file(call.worker, copy, entry.path, file_acts.labels_of(call, entry))


def replace(entry: Entry, content: bytes, mode: int, owner: tuple[int, int] | None = None) -> int:
    """Returns the new file, open."""
    draft = f".stopline-{os.urandom(6).hex()}.key"  # By that name it is a key, since it may hold some.
    copy = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=entry.folder)
    try:
        if os.write(copy, content) < len(content):
            fail(errno.ENOSPC)
        if owner:
            os.fchown(copy, *owner)
        os.fchmod(copy, stat.S_IMODE(mode))
        os.rename(draft, entry.name, src_dir_fd=entry.folder, dst_dir_fd=entry.folder)
    except OSError:
        os.close(copy)
        os.unlink(draft, dir_fd=entry.folder)
        raise
    return copy
