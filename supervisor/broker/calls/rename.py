"""rename, which can move a whole tree from under its guards, or into their place."""

import errno
import os
import stat
from collections.abc import Callable, Iterable, Iterator

from ...base import trees
from ...base.folders import ancestors, is_within
from ...classify import file_acts, hard_links, ways_out
from ...kernel import files
from ...kernel.entry import Entry
from ...kernel.libc import AT_FDCWD, fail
from ...policy.model import Kind, Request
from ...policy.path_labels import PathLabels, Zone
from ...state.shared_memory import Fact
from .. import config_files, file_checks, key_copies, undo_hooks
from ..call import Call
from ..resolve import resolve
from ..undo_hooks import Coming

MAX_TREE_ENTRIES = 500_000
_MAX_REQUESTS = 50


def rename(call: Call, old: int, new: int, *_: int) -> int:
    return renameat2(call, AT_FDCWD, old, AT_FDCWD, new, 0)


def renameat(call: Call, old_base: int, old: int, new_base: int, new: int, *_: int) -> int:
    return renameat2(call, old_base, old, new_base, new, 0)


def renameat2(call: Call, old_base: int, old: int, new_base: int, new: int, flags: int, *_: int) -> int:
    flags &= 0xFFFFFFFF
    if flags not in (0, files.RENAME_NOREPLACE, files.RENAME_EXCHANGE):
        fail(errno.EPERM if flags & files.RENAME_WHITEOUT else errno.EINVAL)
    call.lock_names()
    source = resolve(call, old_base, call.path(old), follow=False, keep_dots=True)
    target = resolve(call, new_base, call.path(new), follow=False, keep_dots=True)
    exchanges = flags == files.RENAME_EXCHANGE

    def perform() -> int:
        files.rename(source.folder, source.name + source.slash, target.folder, target.name + target.slash, flags)
        return 0

    if source.is_dots or target.is_dots:
        return perform()  # The kernel refuses these, and knows best with which errno.
    if not _is_possible(source, target, flags):
        return 0
    source_labels, target_labels = file_acts.labels_of(call, source), file_acts.labels_of(call, target)
    restored = key_copies.restored(call, source, target, target_labels)
    if exchanges and (restored or key_copies.restored(call, target, source, source_labels)):
        fail(errno.EINVAL)  # as on a file system that can't exchange
    judged, vetted = (
        (target_labels, None) if exchanges else config_files.vetted(call, source, target, target_labels, restored)
    )
    if (saved := restored or vetted) is not None and key_copies.keeps_gits_secrets(target, target_labels, saved):
        judged = judged._replace(key=None)
    requests = _requests(call, source, target, judged)
    if exchanges:
        requests += _requests(call, target, source, source_labels)
    file_checks.refuse_saving_a_substitute(call, target, target_labels)
    call.require(*requests)
    if restored is not None:
        return _put_restored(call, source, target, restored)
    file_checks.expect_key(call, target, target_labels)
    if not any(request.kind is Kind.KEY and request.action == "delete" for request in requests):
        file_checks.note_new_key(call, target.path, source.existing())

    was_covered = undo_hooks.is_covered(call.view, source.path, source_labels, source.is_folder)
    if target.status and not exchanges:
        undo_hooks.keep_and_touch(call, Coming.REMOVAL, target, target_labels)
    for leaving, arriving in [(source, target), (target, source)][: 1 + exchanges]:
        _keep_what_leaves_undo(call, leaving, arriving)
    if vetted is not None:
        undo_hooks.keep(call, Coming.REMOVAL, source, source_labels)
        config_files.put_copy(call, source, vetted, source.existing().st_mode)
    perform()
    undo_hooks.moved(call, source, target, was_covered, exchanges)
    return 0


def _put_restored(call: Call, source: Entry, target: Entry, content: bytes) -> int:
    """The values must never be under the source's name, or in a file that the session may hold open."""
    labels = file_acts.labels_of(call, source)
    undo_hooks.keep(call, Coming.REMOVAL, target, file_acts.labels_of(call, target))
    is_covered = undo_hooks.keep(call, Coming.REMOVAL, source, labels)
    # Whoever wrote the source did not know that it would hold keys, and may have let everyone read it.
    config_files.put_copy(call, target, content, target.status.st_mode if target.status else 0o600)
    os.unlink(source.name, dir_fd=source.folder)
    if is_covered:
        call.worker.recorder.removed(source.path)
    return 0


def _is_possible(source: Entry, target: Entry, flags: int) -> bool:
    """Fail as the kernel would, before anybody is asked. False if both are one file, so that nothing is to be done."""
    if os.fstat(source.folder).st_dev != os.fstat(target.folder).st_dev:
        fail(errno.EXDEV)
    if source.status is None or (target.status is None and flags == files.RENAME_EXCHANGE):
        fail(errno.ENOENT)
    if target.status and flags == files.RENAME_NOREPLACE:
        fail(errno.EEXIST)
    if flags == files.RENAME_EXCHANGE:
        target.existing()
    elif target.slash and not source.is_folder:
        fail(errno.ENOTDIR)
    source.existing()
    if source.path != target.path and is_within(target.path, source.path):
        fail(errno.EINVAL)
    return target.status is None or not os.path.samestat(source.status, target.status)


def _requests(call: Call, source: Entry, target: Entry, target_labels: PathLabels) -> list[Request]:
    requests = _moving(call, source, target, target_labels)
    if call.view.shared.facts.has(Fact.MOUNTED):
        requests += _shown_to_a_container(call, source, target)
    for request in requests:
        if request.action == "delete":
            file_checks.check_permission(source, request)
    if not source.is_folder:
        return requests
    usual = {(request.kind, request.rule, request.tightening) for request in requests}
    # In the move of sub/.vscode to the top, the tasks stay tasks, but they become another project's.
    changes_project = ways_out.is_part_of_a_guarded_name(call, target.path)
    for inner, new_path in _changing_guards(call, source, target.path, changes_project):
        arrival = Entry(target.folder, "", new_path, None)
        labels = file_acts.labels_of(call, arrival)
        if not labels.protected and (guard := labels.maybe_protected) and guard.floats:
            labels = labels._replace(protected=ways_out.in_git_folder(inner.path, guard))  # It brings its neighbours.
        for request in _moving(call, inner, arrival, labels, is_inner=True, changes_project=changes_project):
            # What the folder's own card covers needs no mention.
            is_usual = (request.kind, request.rule, request.tightening) in usual
            if (request.kind in (Kind.KEY, Kind.PROTECTED) or not is_usual) and not call.allows(request):
                requests.append(request)
        if len(requests) > _MAX_REQUESTS:
            call.require(*requests)
            requests = []
    return requests


def _moving(
    call: Call,
    source: Entry,
    target: Entry,
    target_labels: PathLabels,
    is_inner: bool = False,
    changes_project: bool = False,
) -> list[Request]:
    labels, is_link = file_acts.labels_of(call, source), stat.S_ISLNK(source.existing().st_mode)
    is_ordinary = file_acts.is_ordinary(call, source, labels) and file_acts.is_ordinary(call, target, target_labels)
    if is_ordinary and not is_link:
        return []
    if is_inner and labels.protected == target_labels.protected and not is_link:
        labels = labels._replace(protected=None)
        target_labels = target_labels if changes_project else target_labels._replace(protected=None)
    if is_inner and labels.key == target_labels.key:
        labels, target_labels = labels._replace(key=None), target_labels._replace(key=None)
    # A key that leaves node_modules is not being deleted, and neither is one whose other name is a key's.
    facts = file_acts.facts_of(call, source, labels._replace(in_build_folder=False, packaged=False))
    leaving = file_acts.request(call, "delete", source, labels._replace(packaged=False), facts)
    arriving = file_acts.facts_of(call, target, target_labels)._replace(is_folder=source.is_folder, is_link=is_link)
    is_key = target_labels.key and target_labels.key.floats and not target_labels.packaged and not source.is_folder
    if is_key and _has_another_name(call, source, target):  # What the person fills in later could be read by that.
        is_secret = arriving.holds_secret or hard_links.is_to_be_filled_in(target_labels)
        arriving = arriving._replace(exists=True, holds_secret=is_secret)
    requests = [leaving, file_acts.request(call, "write", target, target_labels, arriving)]
    becomes_readable = (
        target_labels.zone is not labels.zone or target_labels.rules != labels.rules or target_labels.quiet
    )
    if not labels.reads_freely and leaving.kind is not Kind.KEY and becomes_readable:
        requests.append(file_acts.request(call, "read", source, labels, facts))
    return requests


def _has_another_name(call: Call, source: Entry, target: Entry) -> bool:
    if not stat.S_ISLNK(source.existing().st_mode):
        return source.existing().st_nlink > 1
    return hard_links.leads_out_of_sight(call.view, target.path, os.readlink(source.name, dir_fd=source.folder))


def _shown_to_a_container(call: Call, source: Entry, target: Entry) -> Iterator[Request]:
    """What hides a key in a running container neither comes along with a folder, nor outlasts the key's replacing."""
    mounted = [folder for folder in ancestors(target.path)[1:] if call.view.shared.facts.has(Fact.MOUNTED, folder)]
    exposed: Iterable[Entry] = [target] if mounted and target.status else []
    if source.is_folder and not all(is_within(source.path, folder) for folder in mounted):
        call.need_names_alone()
        exposed = _walk(source, bool)
    for entry in exposed:
        read = file_acts.request(call, "read", entry, file_acts.labels_of(call, entry))
        if read.kind is Kind.KEY:
            yield read._replace(reason=f"{read.reason}, and a running container would see it", traits=frozenset())


def _changing_guards(call: Call, source: Entry, new_path: str, all_of_it: bool) -> Iterator[tuple[Entry, str]]:
    """Everything in a folder that the patterns would see differently under its new name. Mostly that is nothing."""
    match = call.view.policy.paths.labeler.match

    def is_wanted(path: str) -> bool:
        return all_of_it or match(path) is not match(new_path + path[len(source.path) :])

    if is_wanted(source.path):
        call.need_names_alone()
        for entry in _walk(source, is_wanted):
            yield entry, new_path + entry.path[len(source.path) :]


def _walk(top: Entry, is_wanted: Callable[[str], bool]) -> Iterator[Entry]:
    """Each entry's descriptor is good until the next is taken."""
    budget = MAX_TREE_ENTRIES
    prefix = top.path.removesuffix(top.name)
    for descriptor, trail, folders, others in trees.walk(top.name, top.folder):
        folder = "/".join(trail)
        wanted = [name for name in (*others, *folders) if is_wanted(f"{prefix}{folder}/{name}")]
        folders[:] = set(folders).intersection(wanted)
        budget -= len(wanted)
        if budget < 0:
            fail(errno.EXDEV)  # `mv` then copies, and each file is judged for itself.
        for name in wanted:
            yield Entry(descriptor, name, f"{prefix}{folder}/{name}", os.lstat(name, dir_fd=descriptor))


def _keep_what_leaves_undo(call: Call, source: Entry, target: Entry) -> None:
    """In a temp or build folder, a file can be changed or deleted with no copy kept."""
    labels_at, marks = call.view.policy.paths.labels, call.view.shared.marks
    labels, target_labels = labels_at(source.path), labels_at(target.path)
    undo_hooks.keep_what_a_move_hides(call, source, labels)
    may_leave = not undo_hooks.stays_covered(target.path, target_labels)
    leaves_undo = may_leave and undo_hooks.is_covered(call.view, source.path, labels, source.is_folder)
    becomes_a_stranger = target_labels.zone is Zone.SHARED_TEMP and labels.zone is not Zone.SHARED_TEMP
    if not (leaves_undo or becomes_a_stranger):
        return

    def tree() -> Iterator[Entry]:
        yield source
        if source.is_folder:
            call.need_names_alone()
            yield from _walk(source, bool)

    for entry in tree():
        undo_hooks.keep(call, Coming.REMOVAL, entry, labels_at(entry.path))
    for entry in tree() if becomes_a_stranger else ():
        marks.note_made(entry.folder, entry.name)
