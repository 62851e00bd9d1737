"""Git folders. Their files only make sense together, so undo puts one back whole or not at all."""

import os
from typing import NamedTuple

from . import files
from .history import History
from .tree import TreeNode

# Without any of these, a repository is broken.
_VITAL = ("HEAD", "config", "objects", "objects/pack", "refs")
# Each folder in these belongs to a worktree or submodule, whose files need it back.
_ANNEXES = ("worktrees", "modules")


class GitFolder(NamedTuple):
    root: TreeNode
    members: list[TreeNode]  # the changes that go together
    is_whole_change: bool  # the session made, moved, deleted or broke it, rather than worked in it


def find_repositories(history: History) -> list[GitFolder]:
    """The git folders that the session changed."""
    positions: dict[TreeNode, tuple[TreeNode, str]] = {}  # the git folder that a node is in, and its path there
    nodes = history.nodes()
    for node in nodes:
        name = node.home_name if node.home else node.name
        if above := positions.get(node.home or node.parent):
            positions[node] = (above[0], f"{above[1]}/{name}".lstrip("/"))
        elif node.is_folder and (name == ".git" or _is_bare_repository(node)):
            positions[node] = (node, "")

    roots = {root for root, inner in positions.values() if not inner}
    whole = {root for root in roots if root.home is None or root.is_moved or root.gone or root.replaced}
    for node, (root, inner) in positions.items():
        if inner in _VITAL and ((node.gone and node.is_changed) or node.is_moved or (node.replaced and node.is_folder)):
            whole.add(root)

    members: dict[TreeNode, list[TreeNode]] = {root: [] for root in roots}
    deleted_annexes: set[TreeNode] = set()
    for node, (root, inner) in positions.items():
        top, *rest = inner.split("/")
        if node.gone and top in _ANNEXES and (node.home in deleted_annexes or (len(rest) < 2 and node.is_folder)):
            deleted_annexes.add(node)
        stands_alone = root not in whole and (top == "hooks" or node in deleted_annexes)
        if node.is_changed and not stands_alone:
            members[root].append(node)
    return [GitFolder(root, changed, root in whole) for root, changed in members.items() if changed]


def _is_bare_repository(node: TreeNode) -> bool:
    if not {"objects", "refs", "HEAD", "packed-refs"} & node.children.keys():
        return False
    return all(files.look(os.path.join(node.path, name)) for name in ("HEAD", "objects", "refs"))
