"""Which row of the matrix a file action belongs to."""

import posixpath
from typing import NamedTuple

from ..base.folders import is_within
from .machine import MachinePaths
from .model import DISPLAY, DISPOSABLE, REDACTABLE, WITH_PLACEHOLDERS, Autonomy, Kind, Mode, Request, Rule, Ruleset
from .path_labels import (
    BY_CONTENTS,
    SCRATCH,
    GuardedPattern,
    PathLabeler,
    PathLabels,
    PathPatterns,
    Zone,
    binds,
    is_anchored,
)

# Styles of keys.yaml. "found" is that of a file which is a key by its contents alone.
_SETTINGS = ("git", "lines", "dotfile", "logins", "forge", "registry", "netrc", "pgpass")
WITH_VALUES = ("env", "values", "found", "ssh", *_SETTINGS)
MAX_COPY_BYTES = 1 << 20
_OUTSIDE = "it is outside the workspace"
_DISPOSABLE = frozenset({DISPOSABLE})
_NO_TRAITS: frozenset[str] = frozenset()


class FileFacts(NamedTuple):
    """What the caller saw on disk."""

    exists: bool = True
    is_folder: bool = False
    made: bool = False  # The session created it or, if it does not exist yet, the folder that it will be in.
    holds_secret: bool = False  # looked at only where the name leaves it open
    is_disk: bool = False
    is_link: bool = False  # A symlink is being put here.
    key_alias: GuardedPattern | None = None  # Another name for this file is a key's.


def _is_for_every_program(key: GuardedPattern) -> bool:
    """Another repository's settings are not among those."""
    return key.style in _SETTINGS and not (key.style == "git" and key.floats)


class PathPolicy:
    def __init__(self, layout: MachinePaths, ruleset: Ruleset, autonomy: Autonomy, patterns: PathPatterns) -> None:
        self.layout = layout
        self.labeler = PathLabeler(layout, ruleset, patterns)
        self._is_dry_run = autonomy.mode is Mode.DRY_RUN

    def labels(self, path: str) -> PathLabels:
        return self.labeler.match(path).summary

    def key_of(self, action: str, labels: PathLabels, facts: FileFacts) -> GuardedPattern | None:
        key = labels.key
        # Changing a tool's settings in the home can redirect it to another server, whatever they hold today.
        by_contents = key and key.style in BY_CONTENTS and (action == "read" or key.floats or key.style != "lines")
        if key and not facts.is_folder and (facts.holds_secret or not by_contents):
            return key
        return None if labels.not_key else facts.key_alias

    def request(self, action: str, path: str, facts: FileFacts, labels: PathLabels | None = None) -> Request:
        """`action` is read, run, write or delete."""
        labels = labels or self.labels(path)
        changes = action in ("write", "delete")
        plain, reason = self._plain_row(action, path, labels, facts)
        kind, basis, traits = plain, "", _NO_TRAITS
        if labels.zone in SCRATCH or (facts.made and facts.exists):
            traits = _DISPOSABLE
        if labels.own == "secret" or (labels.own and changes):
            return Request(Kind.OWN, action, path, "it belongs to Stopline itself")
        if changes and facts.is_link and (led_to := self._behind_link(path, labels)):
            kind, reason = led_to, "a link here could stand in for files that run outside the sandbox"
        guard = labels.guard if changes and kind.gravity < Kind.PROTECTED.gravity else None
        if guard and self._is_guarded(guard, action, labels, facts):
            kind, reason = Kind.PROTECTED, f"it is {guard.what}, and could run code outside the sandbox"
            basis = f"protected.yaml: {guard.pattern}"
        key = self.key_of(action, labels, facts)
        if key and kind is not Kind.OWN and not self._spares_key(key, action, labels, facts):
            kind, reason, basis = Kind.KEY, f"it is {key.what}", f"keys.yaml: {key.pattern}"
            traits = frozenset({REDACTABLE}) if key.style in ("env", "values") and action == "read" else _NO_TRAITS
        place = path if kind in (Kind.KEY, Kind.PROTECTED) or facts.is_folder else self._folder_of(path)
        if kind is Kind.EDIT:
            place = next((top for top in self.layout.work_folders if is_within(path, top)), place)
        is_on_the_way = kind is Kind.FREE and labels.creatable and facts.is_folder  # to a cache, or the engine's state
        rule, tightening = (
            self._rules(action, plain, labels, facts) if labels.rules and not is_on_the_way else (None, ())
        )
        return Request(kind, action, path, reason, place, rule, tightening, basis, traits=traits)

    def with_placeholders(self, read: Request, key: GuardedPattern, labels: PathLabels, facts: FileFacts) -> Request:
        """What reading a key comes to for a program that can be given a copy."""
        if labels.has_placeholders or key.style in _SETTINGS:
            is_quiet = labels.quiet or _is_for_every_program(key)
            plain = self.request(
                "read", read.target, facts._replace(key_alias=None), labels._replace(key=None, quiet=is_quiet)
            )
            return plain._replace(traits=plain.traits | {WITH_PLACEHOLDERS})
        folder, workspace = posixpath.dirname(read.target), self.layout.workspace
        is_inside = workspace and is_within(folder, workspace)  # It is then the same in each worktree.
        return read._replace(siblings=f".{folder.removeprefix(workspace or '')}" if is_inside else folder)

    def _plain_row(self, action: str, path: str, labels: PathLabels, facts: FileFacts) -> tuple[Kind, str]:
        zone = labels.zone
        if action in ("read", "run"):
            is_settings = labels.key is not None and _is_for_every_program(labels.key)
            is_quiet = action == "read" and (labels.quiet or is_settings or (labels.listable and facts.is_folder))
            is_open = is_quiet or (labels.readable_if_new and (facts.made or facts.is_folder))
            if labels.is_private and not is_open:
                return Kind.EXTERNAL, "it is part of the engine's own state"
            if is_quiet or facts.made or zone not in (Zone.OUTSIDE, Zone.SHARED_TEMP):
                return Kind.FREE, "ordinary work needs it"
            return Kind.EXTERNAL, _OUTSIDE
        if zone is Zone.WORKSPACE:
            return Kind.EDIT, "it changes the workspace"
        is_new_temp = not facts.exists and labels.is_in_temp_folder
        is_new_parent = not facts.exists and facts.is_folder and labels.creatable
        if zone is Zone.DEVICE and action == "delete":
            return Kind.STOP_LINE, "it removes a device"
        if zone in SCRATCH or facts.made or is_new_temp or is_new_parent:
            held_back = self._is_dry_run and zone not in (Zone.TEMP, Zone.STATE, Zone.DEVICE)
            return Kind.EDIT if held_back else Kind.FREE, "it is the session's own"
        if facts.is_disk:
            return Kind.STOP_LINE, "it writes to a raw disk"
        if action == "delete" and zone is not Zone.SHARED_TEMP:
            return Kind.STOP_LINE, "it deletes outside the workspace"
        return Kind.EXTERNAL, _OUTSIDE

    @staticmethod
    def _is_guarded(guard: GuardedPattern, action: str, labels: PathLabels, facts: FileFacts) -> bool:
        if guard is labels.owner:
            return not (facts.is_folder and action == "write" and labels.creatable)
        if facts.is_folder:
            # A folder runs nothing, and each file in it is judged for itself. But one is made in order to be filled.
            return not facts.exists and not guard.floats and guard.pattern.endswith("/**")
        if action == "delete":
            # Taking a hook away switches off a check, but a repository that is being removed is another row's matter.
            return not facts.made and guard.style not in ("git-config", "git-pointer", "git-folder") and guard.floats
        return True

    @staticmethod
    def _spares_key(key: GuardedPattern, action: str, labels: PathLabels, facts: FileFacts) -> bool:
        if not facts.exists:
            return key.floats  # A new .env holds nobody's secret yet.
        if labels.socket and facts.made:
            return action == "delete"  # An agent that the session started tidies up.
        return action == "delete" and key.floats and labels.packaged and labels.rebuildable

    def _behind_link(self, path: str, labels: PathLabels) -> Kind | None:
        marks = self.labeler.match(path).leads_to()
        if any(mark.label == "own" for mark in marks):
            return Kind.OWN
        if labels.zone in (Zone.TEMP, Zone.CACHE, Zone.SHARED_TEMP):
            is_an_engines = (mark.label == "owner" and mark.value and mark.value.style == "engine" for mark in marks)
            return Kind.PROTECTED if labels.zone is Zone.CACHE and any(is_an_engines) else None
        guards = [mark for mark in marks if mark.label in ("protected", "maybe_protected") and mark.value]
        return Kind.PROTECTED if any(mark.label == "protected" or not mark.value.floats for mark in guards) else None

    def _folder_of(self, path: str) -> str:
        """What `task` covers. A file that lies loose in the home must not open up the whole of it."""
        folder = posixpath.dirname(path)
        return path if is_within(self.layout.home, folder) or folder in (*self.layout.shared_temp, "/dev") else folder

    @staticmethod
    def _rules(action: str, plain: Kind, labels: PathLabels, facts: FileFacts) -> tuple[Rule | None, tuple[Rule, ...]]:
        names = ["edit"] if action in ("write", "delete") else ["read", "list"] if facts.is_folder else ["read"]
        is_outside = plain in (Kind.EXTERNAL, Kind.STOP_LINE)
        if is_outside:
            names.append("external_directory")
        zone = Zone.TEMP if labels.zone is Zone.SHARED_TEMP and plain is Kind.FREE else labels.zone
        matched = [
            (layer, rule)
            for (layer, name), rule in labels.rules.items()
            if name in names and (name == "external_directory" or binds(rule, zone))
        ]
        # Outside, `read: allow` alone opens nothing: a rule must say where.
        loosening = [
            rule
            for layer, rule in matched
            if layer == 0 and (not is_outside or rule.action == "external_directory" or is_anchored(rule))
        ]
        governing = min(loosening, key=lambda rule: (rule.pattern is None, "*" in (rule.pattern or "")), default=None)
        return governing, tuple(rule for _, rule in matched if rule.verdict != "allow")

    def socket_request(self, name: str, made: bool) -> Request:
        """`name` is a real path, or an abstract name after an @."""
        labels = self.labels(name if name[0] == "/" else posixpath.normpath("/@/" + name[1:].replace("..", "")))
        guard = labels.socket
        if labels.own == "secret":
            return Request(Kind.OWN, "socket", name, "it is one of Stopline's control channels")
        if made or labels.zone is Zone.TEMP or (guard and guard.style == "harmless"):
            return Request(Kind.FREE, "socket", name, "it is the session's own")
        rule = labels.rules.get((0, "socket"))
        tightening = tuple(rule for (layer, action), rule in labels.rules.items() if layer and action == "socket")
        request = Request(Kind.SOCKET, "socket", name, "the session did not open this socket", name, rule, tightening)
        if guard is None:
            return request
        request = request._replace(basis=f"protected.yaml: {guard.pattern}")
        if guard.style == "key":
            return request._replace(kind=Kind.KEY, reason=f"it is {guard.what}, and would sign or decrypt with them")
        reason = f"it is {guard.what}: using it hands over control outside the sandbox"
        return request._replace(
            kind=Kind.PROTECTED, reason=reason, traits=frozenset({DISPLAY} if guard.style == "display" else ())
        )
