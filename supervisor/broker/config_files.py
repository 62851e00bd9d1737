"""Settings files that are judged by what changed in them."""

import errno
import os
import stat

from ..classify import file_acts
from ..kernel.entry import Entry
from ..kernel.libc import fail
from ..policy import config_changes
from ..policy.path_labels import PathLabels
from . import undo_hooks
from .call import Call


def vetted_contents(call: Call, source: Entry, target: Entry, labels: PathLabels) -> bytes | None:
    """The contents of a new settings file, if they make nothing new run."""
    guard, status = labels.protected, source.existing()
    if not guard or guard.style not in config_changes.VETTED_STYLES or not stat.S_ISREG(status.st_mode):
        return None
    call.need_names_alone()
    new = source.contents(file_acts.MAX_CONTENT_BYTES)
    is_whole = len(new) == status.st_size <= file_acts.MAX_CONTENT_BYTES
    return (
        new
        if is_whole
        and config_changes.adds_nothing_that_runs(guard.style, target.contents(file_acts.MAX_CONTENT_BYTES), new)
        else None
    )


def put_copy(call: Call, entry: Entry, content: bytes, mode: int) -> None:
    """A file of its own, since whoever wrote the original may still have it open, or have another name for it."""
    draft = f".stopline-{os.urandom(6).hex()}"
    copy = call.hold(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=entry.folder))
    try:
        if os.write(copy, content) < len(content):
            fail(errno.ENOSPC)
        os.fchmod(copy, stat.S_IMODE(mode))
        os.rename(draft, entry.name, src_dir_fd=entry.folder, dst_dir_fd=entry.folder)
    except OSError:
        os.unlink(draft, dir_fd=entry.folder)
        raise
    undo_hooks.created_file(call.worker, copy, entry.path, file_acts.labels_of(call, entry))
