"""Making and removing names: mkdir, mknod, symlink, link, unlink and rmdir."""

import errno
import os
import stat

from ...classify import file_acts, hard_links
from ...kernel import files
from ...kernel.entry import Entry
from ...kernel.libc import AT_FDCWD, fail
from ...policy.path_labels import PathLabels, Zone
from ...policy.paths import FileFacts
from .. import config_files, draft_offers, file_checks, undo_hooks
from ..call import Call
from ..resolve import of_descriptor, pinned, resolve
from ..undo_hooks import Coming


def mkdir(call: Call, path: int, mode: int, *_: int) -> int:
    return mkdirat(call, AT_FDCWD, path, mode)


def mkdirat(call: Call, base: int, path: int, mode: int, *_: int) -> int:
    entry, labels = vacant(call, base, call.path(path), is_folder=True)
    call.take_umask()
    os.mkdir(entry.name, mode & 0o7777, dir_fd=entry.folder)
    return note_new(call, entry, labels, is_folder=True)


def mknod(call: Call, path: int, mode: int, *_: int) -> int:
    return mknodat(call, AT_FDCWD, path, mode)


def mknodat(call: Call, base: int, path: int, mode: int, *_: int) -> int:
    if stat.S_IFMT(mode & 0xFFFF) in (stat.S_IFCHR, stat.S_IFBLK):
        fail(errno.EPERM)
    entry, labels = vacant(call, base, call.path(path))
    call.take_umask()
    os.mknod(entry.name, mode & 0xFFFF, dir_fd=entry.folder)
    return note_new(call, entry, labels)


def symlink(call: Call, text: int, path: int, *_: int) -> int:
    return symlinkat(call, text, AT_FDCWD, path)


def symlinkat(call: Call, text: int, base: int, path: int, *_: int) -> int:
    target = call.path(text) or fail(errno.ENOENT)
    entry, labels = vacant(call, base, call.path(path), is_link=True)
    if hard_links.is_to_be_filled_in(labels) and hard_links.leads_out_of_sight(call.view, entry.path, target):
        call.require(file_acts.request(call, "write", entry, labels, FileFacts(holds_secret=True)))
    os.symlink(target, entry.name, dir_fd=entry.folder)
    return note_new(call, entry, labels)


def link(call: Call, old: int, new: int, *_: int) -> int:
    return linkat(call, AT_FDCWD, old, AT_FDCWD, new, 0)


def linkat(call: Call, old_base: int, old: int, new_base: int, new: int, flags: int, *_: int) -> int:
    if flags & 0xFFFFFFFF & ~(files.AT_SYMLINK_FOLLOW | files.AT_EMPTY_PATH):
        fail(errno.EINVAL)
    call.lock_names()
    path = call.path(old)
    if not path and flags & files.AT_EMPTY_PATH:
        named = of_descriptor(call, old_base)
    else:
        named = resolve(call, old_base, path, bool(flags & files.AT_SYMLINK_FOLLOW))
    source = pinned(call, named)
    entry = _resolve_vacant(call, new_base, call.path(new))
    if source.is_folder:
        fail(errno.EPERM if file_checks.can_change_folder(entry) else errno.EACCES)
    labels, source_labels = file_acts.labels_of(call, entry), file_acts.labels_of(call, source)
    # The new name gives all access to the same file, so it takes all access to the old one.
    requests = [file_acts.request(call, action, source, source_labels) for action in ("write", "read")]
    # Even a key that the session wrote stays one here, since the person may fill it in later.
    requests = [request._replace(identity=None) for request in requests]
    labels, vetted = config_files.vetted(call, named, entry, labels)
    if vetted is not None:
        call.require(requests[1], file_acts.request(call, "write", entry, labels))
        config_files.put_copy(call, entry, vetted, source.existing().st_mode)
        return 0
    is_copied_otherwise = source_labels.zone is Zone.SYSTEM or "/objects/" in source.path
    # As a link, a clone's object in /tmp would stay the person's file, and raise a card whenever git read it.
    stays_foreign = labels.zone in (Zone.SHARED_TEMP, Zone.OUTSIDE) and not call.has_made(named)
    if is_copied_otherwise and (stays_foreign or not call.allows(requests[0])):
        fail(errno.EXDEV)
    is_new_key = hard_links.is_to_be_filled_in(labels)
    facts = FileFacts(
        is_new_key, False, call.has_made(entry), is_new_key, is_link=stat.S_ISLNK(source.existing().st_mode)
    )
    call.require(*requests, file_acts.request(call, "write", entry, labels, facts))
    if not undo_hooks.stays_covered(entry.path, labels):
        undo_hooks.keep(call, Coming.WRITE, named, source_labels)
    os.link(files.own_link(source.folder), entry.name, dst_dir_fd=entry.folder, follow_symlinks=True)
    undo_hooks.linked(call, entry, labels, source.existing().st_ino)
    return 0


def unlink(call: Call, path: int, *_: int) -> int:
    return unlinkat(call, AT_FDCWD, path, 0)


def rmdir(call: Call, path: int, *_: int) -> int:
    return unlinkat(call, AT_FDCWD, path, files.AT_REMOVEDIR)


def unlinkat(call: Call, base: int, path: int, flags: int, *_: int) -> int:
    if flags & 0xFFFFFFFF & ~files.AT_REMOVEDIR:
        fail(errno.EINVAL)
    call.lock_names()
    entry = resolve(call, base, call.path(path), follow=False, keep_dots=True)
    wants_folder = bool(flags & files.AT_REMOVEDIR)
    if entry.is_dots:
        fail(errno.EISDIR if not wants_folder else errno.EINVAL if entry.name == "." else errno.ENOTEMPTY)
    if wants_folder != stat.S_ISDIR(entry.existing().st_mode):
        can_change = file_checks.can_change_folder(entry) or entry.slash
        fail(errno.EACCES if not can_change else errno.ENOTDIR if wants_folder else errno.EISDIR)
    labels = file_acts.labels_of(call, entry)
    if not file_acts.is_ordinary(call, entry, labels):
        _judge_removal(call, entry, labels)
    is_covered = undo_hooks.keep(call, Coming.REMOVAL, entry, labels)
    (os.rmdir if wants_folder else os.unlink)(entry.name, dir_fd=entry.folder)
    if is_covered:
        call.worker.recorder.removed(entry.path)
    elif not wants_folder:
        call.worker.writers.note(call.thread, "deleted", entry.path, labels)
    return 0


def _judge_removal(call: Call, entry: Entry, labels: PathLabels) -> None:
    request = file_acts.request(call, "delete", entry, labels)
    file_checks.check_permission(entry, request)
    if entry.is_folder and not call.allows(request) and os.listdir(f"{files.own_link(entry.folder)}/{entry.name}"):
        fail(errno.ENOTEMPTY)  # Programs try to remove each parent in turn, and count on this.
    call.require(request)
    draft_offers.remember_removal(call, entry, labels)


def _resolve_vacant(call: Call, base: int, path: str, is_folder: bool = False) -> Entry:
    call.lock_names()
    entry = resolve(call, base, path, follow=False, keep_dots=True)
    if entry.status is not None:
        fail(errno.EEXIST)
    if entry.slash and not is_folder:
        fail(errno.ENOENT)
    return entry


def vacant(
    call: Call, base: int, path: str, is_folder: bool = False, is_link: bool = False
) -> tuple[Entry, PathLabels]:
    """A name that is not taken, and that the caller may create."""
    entry = _resolve_vacant(call, base, path, is_folder)
    labels = file_acts.labels_of(call, entry)
    facts = FileFacts(False, is_folder, not labels.is_plain and call.has_made(entry), is_link=is_link)
    request = file_acts.request(call, "write", entry, labels, facts)
    file_checks.check_permission(entry, request)
    call.require(request)
    return entry, labels


def note_new(call: Call, entry: Entry, labels: PathLabels, is_folder: bool = False) -> int:
    # A folder such as ~/.cache is let through for the sake of what belongs in it, and does not become the session's.
    if not labels.creatable or labels.zone not in (Zone.OUTSIDE, Zone.SYSTEM):
        undo_hooks.created(call, entry, labels, is_folder)
    return 0
