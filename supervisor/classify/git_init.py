"""The protected files that git writes in the ordinary course of making a repository."""

import itertools
import os
import re

from ..base.projects import work_tree_around
from ..kernel import procfs
from ..policy.model import Asker
from ..policy.path_labels import PathLabels, Zone
from ..policy.paths import FileFacts
from ..policy.policy import Policy
from ..syntax.git_argv import git_subcommand
from . import git_repositories, ways_out
from .actor import Actor

_MAKE_A_REPOSITORY = frozenset({"clone", "init", "worktree", "submodule", "submodule--helper"})
_STEERING_OPTIONS = ("--separate-git-dir", "--template")
_TRIAL_LINK = r"t[A-Za-z0-9]{6}"


def is_its_own_business(actor: Actor, path: str, labels: PathLabels, facts: FileFacts) -> bool:
    """A pointer file, a trial symlink, or the first checkout into a folder that the session has just made."""
    guard, policy = labels.protected, actor.view.policy
    if labels.owner or (guard and (guard.style in ("git-hook", "git-config", "git-folder") or not guard.floats)):
        return False
    if not (maker := repository_maker(actor.asker(), policy)):
        return False
    if guard and guard.style == "git-pointer":
        return _works_in_a_guarded_repository(maker, policy)
    if not guard and "/.git/" in path:  # A template may bring any other link.
        return bool(re.fullmatch(_TRIAL_LINK, os.path.basename(path)))
    top = work_tree_around(os.path.dirname(path))
    return not facts.exists and top is not None and ways_out.is_a_new_place(actor, top)


def repository_maker(asker: Asker, policy: Policy) -> int | None:
    """The installed git's process that makes a repository, if the asker is that or part of it."""
    if os.path.basename(asker.executable) != "git" or policy.paths.labels(asker.executable).zone is not Zone.SYSTEM:
        return None
    # Claude Code names the common folder to the git that makes its worktrees.
    steering = {"LD_PRELOAD"} if asker.is_housekeeping else {"LD_PRELOAD", "GIT_COMMON_DIR"}
    if procfs.variables(asker.lineage[0][0]).keys() & steering:
        return None
    for pid, _ in asker.lineage:
        words = procfs.arguments(pid)
        if os.path.basename(words[0]) != "git":
            break
        subcommand, options = git_subcommand(words)
        fills_a_worktree = asker.is_housekeeping and subcommand == "reset"  # as Codex does
        if (subcommand in _MAKE_A_REPOSITORY or fills_a_worktree) and not any(
            option.startswith(_STEERING_OPTIONS) for option in options
        ):
            return pid
    return None


def _works_in_a_guarded_repository(pid: int, policy: Policy) -> bool:
    """A pointer leads git to that repository's settings, and in a temp folder or a cache anyone may write those."""
    words, cwd = procfs.arguments(pid), os.readlink(f"/proc/{pid}/cwd")
    named = procfs.variables(pid).get("GIT_DIR")
    for word, following in itertools.pairwise(words):
        if word.partition("=")[0] == "--git-dir":
            named = word.partition("=")[2] or following
    folder = os.path.join(cwd, named) if named else git_repositories.git_folder_around(cwd)
    if folder is None:
        return False
    labels = policy.paths.labels(f"{git_repositories.common_folder(folder)}/config")
    return bool(labels.protected or labels.maybe_protected)
