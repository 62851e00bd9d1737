"""A bind is judged as that access to its real path. What must not show or change in it gets a mount of its own."""

import contextlib
import os
import stat
from collections.abc import Callable, Iterator
from itertools import chain

from ...base import trees
from ...base.folders import ancestors, is_within
from ...kernel.entry import Entry, entry_at
from ...policy.model import REDACTABLE, WITH_PLACEHOLDERS, Asker, Kind, Request
from ...policy.path_labels import SCRATCH, Label, PathLabels, Zone, binds
from ...policy.paths import FileFacts
from ...syntax.globs import State
from .. import file_acts
from ..actor import Actor
from ..classifier import Classifier
from . import cards, fields
from .fields import Malformed
from .host_config import Bind

MAX_ENTRIES, MAX_COVERS = 500_000, 500
# A folder on the way to one of the other two is PINNED: as a mount point, it can't be renamed.
HIDDEN, READ_ONLY, PINNED = "hidden", "read-only", "pinned"
_OUTSIDE = (Zone.OUTSIDE, Zone.SHARED_TEMP)


class MountJudge:
    def __init__(self, classifier: Classifier, is_containers_data: Callable[[str], bool]) -> None:
        """`is_containers_data` says whether all that is in a folder was put there by a container."""
        self._classifier, self._view, self._is_containers_data = classifier, classifier.view, is_containers_data
        self._actor = Actor(classifier.view)
        home = self._view.policy.layout.home
        self._machines = [os.path.realpath(each.replace("~", home, 1)) for each in fields.known()["machines_folders"]]

    def requests(self, bind: Bind) -> list[Request]:
        """If the first is of kind KEY, the mount shows real keys only by its yes, and is read-only."""
        path, paths = bind.path, self._view.policy.paths
        with entry_at(path, follow=True) as entry:
            mode, is_made = bind.type, self._actor.has_made(entry)
            facts = FileFacts(entry.status is not None, True, is_made)
        if stat.S_ISSOCK(mode):
            found = [paths.socket_request(path, is_made)._replace(rule=None)]
        elif stat.S_ISDIR(mode):
            found = self._of_a_folder(bind, facts)
        else:
            read = self._classifier.file("read", path)
            found = [read._replace(traits=read.traits - {REDACTABLE})]
            if bind.is_writable and read.kind is not Kind.KEY and WITH_PLACEHOLDERS not in read.traits:
                found.insert(0, self._classifier.file("write", path))
        why = "a container would mount it" + ", and undo can't cover what that changes" * bind.is_writable
        found = [each._replace(reason=f"{each.reason}; {why}") for each in found]
        if all(each.kind.gravity < Kind.PROTECTED.gravity for each in found):
            found += cards.special("a container", [right] if (right := self._way_out(bind, mode)) else [])
        return found

    def _of_a_folder(self, bind: Bind, facts: FileFacts) -> list[Request]:
        """That a folder may be listed says nothing of what is in it."""
        paths, path = self._view.policy.paths, bind.path
        labels = paths.labels(path)._replace(listable=False, quiet=False, creatable=False, readable_if_new=False)
        read = paths.request("read", path, facts, labels)
        if read.kind is not Kind.OWN and facts.exists:
            if labels.key and not labels.key.floats:
                return [read._replace(kind=Kind.KEY, reason=f"it is {labels.key.what}")]
            if labels.zone is Zone.WORKSPACE and not self._can_search(path):
                return [read._replace(kind=Kind.KEY, reason="you can't read it, so it can't be searched for keys")]
        return [*([paths.request("write", path, facts, labels)] if bind.is_writable else []), read]

    def _way_out(self, bind: Bind, mode: int) -> str:
        path, state = bind.path, self._view.policy.paths.labeler.match(bind.path)
        zone = state.summary.zone
        if zone is not Zone.DEVICE and (stat.S_ISBLK(mode) or stat.S_ISCHR(mode)):
            return f"the device {path}"
        if self.is_the_machines(path) or any(is_within(each, path) and os.path.exists(each) for each in self._machines):
            return f"the machine's own {path}"
        if bind.is_writable and stat.S_ISDIR(mode) and _may_gain_guarded_files(state):
            return f"{path} writable, where a new file could run outside the sandbox"
        nearest = next(filter(os.path.exists, ancestors(path)))
        is_ours = zone is Zone.WORKSPACE or zone in SCRATCH or self._is_containers_data(path)
        if not is_ours and not os.access(nearest, os.R_OK | os.W_OK * (bind.is_writable or nearest != path)):
            return f"more rights to {path} than you have"
        return ""

    def is_the_machines(self, path: str) -> bool:
        zone = self._view.policy.paths.labels(path).zone
        is_for_work = zone in (Zone.WORKSPACE, Zone.SHARED_TEMP, *SCRATCH)
        return not is_for_work and any(is_within(path, folder) for folder in self._machines)

    def covers(self, bind: Bind, is_mounted_over: Callable[[str], bool]) -> dict[str, str]:
        """By path. `is_mounted_over` tells those that the container's other mounts take the place of."""
        if bind.is_open or self.is_the_machines(bind.path):
            return {}
        with entry_at(bind.path, follow=False) as top:
            if not top.is_folder:
                is_file = top.status and stat.S_ISREG(top.status.st_mode)
                return {top.path: HIDDEN} if is_file and self._of_a_file(top, is_writable=False) else {}
            if self._is_containers_data(top.path) and not os.access(top.path, os.R_OK | os.X_OK):
                return {}
            try:
                found = dict(self._walk(top, bind.is_writable, is_mounted_over))
                found = {path: how for path, how in found.items() if not os.path.islink(path)}
            except OSError as error:
                raise Malformed(f"{bind.path} can't be searched for keys ({error.strerror})") from error
        for path in list(found) if bind.is_writable else ():
            above = [each for each in ancestors(path)[1:] if len(each) > len(bind.path)]
            found = {each: PINNED for each in above if READ_ONLY not in map(found.get, ancestors(each))} | found
        return found

    def newly_guarded(self, bind: Bind, since: int) -> Iterator[str]:
        """The protected files and links that have no cover, and have changed since that time."""
        if not bind.is_writable or self._view.policy.paths.labels(bind.path).zone is not Zone.WORKSPACE:
            return
        with entry_at(bind.path, follow=False) as top, contextlib.suppress(OSError):
            had = {path for path, how in bind.covers if how != PINNED}
            for path, _ in list(self._walk(top, True, had.__contains__)) if top.is_folder else ():
                inner = [os.path.join(folder, name) for folder, *names in os.walk(path) for name in chain(*names)]
                for each in [path] if os.path.islink(path) else [path, *inner]:
                    with entry_at(each, follow=False) as entry:
                        is_new = entry.status and entry.status.st_ctime_ns >= since and not entry.is_folder
                        if is_new and (file_acts.labels_of(self._actor, entry).guard or self._is_guarded_link(entry)):
                            yield each

    def _is_guarded_link(self, entry: Entry) -> bool:
        is_link = stat.S_ISLNK(entry.existing().st_mode)
        return is_link and _may_gain_guarded_files(self._view.policy.paths.labeler.match(entry.path))

    def _walk(self, top: Entry, is_writable: bool, is_mounted_over: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        match, entries, covers = self._view.policy.paths.labeler.match, 0, 0
        is_outside, read_only = match(top.path).summary.zone in _OUTSIDE, set[str]()
        for descriptor, trail, folders, others in trees.walk(top.name or ".", top.folder):
            here = os.path.join(top.path, *trail[1:])
            state, may_write = match(here), is_writable and read_only.isdisjoint(ancestors(here))
            entries += len(folders) + len(others)
            for name, is_folder in [*((name, False) for name in others), *((name, True) for name in folders)]:
                inner = state.step(name)
                if not is_folder and inner.summary.is_plain and inner.summary.in_build_folder:
                    continue
                path, how, is_entered = os.path.join(here, name), "", False
                if is_mounted_over(path):
                    pass
                elif inner.summary.zone in _OUTSIDE and not is_outside:
                    how = HIDDEN
                elif is_folder:
                    how, is_entered = self._of_a_subfolder(path, inner, may_write)
                elif status := _status(descriptor, name):
                    how = self._of_a_file(Entry(descriptor, name, path, status), may_write)
                if is_folder and not is_entered:
                    folders.remove(name)
                if how:
                    covers += 1
                    read_only.add(path)
                    yield path, how
            if entries > MAX_ENTRIES or covers > MAX_COVERS:
                limits = f"{MAX_ENTRIES:,} files, or {MAX_COVERS} keys and protected files"
                raise Malformed(f"{top.path} holds more than {limits}; mount a smaller folder")

    def _of_a_subfolder(self, path: str, state: State[Label, PathLabels], is_writable: bool) -> tuple[str, bool]:
        """Its cover, and whether there may be more to cover in it."""
        labels = state.summary
        is_key = labels.own == "secret" or labels.is_private or (labels.key and not labels.key.floats)
        if is_key or _is_ruled(labels, "read", "list") or self.is_the_machines(path) or not self._can_search(path):
            return HIDDEN, False
        if labels.packaged or path.endswith("/.git/objects"):
            return "", False
        if labels.maybe_protected:
            with entry_at(path, follow=False) as entry:
                labels = file_acts.labels_of(self._actor, entry)
        is_guarded = _is_guarded(labels) or _may_gain_guarded_files(state)
        return READ_ONLY if is_writable and is_guarded else "", os.access(path, os.R_OK | os.X_OK)

    def _of_a_file(self, entry: Entry, is_writable: bool) -> str:
        mode = entry.existing().st_mode
        if stat.S_ISLNK(mode):
            return READ_ONLY if is_writable and self._is_guarded_link(entry) else ""  # It hides nothing.
        if not stat.S_ISREG(mode):
            is_ours = self._actor.has_made(entry) or self._is_containers_data(os.path.dirname(entry.path))
            return "" if is_ours else HIDDEN
        try:
            labels = file_acts.labels_of(self._actor, entry)
            is_readable_work = mode & stat.S_IRUSR and labels.zone is Zone.WORKSPACE
            if is_readable_work and file_acts.is_ordinary(self._actor, entry, labels):
                return ""
            read = file_acts.request(self._actor, "read", entry, labels)
            read = self._classifier.own_keys.reconsidered(read, Asker())
        except PermissionError:
            return HIDDEN
        may_hold_more = labels.zone is not Zone.WORKSPACE or entry.existing().st_uid == os.geteuid()
        is_locked = may_hold_more and not os.access(entry.name, os.R_OK, dir_fd=entry.folder)
        if read.kind in (Kind.KEY, Kind.OWN) or labels.is_private or _is_ruled(labels, "read") or is_locked:
            return HIDDEN
        return READ_ONLY if is_writable and _is_guarded(labels) else ""

    def _can_search(self, folder: str) -> bool:
        return os.access(folder, os.R_OK | os.X_OK) or self._is_containers_data(folder)


def _status(folder: int, name: str) -> os.stat_result | None:
    try:
        return os.lstat(name, dir_fd=folder)
    except FileNotFoundError:
        return None


def _is_guarded(labels: PathLabels) -> bool:
    return bool(labels.guard or labels.own) or _is_ruled(labels, "edit")


def _is_ruled(labels: PathLabels, *maps: str) -> bool:
    """A verdict for a whole map has been met by the mount itself."""
    return any(
        name in (*maps, "external_directory") and rule.pattern and rule.verdict != "allow" and binds(rule, labels.zone)
        for (_, name), rule in labels.rules.items()
        if rule.pattern not in ("*", "**", "**/*")
    )


def _may_gain_guarded_files(state: State[Label, PathLabels]) -> bool:
    """As .git, .vscode and ~/.config may. In the workspace, what is guarded by its whole path exists already."""
    labels = state.summary
    if labels.in_build_folder or labels.zone in (Zone.TEMP, Zone.CACHE):
        return False
    guards = [mark.value for mark in state.leads_to() if mark.label in ("protected", "own") and mark.value]
    if labels.zone is Zone.SHARED_TEMP:
        guards = [each for each in guards if not getattr(each, "floats", False)]
    return bool(labels.guard) or any(labels.zone is not Zone.WORKSPACE or getattr(each, "floats", 0) for each in guards)
