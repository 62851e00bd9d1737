"""pnpm, uv and Bun install by hard links, so that one file serves their cache and every project on the disk."""

import stat

from ..kernel.entry import Entry
from ..policy.path_labels import PathLabels
from . import config_files, undo_hooks
from .call import Call, StartOver


def separate_before_writing(call: Call, entry: Entry, labels: PathLabels) -> None:
    """Or a change to this project's copy would run in all the others, outside the sandbox."""
    status = entry.existing()
    is_linked = labels.packaged and status.st_nlink > 1 and stat.S_ISREG(status.st_mode) and entry.name
    if is_linked and not labels.key and not undo_hooks.is_covered(call.view, entry.path, labels, is_folder=False):
        config_files.put_copy(call, entry, entry.contents(status.st_size), status.st_mode)
        raise StartOver
