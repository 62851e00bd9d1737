"""Which project a workspace belongs to: a repository with all its worktrees, or without git the workspace itself."""

import contextlib
import os

from .folders import ancestors


def project_of(workspace: str) -> str:
    """Its main work tree, or else its bare repository."""
    return (shared_git_folder(workspace) or workspace).removesuffix("/.git")


def work_tree_around(folder: str) -> str | None:
    return next((top for top in ancestors(folder) if os.path.lexists(f"{top}/.git")), None)


def named_git_folder(workspace: str) -> str | None:
    """What a .git file claims."""
    named = first_line(f"{workspace}/.git").removeprefix("gitdir: ")
    return os.path.realpath(os.path.join(workspace, named)) if named else None


def shared_git_folder(workspace: str) -> str | None:
    """For a linked worktree. The repository must point back here, or a planted .git file could claim any."""
    folder = named_git_folder(workspace)
    if folder is None or os.path.basename(worktrees := os.path.dirname(folder)) != "worktrees":
        return None
    back = first_line(f"{folder}/gitdir")
    points_back = back and os.path.realpath(os.path.join(folder, back)) == f"{workspace}/.git"
    return os.path.dirname(worktrees) if points_back else None


def first_line(path: str) -> str:
    if os.path.isfile(path):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            return os.fsdecode(file.readline(4096)).rstrip("\r\n")
    return ""
