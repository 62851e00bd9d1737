"""A session's net changes, as the person would count them."""

import os
import stat
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from ..base.errors import StoplineError
from ..base.folders import ancestors
from .git_folders import GitFolder
from .history import History
from .tree import TreeNode


class Change(NamedTuple):
    action: Literal["created", "changed", "deleted", "moved"]
    path: str
    source: str = ""  # where a moved one came from
    kind: Literal["file", "folder", "symlink", "repository"] = "file"

    def is_among(self, paths: Collection[str]) -> bool:
        """Whether it is, or was, at or beneath one of these. No paths stand for all."""
        return not paths or any(path in paths for path in ancestors(self.path) + ancestors(self.source))


def resolve(paths: Collection[str], changes: Iterable[Change], undone: Iterable[str] = ()) -> frozenset[str]:
    """The paths as the journal spells them. A symlink may be the session's, so it is resolved only if need be."""
    if not paths:
        return frozenset()
    touched = {path for change in changes for path in ancestors(change.path) + ancestors(change.source)}
    touched.update(undone)
    found = set()
    for path in map(os.path.abspath, paths):
        folder, name = os.path.split(path)
        spellings = (path, os.path.join(os.path.realpath(folder), name), os.path.realpath(path))
        if (spelling := next((spelling for spelling in spellings if spelling in touched), None)) is None:
            raise StoplineError(f"the session changed nothing at {path}")
        found.add(spelling)
    return frozenset(found)


def describe(node: TreeNode) -> Change:
    known = node.final or node.old
    is_link = known is not None and stat.S_ISLNK(known.mode)
    kind: Literal["file", "folder", "symlink"] = "folder" if node.is_folder else "symlink" if is_link else "file"
    if node.home is None:
        return Change("created", node.path, "", kind)
    if node.gone:
        return Change("deleted", node.origin, "", kind)
    return Change("moved", node.path, node.origin, kind) if node.is_moved else Change("changed", node.path, "", kind)


def summarize(nodes: Iterable[TreeNode], repositories: list[GitFolder]) -> dict[TreeNode, Change]:
    """In order of path. A git folder counts once, and a folder that came or went with its entries not at all."""
    roots = {member: repository.root for repository in repositories for member in repository.members}
    git_folders = set(roots.values())
    listed = dict.fromkeys(roots.get(node, node) for node in nodes)
    implied = {node.parent for node in listed if node.gone or not node.parent.gone}
    found = {
        node: describe(node)._replace(kind="repository") if node in git_folders else describe(node)
        for node in listed
        if node in git_folders or node not in implied or not (node.gone or node.home is None)
    }
    return dict(sorted(found.items(), key=lambda item: (item[1].path, item[1])))


def net_changes(history: History, repositories: list[GitFolder]) -> dict[TreeNode, Change]:
    """Ordinary work in a git folder is left out."""
    git_work = {member for found in repositories if not found.is_whole_change for member in found.members}
    return summarize((node for node in history.nodes() if node.is_changed and node not in git_work), repositories)
