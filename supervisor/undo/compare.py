"""Whether a file that was rewritten or replaced has in fact changed."""

import contextlib
import os
import stat
from collections import defaultdict
from collections.abc import Iterable

from . import files
from .history import History
from .tree import FileState, Old, TreeNode


def compare_contents(nodes: Iterable[TreeNode], store: str) -> None:
    for node in nodes:
        old, final = node.old, node.final
        if old and final and old.size == final.size and not node.gone and node.can_come_back and not node.is_folder:
            with contextlib.suppress(OSError):
                node.final = final._replace(has_old_contents=_is_same(node, old, final, store))


def _is_same(node: TreeNode, old: Old, final: FileState, store: str) -> bool:
    if stat.S_IFMT(old.mode) != stat.S_IFMT(final.mode):
        return False
    with contextlib.suppress(OSError), files.open_folder(node.parent.path) as folder:
        status = os.lstat(node.name, dir_fd=folder)
        if (status.st_ino, status.st_mtime_ns) == (final.inode, final.mtime):
            return files.has_old_contents(store, old, folder, node.name, status)
    # It has changed again, and only the checksum is left to tell.
    return bool(final.digest) and final.digest == files.kept_digest(store, old)


def find_relinked(history: History) -> None:
    """Names that were one file must be one file still, and share it with no other old name."""
    twins: dict[tuple[int, int], list[tuple[TreeNode, Old, FileState]]] = defaultdict(list)
    for node in history.originals:
        old, final = node.old, node.final
        if old and final and (old.links > 1 or final.links > 1) and not node.gone and stat.S_ISREG(old.mode):
            twins[old.device, old.inode].append((node, old, final))
    names: dict[int, list[tuple[TreeNode, int]]] = defaultdict(list)
    for node in history.root.walk() if twins else ():
        if node.final:
            names[node.final.inode].append((node, node.final.links))

    for group in twins.values():
        members = {node for node, _, _ in group}
        shared = next((final.inode for node, _, final in group if not node.replaced), None)
        for node, old, final in group:
            if shared is None and final.has_old_contents:
                own_names = sum(name in members or name.home is None for name, _ in names[final.inode])
                links = min(links for _, links in names[final.inode])
                has_strangers = own_names < max(links, len(names[final.inode]))
                if not has_strangers or (final.inode == old.inode and old.links > len(group)):
                    shared = final.inode
            node.relinked = node.replaced and final.inode != shared
