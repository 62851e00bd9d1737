"""A worker's side of drafts.py: which opens of a protected file get a draft in place of a card."""

import os
import stat

from ..classify import file_acts, rewrites
from ..kernel.entry import Entry
from ..policy.model import NEEDLESS, Kind, Request
from ..policy.path_labels import PathLabels
from ..state.live_policy import LivePolicy
from .call import Call, Consult
from .subjects import DraftWanted

_MAX_REMEMBERED_BYTES = 1 << 16


def offer_for_rewriting(call: Call, entry: Entry, labels: PathLabels, request: Request, flags: int) -> None:
    """`request` is for writing the file, which exists."""
    if not (stat.S_ISREG(entry.existing().st_mode) and _would_ask(call, labels, request, flags)):
        return
    if call.allows(file_acts.request(call, "read", entry, labels)) and rewrites.may_stay_the_same(call, entry):
        raise asking_for_a_draft(entry.path, entry.existing(), flags)


def likely_contents(call: Call, entry: Entry, labels: PathLabels, request: Request, flags: int) -> bytes | None:
    """For a file that is being created, if it could hold those with no card."""
    if not _would_ask(call, labels, request, flags):
        return None
    removed = call.view.removed_files.get((entry.path, os.fstat(entry.folder).st_ino))
    is_named = rewrites.is_named_by(call.asker(), entry.path)
    if removed is not None and not is_named:
        return removed
    is_a_repositorys = labels.protected and labels.protected.style == "git-config" and labels.protected.floats
    if is_a_repositorys and not is_named and entry.name not in map(os.path.basename, rewrites.held_by(call.asker())):
        return b""  # libgit2, and so Cargo, starts a repository with empty settings.
    return rewrites.contents_being_copied(call, entry, labels)


def remember_removal(call: Call, entry: Entry, labels: PathLabels) -> None:
    """husky deletes one of its files, and then writes it as it was."""
    status = entry.existing()
    is_small = stat.S_ISREG(status.st_mode) and status.st_size <= _MAX_REMEMBERED_BYTES
    if labels.protected and labels.reads_freely and is_small and status.st_nlink == 1:
        folder = os.fstat(entry.folder).st_ino  # Another may take its name.
        call.view.post(LivePolicy.note_removal, entry.path, folder, entry.contents(_MAX_REMEMBERED_BYTES))


def asking_for_a_draft(path: str, status: os.stat_result, flags: int) -> Consult:
    return Consult(DraftWanted(path, (status.st_dev, status.st_ino), flags))


def _would_ask(call: Call, labels: PathLabels, request: Request, flags: int) -> bool:
    is_whole = (flags & os.O_ACCMODE == os.O_WRONLY or flags & os.O_TRUNC) and not flags & os.O_APPEND
    is_guarded = labels.protected and not labels.owner and request.kind is Kind.PROTECTED
    return bool(is_whole and is_guarded) and NEEDLESS not in request.traits and not call.allows(request)
