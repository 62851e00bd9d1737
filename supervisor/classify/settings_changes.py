"""Whether new contents for a protected file change what would run outside."""

import os

from ..base import data_cache
from ..kernel.entry import entry_at
from ..policy import config_changes
from ..policy.path_labels import PathLabels, Zone
from . import git_repositories, package_tools
from .actor import Actor

_MAX_KEYS_SHOWN = 5


def labels_for(actor: Actor, path: str, labels: PathLabels, old: bytes | None, new: bytes) -> PathLabels:
    """With no guard if the change is harmless, and otherwise with one that names it. `old` is None for a new file."""
    guard = labels.protected
    if guard is None or old == new:
        return labels._replace(protected=None)
    if guard.style not in config_changes.VETTED_STYLES:
        return labels
    harmless, by_engine = data_cache.load("harmless_settings.yaml"), actor.asker().is_engine
    try:
        doubtful = config_changes.doubtful_changes(guard.style, old or b"", new, harmless, by_engine)
    except ValueError:
        return labels
    folder = os.path.dirname(path)
    is_gits = guard.style == "git-config" and labels.zone is Zone.WORKSPACE
    remotes = config_changes.new_local_remotes(old or b"", new) if is_gits else []
    if remotes and not any(package_tools.tools_behind(actor.asker().lineage)):  # Those clone from their caches.
        doubtful += [(key, place) for key, place in remotes if _stays_unguarded(actor, folder, place)]
    keys = list(dict.fromkeys(key for key, value in doubtful if not git_repositories.is_own_tree(folder, key, value)))
    shown = ", ".join(key[:80] for key in keys[:_MAX_KEYS_SHOWN]) + " and more" * (len(keys) > _MAX_KEYS_SHOWN)
    return labels._replace(protected=guard._replace(what=f"{guard.what}, with a change to {shown}") if keys else None)


def _stays_unguarded(actor: Actor, git_folder: str, place: str) -> bool:
    """Whether the session could put hooks there with no card, and they would outlast it."""
    with entry_at(os.path.join(git_folder.removesuffix("/.git"), os.path.expanduser(place)), follow=True) as entry:
        labels = actor.view.policy.paths.labels(entry.path)
        if labels.zone is Zone.SHARED_TEMP:
            return entry.status is None or actor.has_made(entry)
        return labels.is_plain and labels.zone in (Zone.CACHE, Zone.STATE)
