"""What the shipped patterns, the layout and the user's rules say of each path."""

import posixpath
from enum import StrEnum
from typing import Any, NamedTuple

from ..base.folders import ancestors, is_within
from ..syntax.globs import Globs, literal
from .machine import MachinePaths
from .model import Rule, Ruleset

BY_CONTENTS = ("sniff", "git", "lines", "dotfile", "values")  # styles that are keys only with a secret in them
FILE_MAPS = ("read", "list", "edit", "external_directory", "socket", "destructive")


class Zone(StrEnum):
    OUTSIDE = "outside"
    SYSTEM = "system"  # and toolchains
    SHARED_TEMP = "shared temp"
    CACHE = "cache"
    STATE = "engine state"
    TEMP = "temp"
    DEVICE = "device"
    PROCESSES = "processes"
    WORKSPACE = "workspace"


_ZONES = list(Zone)
SCRATCH = frozenset({Zone.CACHE, Zone.STATE, Zone.TEMP, Zone.DEVICE})


class PathPatterns(NamedTuple):
    """The parsed files of these names in profiles/."""

    places: dict[str, list[str]]
    keys: dict[str, Any]
    protected: dict[str, list[dict[str, Any]]]


class Label(NamedTuple):
    label: str
    value: Any = True
    rank: float = 0  # Of two marks with one label, the higher rank wins.


class GuardedPattern(NamedTuple):
    """An entry of keys.yaml or protected.yaml."""

    what: str
    pattern: str
    floats: bool = False  # It is matched by name, wherever it lies.
    style: str = ""  # how its contents are understood
    programs: tuple[str, ...] = ()  # who gets a quiet substitute, or whose file it is


class PathLabels(NamedTuple):
    zone: Zone = Zone.OUTSIDE
    key: GuardedPattern | None = None
    protected: GuardedPattern | None = None
    maybe_protected: GuardedPattern | None = None  # if what lies around it says so
    owner: GuardedPattern | None = None  # The other labels are for everyone else.
    is_private: bool = False  # Only its owner reads it unasked.
    readable_if_new: bool = False  # It is private, unless the session made it.
    history: GuardedPattern | None = None
    socket: GuardedPattern | None = None
    own: str = ""  # "file" or "secret"
    not_key: bool = False
    has_placeholders: bool = False  # by the user's settings
    is_judged_by_contents: bool = False  # What is in it could make it a key.
    quiet: bool = False
    listable: bool = False
    creatable: bool = False  # a folder on the way to a cache or to the engine's state
    is_in_temp_folder: bool = False  # directly in /tmp or the like, where anyone may make a new file
    needless: bool = False  # Writing it is refused without a word.
    is_build_folder: bool = False  # by its name
    in_build_folder: bool = False  # It is one, or lies in one. Whether it is rebuildable takes a look at it.
    in_tools_folder: bool = False  # likewise, by a name that only a tool gives
    cache_depth: int = 0  # how many names at the start of the path make up the cache that it lies in
    rebuildable: bool = False  # known only of a key or a protected file, by `as_rebuildable`
    packaged: bool = False
    is_resolver_file: bool = False
    is_trust_bundle: bool = False
    may_repeat_a_secret: bool = False  # It is no key, but a tool copies parts of one into it.
    rules: dict[tuple[int, str], Rule] = {}  # noqa: RUF012  # the last match by layer and map; layer 0 can loosen
    reads_freely: bool = False  # A regular file or folder here can be read with no further look.
    reads_freely_if_clean: bool = False  # Likewise, once it is known to hold no secret.
    is_plain: bool = False  # Any change here is an ordinary edit, or the session's own business.

    @property
    def guard(self) -> GuardedPattern | None:
        """Why a change here could run code outside."""
        return self.protected or (self.owner if self.zone in SCRATCH else None)

    def for_its_owner(self) -> "PathLabels":
        theirs = self._replace(owner=None, is_private=False)
        if self.zone in SCRATCH:
            return _with_shortcuts(theirs._replace(key=None if self.key and self.key.floats else self.key))
        if self.owner and self.owner.style == "reading":
            return theirs._replace(quiet=True)
        return theirs._replace(zone=Zone.TEMP, key=None, protected=None)

    def as_rebuildable(self) -> "PathLabels":
        is_spared = self.protected and self.protected.floats and not self.protected.style.startswith("git")
        return self._replace(rebuildable=True, protected=None if is_spared else self.protected)


def expand(pattern: str, layout: MachinePaths) -> str | None:
    """A user's pattern as an absolute one. None if it starts at a workspace and there is none."""
    for prefix in ("~", "$HOME", "${HOME}"):
        if pattern == prefix or pattern.startswith(prefix + "/"):
            return posixpath.normpath(literal(layout.home) + "/" + pattern[len(prefix) :])
    whole = pattern + "**" if pattern.endswith("/") else pattern
    if pattern.startswith("/"):
        return posixpath.normpath(whole)
    return layout.workspace and posixpath.normpath(f"{literal(layout.workspace)}/{whole}")


def in_each_work_folder(pattern: str, layout: MachinePaths) -> set[str]:
    """`expand`, for a pattern that holds in the added folders too."""
    tops = () if pattern.startswith("../") else layout.added_folders
    return set(
        filter(None, (expand(pattern, each) for each in (layout, *(layout._replace(workspace=top) for top in tops))))
    )


def _anywhere(pattern: str, layout: MachinePaths) -> list[str]:
    """A bare name matches in any folder."""
    is_bare = "/" not in pattern or pattern.startswith("**/")
    return [f"/**/{pattern}"] if is_bare else [*in_each_work_folder(pattern, layout)]


def is_anchored(rule: Rule) -> bool:
    return rule.pattern is not None and rule.pattern.startswith(("/", "~", "$", "../"))


def _summarise(found_labels: list[Label]) -> PathLabels:
    found = {label.label: label.value for label in sorted(found_labels, key=lambda label: label.rank)}
    rules = {value[0]: value[1] for label, value in found.items() if label.startswith("rule ")}
    labels = PathLabels(**{label: value for label, value in found.items() if label in PathLabels._fields}, rules=rules)
    key, zone = labels.key, labels.zone
    is_public = labels.packaged or zone is Zone.CACHE
    labels = labels._replace(
        is_private=labels.is_private and zone is Zone.STATE, cache_depth=labels.cache_depth * (zone is Zone.CACHE)
    )
    if labels.may_repeat_a_secret and (is_public or zone is Zone.SYSTEM):
        labels = labels._replace(may_repeat_a_secret=False)
    is_scratch = zone in SCRATCH and not labels.is_private
    if key and (labels.not_key or (key.floats and (is_scratch or (is_public and key.style != "env")))):
        key = None
    protected = labels.protected
    if protected and protected.floats and zone in (Zone.TEMP, Zone.CACHE, Zone.SHARED_TEMP):
        protected = None
    is_anyones = zone in (Zone.WORKSPACE, Zone.OUTSIDE, Zone.SHARED_TEMP) and not (is_public or labels.in_tools_folder)
    is_known = key or labels.not_key or labels.quiet or labels.own or labels.history or "holds_no_key" in found
    labels = labels._replace(key=key, protected=protected, is_judged_by_contents=is_anyones and not is_known)
    if zone is Zone.WORKSPACE:
        return _with_shortcuts(labels._replace(owner=None))
    return _with_shortcuts(labels._replace(maybe_protected=None))


def _with_shortcuts(labels: PathLabels) -> PathLabels:
    zone, rules = labels.zone, labels.rules
    is_readable = zone in (Zone.WORKSPACE, Zone.SYSTEM, Zone.CACHE, Zone.STATE, Zone.TEMP) or labels.quiet
    is_special = (
        labels.is_private
        or labels.history
        or labels.own == "secret"
        or labels.is_resolver_file
        or labels.is_trust_bundle
    )
    is_ruled = any(
        rule.verdict != "allow" and binds(rule, zone) for (_, name), rule in rules.items() if name in ("read", "list")
    )
    is_unguarded = not (is_special or labels.key or labels.guard or labels.maybe_protected or labels.own) and all(
        rule.verdict == "allow" for rule in rules.values()
    )
    is_open = is_readable and not is_special and not is_ruled
    return labels._replace(
        reads_freely=is_open and not (labels.key or labels.may_repeat_a_secret),
        reads_freely_if_clean=is_open and labels.key is not None and labels.key.style in BY_CONTENTS,
        is_plain=is_unguarded and zone in (Zone.WORKSPACE, Zone.TEMP, Zone.CACHE, Zone.STATE),
    )


def binds(rule: Rule, zone: Zone) -> bool:
    """A verdict for a whole action leaves alone what every program needs in order to start."""
    if rule.pattern not in (None, "/**"):
        return True
    return zone not in SCRATCH and (rule.action == "edit" or zone not in (Zone.SYSTEM, Zone.PROCESSES))


class PathLabeler(Globs[Label, PathLabels]):
    def __init__(self, layout: MachinePaths, ruleset: Ruleset, patterns: PathPatterns) -> None:
        super().__init__(_summarise)
        self.layout = layout
        self._home = literal(layout.home)
        self._links = [(literal(name), literal(real)) for name, real in layout.links]
        if layout.config_home:
            self._links.append((f"{self._home}/.config", literal(layout.config_home)))
        self._link_names = tuple(name for name, _ in self._links)
        self._add_zones(patterns.places, patterns.protected["tools_files"])
        self._add_guards(ruleset, patterns)
        self._add_engine_state()
        for layer, rules in enumerate((ruleset.rules, *ruleset.tightening)):
            for rank, rule in enumerate(rules):
                for pattern in self._patterns_of(rule) if rule.action in FILE_MAPS else ():
                    self._label(pattern, Label(f"rule {layer} {rule.action}", ((layer, rule.action), rule), rank))

    def _patterns_of(self, rule: Rule) -> set[str]:
        means_all = rule.action in ("external_directory", "socket", "destructive") and rule.pattern in (
            "*",
            "**",
            "**/*",
        )
        return {"/**"} if rule.pattern is None or means_all else in_each_work_folder(rule.pattern, self.layout)

    def _label(self, pattern: str, label: Label, any_case: bool = False) -> None:
        """Add a shipped or expanded pattern, and again wherever a known symlink leads."""
        for each in self._spellings(pattern):
            self.add(each, label, any_case)

    def _spellings(self, pattern: str) -> list[str]:
        pattern = self._home + pattern[1:] if pattern[0] == "~" else pattern if pattern[0] == "/" else f"/**/{pattern}"
        if not pattern.startswith(self._link_names):
            return [pattern]
        linked = (link for link in self._links if pattern.startswith(link[0]) and is_within(pattern, link[0]))
        return [pattern, *(real + pattern[len(name) :] for name, real in linked)]

    def _zone(self, pattern: str, zone: Zone) -> None:
        # The deepest folder wins: a home in /tmp is a home, and a workspace in /opt is a workspace.
        pattern = self._home + pattern[1:] if pattern[0] == "~" else pattern
        self.add(f"{pattern}/**", Label("zone", zone, pattern.rstrip("/").count("/") * 10 + _ZONES.index(zone)))

    def _add_zones(self, places: dict[str, list[str]], tools_files: list[dict[str, Any]]) -> None:
        layout = self.layout
        shared = [path for entry in tools_files if entry["style"] == "cache" for path in entry["paths"]]
        shared += layout.environment_patterns
        shared = [each.removesuffix("/**") for path in shared for each in self._spellings(path)]
        workspace = [*layout.work_folders, *layout.git_folders]
        by_zone = {
            Zone.OUTSIDE: [self._home],
            Zone.SYSTEM: [*places["system"], *places["toolchains"], *map(literal, layout.toolchains)],
            Zone.SHARED_TEMP: [*map(literal, layout.shared_temp)],
            Zone.CACHE: [*shared, *map(literal, layout.caches)],
            Zone.STATE: [*layout.state_patterns],
            Zone.TEMP: [literal(layout.temp)] if layout.temp else [],
            Zone.DEVICE: places["devices"],
            Zone.PROCESSES: ["/proc/[0-9]*", "/proc/self", "/proc/thread-self"],
            Zone.WORKSPACE: [*map(literal, workspace)],
        }
        for zone, patterns in by_zone.items():
            for pattern in patterns:
                self._zone(pattern, zone)
        own_caches = [f"{literal(folder)}/*" for folder in layout.caches[:1]]  # Each tool has its folder in there.
        for pattern in (*by_zone[Zone.CACHE], *own_caches):
            depth = (pattern := self._spellings(pattern)[0]).count("/")
            self.add(f"{pattern}/**", Label("cache_depth", depth, depth))
        for pattern in (*by_zone[Zone.CACHE], *by_zone[Zone.STATE], *layout.open_state.scratch):
            for folder in ancestors(self._home + pattern[1:] if pattern[0] == "~" else pattern)[1:]:
                self.add(folder, Label("creatable"))
                self.add(folder, Label("listable"))  # `mkdir -p` opens each folder on its way.
        for folder in map(
            literal, (each for top in layout.work_folders or [layout.launch_folder] for each in ancestors(top))
        ):
            self.add(folder, Label("listable"))
            for name in places["quiet_in_parent_folders"]:
                self.add(f"{folder}/{name}", Label("quiet"))
        for pattern in places["listable"]:
            self._label(pattern, Label("listable"))
        for pattern in (*places["shared_by_processes"], *map(literal, layout.shared_temp)):
            self._label(pattern, Label("listable"))
            self._label(f"{pattern}/*", Label("is_in_temp_folder"))
        for label in ("quiet", "needless", "packaged"):
            for pattern in places[label]:
                self._label(pattern, Label(label))
        for folder in layout.toolchains:
            self.add(f"{literal(folder)}/**", Label("packaged", not any(is_within(root, folder) for root in workspace)))
        for folder in layout.work_folders:
            self._add_build_folders(literal(folder), places)
        self._label("/etc/resolv.conf", Label("is_resolver_file"))
        for pattern in (*places["trust_bundles"], *map(literal, layout.trust_bundles)):
            self._label(pattern, Label("is_trust_bundle"))

    def _add_build_folders(self, workspace: str, places: dict[str, list[str]]) -> None:
        for pattern in (*places["build_folders"], *places["tools_folders"]):
            self.add(f"{workspace}/{pattern}", Label("is_build_folder"))
            self.add(f"{workspace}/{pattern}/**", Label("in_build_folder"))
        for pattern in places["tools_folders"]:
            self.add(f"{workspace}/{pattern}/**", Label("in_tools_folder"))
        # A branch may be named venv, but a repository in node_modules goes with it.
        for label in ("in_build_folder", "in_tools_folder"):
            self.add(f"{workspace}/.git/**", Label(label, False, 1))

    def _add_engine_state(self) -> None:
        opened = self.layout.open_state
        for pattern in self.layout.state_patterns:
            self._label(
                f"{pattern}/**", Label("owner", GuardedPattern("the engine's own state", pattern, style="state"))
            )
            self._label(f"{pattern}/**", Label("is_private"))
        for pattern in (*opened.readable, *opened.scratch):
            self._label(f"{pattern}/**", Label("is_private", False, 1))
        for pattern in opened.readable_if_new:
            self._label(f"{pattern}/**", Label("readable_if_new"))
        for pattern in opened.scratch:
            self._label(f"{pattern}/**", Label("owner", None, 1))

    def _add_guards(self, ruleset: Ruleset, patterns: PathPatterns) -> None:
        layout, keys, protected = self.layout, patterns.keys, patterns.protected
        groups = (
            ("key", keys["keys"]),
            ("history", keys["history"]),
            ("protected", protected["files"]),
            ("maybe_protected", protected["in_git_folders"]),
            ("owner", protected["tools_files"]),
            ("socket", protected["sockets"]),
        )
        for label, entries in groups:
            for rank, entry in enumerate(entries):
                programs = tuple(entry.get("programs", ()))
                for pattern in entry["paths"]:
                    guard = GuardedPattern(
                        entry["what"], pattern, pattern[0] not in "~/", entry.get("style", ""), programs
                    )
                    # Some file systems ignore case, and on them .ENV is .env.
                    self._label(pattern, Label(label, guard, rank), any_case=guard.floats)
                for pattern in entry.get("except", ()):
                    self._label(pattern, Label(label, None, rank + 0.5), any_case=pattern[0] not in "~/")
        last = len(keys["keys"]) + len(protected["files"])
        for pattern in layout.credential_patterns:
            self._label(
                pattern, Label("key", GuardedPattern("the engine's own credentials", pattern, style="engine"), last)
            )
        for pattern in keys["by_contents"]["never"]:
            self._label(pattern, Label("holds_no_key"))
        for pattern in keys["repeaters"]:
            self._label(pattern, Label("may_repeat_a_secret"))
        for path in layout.git_includes:
            included = GuardedPattern("git's settings, with a secret in them", path, style="git")
            self.add(literal(path), Label("key", included, -1))
        for path in layout.git_reads:
            self.add(f"{literal(path)}/**", Label("quiet"))
        for pattern in ruleset.keys:
            for whole in _anywhere(pattern, layout):
                self._label(whole, Label("key", GuardedPattern("a key by your settings", pattern), last))
        for pattern in ruleset.placeholders:
            for whole in _anywhere(pattern, layout):
                self._label(whole, Label("has_placeholders"))
        for path in ruleset.not_keys:
            if exact := expand(literal(path), layout):
                self._label(exact, Label("not_key"))
        for name, real in layout.links:
            is_lookalike = name.endswith((".example", ".sample", ".template"))
            if posixpath.basename(name + ".").startswith(".env.") and not is_lookalike:
                self.add(literal(real), Label("key", GuardedPattern("an environment file", name, style="env"), last))
        for folder in layout.path_folders:
            self.add(
                f"{literal(folder)}/*", Label("protected", GuardedPattern("in a folder on your PATH", folder), last)
            )
        for folder in (folder for folder in layout.search_path if folder not in layout.path_folders):
            shadowing = GuardedPattern("a new program on your PATH", folder, style="program")
            self.add(f"{literal(folder)}/*", Label("maybe_protected", shadowing, last))
        for folder in layout.hook_folders:
            self.add(f"/**/{literal(folder)}/*", Label("protected", GuardedPattern("a git hook", folder, True), -2))
            self.add(f"/**/{literal(folder)}/*.*", Label("protected", None, -1))  # No hook's name has a dot.
        for path in layout.runs_outside:
            self.add(f"{literal(path)}/**", Label("protected", GuardedPattern("run outside the sandbox", path), last))
        for path in layout.agent_sockets:
            self.add(
                literal(path), Label("socket", GuardedPattern("an agent that holds your keys", path, style="key"), last)
            )
        for path in layout.control_sockets:
            self.add(literal(path), Label("socket", GuardedPattern("a service that runs commands", path), last))
        for rank, (secrecy, paths) in enumerate((("file", layout.own_files), ("secret", layout.own_secrets))):
            for path in paths:
                self.add(f"{literal(path)}/**", Label("own", secrecy, rank))
