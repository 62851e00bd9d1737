"""From an act on a file to its request: the one way for the broker, `check`, hooks and the gates."""

import os
import stat

from ..kernel.entry import Entry, entry_at
from ..policy.model import NEEDLESS, REDACTABLE, Kind, Request
from ..policy.path_labels import BY_CONTENTS, SCRATCH, GuardedPattern, PathLabels, Zone
from ..policy.paths import MAX_COPY_BYTES, WITH_VALUES, FileFacts
from ..state.live_policy import LivePolicy
from ..syntax import globs
from . import git_repositories, proc_and_tty, ways_out
from .actor import Actor
from .hard_links import is_rebuildable

# Stands for any request whose verdict is known to be `allow` without looking at its particulars.
ORDINARY = Request(Kind.FREE, "use", "", "it is ordinary work")


def labels_of(actor: Actor, entry: Entry) -> PathLabels:
    labels = actor.view.policy.paths.labeler.match(entry.path if entry.path[0] == "/" else "/dev/null").summary
    if labels.is_judged_by_contents and entry.status and (key := _key_by_contents(actor, entry, labels)):
        labels = labels._replace(key=key, reads_freely=False, is_plain=False)
    if labels.is_plain:
        return labels
    labels = ways_out.settled(actor, entry.path, actor.view.builds.with_exemptions(entry.path, labels))
    if labels.protected or labels.key:
        actor.wait_for_draft(entry.path)
    return labels


def _key_by_contents(actor: Actor, entry: Entry, labels: PathLabels) -> GuardedPattern | None:
    key = actor.contents.key_of(entry.folder, entry.name, entry.path, entry.existing(), labels)
    # The engine needs the logins in its own settings, such as those of its MCP servers.
    return None if key and labels.protected and actor.asker().is_known_engine else key


def may_be_alias(view: LivePolicy, path: str, labels: PathLabels) -> bool:
    """Package managers and git link by the thousand, and no key gets into those folders without a card."""
    if labels.packaged or "/.git/objects/" in path or labels.zone in SCRATCH or labels.zone is Zone.SYSTEM:
        return False
    return not is_rebuildable(view, path, labels)


def alias_of(actor: Actor, entry: Entry, labels: PathLabels) -> GuardedPattern | None:
    paths, status = actor.view.policy.paths, entry.status
    if status is None or entry.is_folder or labels.key:
        return None
    for link in entry.links:
        key = paths.labels(link).key
        if key and key.style not in BY_CONTENTS:
            return key
    if status.st_nlink > 1 and may_be_alias(actor.view, entry.path, labels):
        return actor.aliases.key_of(status, actor.view)
    return None


def facts_of(actor: Actor, entry: Entry, labels: PathLabels) -> FileFacts:
    status, key = entry.status, labels.key
    # In the workspace it only matters when a refused delete is in force.
    made = (
        labels.zone is not Zone.WORKSPACE or labels.protected is not None or actor.view.grants.refuses_changes
    ) and actor.has_made(entry)
    if status is None:
        return FileFacts(False, False, made)
    return FileFacts(
        True,
        stat.S_ISDIR(status.st_mode),
        made,
        key is not None and key.style in BY_CONTENTS and actor.contents.holds_secret(entry, key.style),
        stat.S_ISBLK(status.st_mode),
        False,
        alias_of(actor, entry, labels),
    )


def is_ordinary(actor: Actor, entry: Entry, labels: PathLabels) -> bool:
    """Whether whatever is done to this file goes ahead. That is so for nearly every call."""
    status = entry.status
    has_one_name = not entry.links and (status is None or status.st_nlink <= 1 or entry.is_folder)
    return labels.is_plain and actor.view.edits_freely and has_one_name


def request(actor: Actor, action: str, entry: Entry, labels: PathLabels, facts: FileFacts | None = None) -> Request:
    status = entry.status
    if is_ordinary(actor, entry, labels) and not (facts and facts.is_link):
        return ORDINARY
    if entry.path[0] != "/" or (status and not status.st_nlink and entry.path.startswith("/memfd:")):
        return ORDINARY  # It has no name on any disk.
    return _classified(actor, action, entry, labels, facts)


def request_by_name(actor: Actor, action: str, path: str, as_if_there: bool = False) -> Request:
    """For an act that has not happened yet. Links are followed as the call would follow them."""
    with entry_at(path, follow=action != "delete") as entry:
        labels = labels_of(actor, entry)
        try:
            facts = facts_of(actor, entry, labels)
        except OSError:
            facts = FileFacts(holds_secret=True)
        found = _classified(actor, action, entry, labels, facts._replace(exists=facts.exists or as_if_there))
        return as_opened(actor, found, entry, labels, facts)


def as_opened(
    actor: Actor, found: Request, entry: Entry, labels: PathLabels, facts: FileFacts, spelling: str = ""
) -> Request:
    """Unlike a link or a rename, an open can be given a copy with placeholders."""
    paths, status = actor.view.policy.paths, entry.status
    key = paths.key_of("read", labels, facts) if found.kind is Kind.KEY and found.action == "read" else None
    if key is None or key.style not in WITH_VALUES or key.programs:
        return found
    is_copyable = status is None or (stat.S_ISREG(status.st_mode) and status.st_size <= MAX_COPY_BYTES)
    # git opens its own settings from the root or in its folder, and a work tree's files from the top of that.
    is_for_git = key.style in ("git", "logins") and (
        spelling[:1] == "/" or "/.git/" in entry.path or git_repositories.is_git_folder(os.path.dirname(entry.path))
    )
    program, no_copy = os.path.basename(actor.asker().executable), actor.view.policy.data.paths.keys["no_copy"]
    if program in no_copy["would_notice"]:
        found = found._replace(alternative="`cat FILE > COPY` can copy it with placeholders")
    if not is_copyable or found.alternative or (program in no_copy["would_commit"] and not is_for_git):
        return found._replace(traits=found.traits - {REDACTABLE})
    return paths.with_placeholders(found, key, labels, facts)


def _classified(actor: Actor, action: str, entry: Entry, labels: PathLabels, facts: FileFacts | None) -> Request:
    status = entry.status
    is_device = status and stat.S_ISCHR(status.st_mode) and labels.zone is not Zone.DEVICE
    if (is_device or labels.zone is Zone.PROCESSES) and (found := proc_and_tty.request(actor, action, entry, labels)):
        return found
    facts = facts or facts_of(actor, entry, labels)
    paths = actor.view.policy.paths
    found = paths.request(action, entry.path, facts, labels)
    if found.kind in (Kind.FREE, Kind.EDIT):
        return found
    if found.kind is Kind.PROTECTED:
        from .git_init import is_its_own_business

        if is_its_own_business(actor, entry.path, labels, facts):
            return paths.request(action, entry.path, facts._replace(is_link=False), labels._replace(protected=None))
    if found.kind is Kind.KEY:
        is_the_engines_login = labels.key and labels.key.pattern in actor.view.engine_of(actor.asker).credentials
        is_spare = action == "delete" and labels.key and _is_a_spare_link(actor, entry)
        if is_spare or (is_the_engines_login and actor.asker().is_engine):
            return request(actor, action, entry, labels._replace(key=None), facts)
        if status:
            found = found._replace(identity=(status.st_dev, status.st_ino))
    may_be_quiet = found.kind is not Kind.OWN or labels.needless
    if may_be_quiet and _is_needless(actor, action, entry, labels):
        return found._replace(traits=found.traits | {NEEDLESS})
    return found


def _is_a_spare_link(actor: Actor, entry: Entry) -> bool:
    """Such as a worktree's .env. The session made it, and what it leads to is a key without it."""
    if not (entry.status and stat.S_ISLNK(entry.status.st_mode) and actor.has_made(entry)):
        return False
    real = os.path.realpath(entry.path)
    return real != entry.path and actor.view.policy.paths.labels(real).key is not None


def _is_needless(actor: Actor, action: str, entry: Entry, labels: PathLabels) -> bool:
    """Whether to refuse without a card, because the program does well without it."""
    # A JVM also opens the counters of the others, to see whether they are stale.
    if labels.needless and (action != "read" or labels.is_in_temp_folder):
        return True
    if labels.history and runs_one_of(actor, labels.history.programs):
        return True
    return is_unasked_by_engine(actor, entry.path)


def is_unasked_by_engine(actor: Actor, path: str) -> bool:
    engine, home = actor.view.engine_of(actor.asker), actor.view.policy.layout.home
    is_listed = any(globs.matches(path, pattern.replace("~", home, 1)) for pattern in engine.quiet_paths)
    return is_listed and actor.asker().is_engine


def runs_one_of(actor: Actor, programs: tuple[str, ...]) -> bool:
    asker = actor.asker()
    names = (os.path.basename(asker.executable), asker.program.partition(" ")[0])
    return any(globs.matches(name, program) for name in names for program in programs)
