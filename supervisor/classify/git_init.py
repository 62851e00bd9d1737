"""The protected files that git writes in the ordinary course of making a repository."""

import os

from ..base.folders import ancestors
from ..kernel import procfs
from ..kernel.libc import AT_FDCWD
from ..policy.model import Asker
from ..policy.path_labels import PathLabels, Zone
from ..policy.paths import FileFacts
from ..policy.policy import Policy
from ..syntax.git_argv import git_subcommand
from .actor import Actor

_MAKE_A_REPOSITORY = frozenset({"clone", "init", "worktree", "submodule", "submodule--helper"})
_STEERING_OPTIONS = ("--separate-git-dir", "--template")


def is_its_own_business(actor: Actor, path: str, labels: PathLabels, facts: FileFacts) -> bool:
    """A pointer file, a trial symlink, or the first checkout into a folder that the session has just made."""
    style = labels.protected.style if labels.protected else "git-pointer"
    if style in ("git-hook", "git-config") or (labels.protected and not labels.protected.floats):
        return False
    if not labels.protected and "/.git/" not in path:
        style = ""
    if not is_making_a_repository(actor.asker(), actor.view.policy):
        return False
    if style == "git-pointer":
        return True
    top = next((folder for folder in ancestors(path)[1:] if os.path.lexists(f"{folder}/.git")), None)
    return not facts.exists and top is not None and actor.view.shared.marks.made(AT_FDCWD, top)


def is_making_a_repository(asker: Asker, policy: Policy) -> bool:
    if os.path.basename(asker.executable) != "git" or policy.paths.labels(asker.executable).zone is not Zone.SYSTEM:
        return False
    if b"\0LD_PRELOAD=" in b"\0" + procfs.read(f"/proc/{asker.lineage[0][0]}/environ", 8 << 20):
        return False
    for pid, _ in asker.lineage:
        words = procfs.arguments(pid)
        if os.path.basename(words[0]) != "git":
            break
        subcommand, options = git_subcommand(words)
        if subcommand in _MAKE_A_REPOSITORY:
            is_steered = any(option.startswith(_STEERING_OPTIONS) for option in options)
            if not is_steered:
                return True
    return False
