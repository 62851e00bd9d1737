"""Guards that a path's name alone can't settle: they depend on who acts, or on what lies next to the file."""

import contextlib
import os

from ..base import data_cache
from ..policy.path_labels import GuardedPattern, PathLabels, Zone
from . import git_repositories
from .actor import Actor

_MAX_SETTINGS_BYTES = 1 << 20
_COME_WITH_A_PROJECT = ("mvnw", "yarn", "pnpm")  # So a clone, or Corepack, may have made their scripts.


def settled(actor: Actor, path: str, labels: PathLabels) -> PathLabels:
    if labels.owner and _is_owner(actor, labels.owner, labels.zone):
        return labels.for_its_owner()
    guard = labels.maybe_protected
    if guard is None or labels.protected:
        return labels
    return labels._replace(
        protected=_as_shadowing(actor, path, guard) if guard.style == "program" else in_git_folder(path, guard)
    )


def in_git_folder(path: str, guard: GuardedPattern) -> GuardedPattern | None:
    """For an entry of `in_git_folders`."""
    folder, name = os.path.split(os.path.dirname(path) if "/" in guard.pattern else path)
    if not git_repositories.is_git_folder(folder, about_to_hold=name):
        return None
    if guard.style != "git-folder":
        return guard
    if git_repositories.is_git_folder(folder):
        return None
    if _has_doubtful_settings(folder) or _has_hooks(folder):
        return guard
    return guard._replace(style="git-pointer") if os.path.lexists(f"{folder}/commondir") else None


def is_part_of_a_guarded_name(actor: Actor, folder: str) -> bool:
    """As .vscode is. What lies in such a folder acts on the project around it."""
    state = actor.view.policy.paths.labeler.match(folder)
    return bool(state.summary.protected) or any(mark.label == "protected" and mark.value for mark in state.leads_to())


def is_a_new_place(actor: Actor, folder: str) -> bool:
    """A folder that the session made, whose protected files concern only itself."""
    return not is_part_of_a_guarded_name(actor, folder) and actor.has_made_path(folder)


def _is_owner(actor: Actor, owner: GuardedPattern, zone: Zone) -> bool:
    if owner.style == "engine":
        is_that_one = actor.view.engine_of(actor.asker).name in owner.programs
        return zone is Zone.CACHE and is_that_one and actor.works_for_the_engine()
    if owner.style == "state":
        return owner.pattern in actor.view.engine_of(actor.asker).state and actor.works_for_the_engine()
    asker = actor.asker()
    if not asker.lineage or actor.has_made_path(asker.executable):
        return False  # The session can give its own programs any name.
    if os.path.basename(asker.executable) in owner.programs:
        return True
    from .package_tools import tool_at_work

    tool = tool_at_work(asker.lineage)
    return tool in owner.programs and (tool in _COME_WITH_A_PROJECT or not _is_the_sessions_script(actor, asker.script))


def _is_the_sessions_script(actor: Actor, script: str) -> bool:
    """Such as a cargo-fix.sh. A tool that the session has installed is none."""
    return (
        script.startswith("/") and actor.has_made_path(script) and not actor.view.policy.paths.labels(script).packaged
    )


def _as_shadowing(actor: Actor, path: str, guard: GuardedPattern) -> GuardedPattern | None:
    folder, name = os.path.split(path)
    search_path = actor.view.policy.layout.search_path
    found = (f"{each}/{name}" for each in search_path[search_path.index(folder) + 1 :])
    shadowed = next((program for program in found if os.path.isfile(program) and os.access(program, os.X_OK)), None)
    if shadowed is None or os.path.lexists(path):
        return None
    from .package_tools import is_everyday_program, tool_at_work

    if not is_everyday_program(name) and tool_at_work(actor.asker().lineage):
        return None
    return guard._replace(what=f"{guard.what}, where it would take the place of {shadowed}")


def _has_doubtful_settings(git_folder: str) -> bool:
    from ..policy.config_changes import doubtful_changes

    file = f"{git_folder}/config"
    if os.path.lexists(f"{file}.worktree") or not os.path.lexists(file):
        return os.path.lexists(f"{file}.worktree")
    with contextlib.suppress(OSError, ValueError):
        with open(os.open(file, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as opened:
            status, content = os.fstat(opened.fileno()), opened.read(_MAX_SETTINGS_BYTES) or b""
        if status.st_nlink == 1 and status.st_size == len(content):
            return bool(doubtful_changes("git-config", b"", content, data_cache.load("harmless_settings.yaml")))
    return True


def _has_hooks(git_folder: str) -> bool:
    hooks = f"{git_folder}/hooks"
    return os.path.islink(hooks) or (os.path.isdir(hooks) and any("." not in name for name in os.listdir(hooks)))
