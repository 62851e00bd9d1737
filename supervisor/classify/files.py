"""Looking at a pinned file for what the policy needs to know, and making the request."""

import errno
import functools
import os
import stat

from ..broker.call import ORDINARY, Call, StartOver
from ..broker.resolve import Entry
from ..kernel import files
from ..kernel.libc import fail
from ..policy.model import Kind, Request
from ..policy.path_labels import SCRATCH, GuardedPattern, PathLabels, Zone
from ..policy.paths import BY_CONTENTS, FileFacts
from ..syntax import globs
from . import git_init, proc_and_tty

MAX_CONTENT_BYTES = 16 << 20
_ACCESS = {"read": os.R_OK, "run": os.X_OK, "write": os.W_OK}


def labels_of(call: Call, entry: Entry) -> PathLabels:
    return call.view.policy.paths.labeler.match(entry.path if entry.path[0] == "/" else "/dev/null").summary


def is_made(call: Call, entry: Entry) -> bool:
    """Whether the session made it or, if it is not there yet, its folder."""
    marks = call.view.shared.marks
    if entry.status is None:
        return marks.made(entry.folder)
    try:
        return marks.made(entry.folder, entry.name, entry.status)
    except FileNotFoundError:
        raise StartOver from None


def contents(entry: Entry) -> bytes:
    """The start of a regular file."""
    if entry.status is None or not stat.S_ISREG(entry.status.st_mode):
        return b""
    flags = os.O_RDONLY | os.O_NONBLOCK | (os.O_NOFOLLOW if entry.name else 0)
    with open(os.open(entry.name or files.own_link(entry.folder), flags, dir_fd=entry.folder), "rb") as file:
        return file.read(min(entry.status.st_size, MAX_CONTENT_BYTES) + 1)


@functools.lru_cache(8)
def _holds_secret(style: str, name: str, content: bytes) -> bool:
    from ..policy import redaction

    return redaction.holds_secret(style, name, content)


def may_be_alias(path: str, labels: PathLabels) -> bool:
    """Package managers and git link by the thousand, and no key gets into those folders without a card."""
    is_in_bulk = labels.rebuildable or labels.packaged or "/.git/objects/" in path
    return not (is_in_bulk or labels.zone in SCRATCH or labels.zone is Zone.SYSTEM)


def alias_of(call: Call, entry: Entry, labels: PathLabels) -> GuardedPattern | None:
    paths, status = call.view.policy.paths, entry.status
    if status is None or entry.is_folder or labels.key:
        return None
    for link in entry.links:
        key = paths.labels(link).key
        if key and key.style not in BY_CONTENTS:
            return key
    if status.st_nlink > 1 and may_be_alias(entry.path, labels):
        return call.worker.aliases.key_of(status, paths)
    return None


def facts_of(call: Call, entry: Entry, labels: PathLabels) -> FileFacts:
    status, key = entry.status, labels.key
    # In the workspace it only matters when a refused delete is in force.
    made = (
        labels.zone is not Zone.WORKSPACE or labels.protected is not None or call.view.grants.refuses_changes
    ) and is_made(call, entry)
    if status is None:
        return FileFacts(False, False, made)
    return FileFacts(
        True,
        stat.S_ISDIR(status.st_mode),
        made,
        key is not None and key.style in BY_CONTENTS and _holds_secret(key.style, entry.path, contents(entry)),
        stat.S_ISBLK(status.st_mode),
        False,
        alias_of(call, entry, labels),
    )


def is_ordinary(call: Call, entry: Entry, labels: PathLabels) -> bool:
    """Whether whatever is done to this file goes ahead. That is so for nearly every call."""
    status = entry.status
    has_one_name = not entry.links and (status is None or status.st_nlink <= 1 or entry.is_folder)
    return labels.is_plain and call.view.edits_freely and has_one_name


def request(call: Call, action: str, entry: Entry, labels: PathLabels, facts: FileFacts | None = None) -> Request:
    status = entry.status
    if is_ordinary(call, entry, labels) and not (facts and facts.is_link):
        return ORDINARY
    if entry.path[0] != "/" or (status and not status.st_nlink and entry.path.startswith("/memfd:")):
        return ORDINARY  # It has no name on any disk.
    is_device = status and stat.S_ISCHR(status.st_mode) and labels.zone is not Zone.DEVICE
    if (is_device or labels.zone is Zone.PROCESSES) and (found := proc_and_tty.request(call, action, entry, labels)):
        return found
    facts = facts or facts_of(call, entry, labels)
    paths = call.view.policy.paths
    found = paths.request(action, entry.path, facts, labels)
    if found.kind in (Kind.FREE, Kind.EDIT):
        return found
    if found.kind is Kind.PROTECTED and git_init.is_its_own_business(call, entry.path, labels, facts):
        return paths.request(action, entry.path, facts._replace(is_link=False), labels._replace(protected=None))
    if found.kind is Kind.KEY:
        if labels.key and labels.key.style == "engine" and call.asker().is_engine:
            return request(call, action, entry, labels._replace(key=None), facts)
        if status:
            found = found._replace(identity=(status.st_dev, status.st_ino))
    may_be_quiet = found.kind is not Kind.OWN or labels.needless
    if may_be_quiet and _is_needless(call, action, entry, labels) and not call.allows(found):
        fail(errno.EACCES)
    return found


def _is_needless(call: Call, action: str, entry: Entry, labels: PathLabels) -> bool:
    """Whether to refuse without a card, because the program does well without it."""
    if (labels.needless and action != "read") or (labels.history and runs_one_of(call, labels.history.programs)):
        return True
    return is_unasked_by_engine(call, entry.path)


def is_unasked_by_engine(call: Call, path: str) -> bool:
    engine, home = call.view.setup.engine, call.view.policy.layout.home
    is_listed = any(globs.matches(path, pattern.replace("~", home, 1)) for pattern in engine.quiet_paths)
    return is_listed and call.asker().is_engine


def runs_one_of(call: Call, programs: tuple[str, ...]) -> bool:
    asker = call.asker()
    names = (os.path.basename(asker.executable), asker.program.partition(" ")[0])
    return any(globs.matches(name, program) for name in names for program in programs)


def can_change_folder(entry: Entry) -> bool:
    return os.access(files.own_link(entry.folder), os.W_OK, effective_ids=True)


def check_permission(entry: Entry, found: Request) -> None:
    """Nobody is asked about what the file's own permissions forbid."""
    if found is ORDINARY or found.kind in (Kind.FREE, Kind.EDIT, Kind.OWN):
        return
    by_folder = entry.status is None or found.action == "delete"
    path = files.own_link(entry.folder) + ("" if by_folder or not entry.name else f"/{entry.name}")
    if not os.access(path, os.W_OK if by_folder else _ACCESS[found.action], effective_ids=True):
        fail(errno.EACCES)


def expect_key(call: Call, entry: Entry, labels: PathLabels) -> None:
    """A key file that the session writes is its own, until somebody else writes to it."""
    if labels.key and labels.key.floats:
        call.consult_once("new key", entry.path)


def note_new_key(call: Call, path: str, status: os.stat_result) -> None:
    """Call it before the file can be closed at its path."""
    if "new key" in call.passes:
        call.view.shared.marks.set(("key being written", path), (status.st_dev, status.st_ino))


def refuse_saving_a_substitute(call: Call, entry: Entry, labels: PathLabels) -> None:
    if entry.status is None or not labels.key:
        return
    marks = call.view.shared.marks
    readers = [None, *call.asker().lineage]
    if any(marks.has(("substitute", entry.path, reader)) for reader in readers):
        reason = "only a copy without its secrets was read here, and saving that over the real file would lose them"
        call.refuse("write", entry.path, reason)
