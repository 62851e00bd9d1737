"""The journal replayed into a tree."""

import stat
from collections.abc import Iterable
from typing import Any

from .tree import Old, TreeNode
from .write_times import LOOKS_TO_BE_SURE

_FOLDER_MODE = stat.S_IFDIR | 0o755


class History:
    def __init__(self, is_from_start: bool = True, keeps_saves: bool = True) -> None:
        self._keeps_saves = keeps_saves
        self._is_from_start = is_from_start  # or else from a checkpoint
        self.root = TreeNode(None, "", made=False)
        self.originals: list[TreeNode] = []  # what was there before the session, each folder before its entries
        self.first_seen: dict[tuple[int, int], Old] = {}  # by device and inode
        self.arrivals: list[TreeNode] = []  # made where the journal does not follow what goes on
        self.taken: set[TreeNode] = set()  # out of a rebuildable folder
        self._by_home: dict[tuple[TreeNode, str], TreeNode] = {}
        self._looks: list[int] = []  # when the session's open files were looked at
        self._touched: dict[int, int] = {}  # by inode, the number of looks before it was last opened or seen open
        self._last_folder = "", self.root

    def replay(self, records: Iterable[list[Any]]) -> "History":
        for record in records:
            self.apply(*record)
        return self

    def apply(self, event: str, path: str, *details: Any) -> None:
        if event in ("own", "skipped"):  # These are only for checkpoints.
            if not self._is_from_start:
                self.apply("old" if event == "own" else "lost", path, *details)
        elif event in ("old", "foreign", "saved"):
            node, old = self.find(path), Old._make(details)
            # A git folder's files only make sense together, so none goes back to a version from in between.
            is_save = event == "saved" or (event == "foreign" and self._is_replaced(node, old))
            if is_save and self._keeps_saves and old.kept and not node.children and "/.git/" not in path:
                self._keep_saved(node, old)
            else:
                self._keep(node, old)
                if event == "foreign" and old.kept:
                    self._touched.setdefault(old.inode, len(self._looks))
        elif event in ("created", "arrived"):
            parent, name = self._parent_and_name(path)
            node = parent.children[name] = TreeNode(parent, name, made=True)
            node.inode, node.touched = details[0] if details else 0, len(self._looks)
            if event == "arrived":
                self.arrivals.append(node)
        elif event == "build":
            parent, name = self._parent_and_name(path)
            parent.build_folders = tuple({*parent.build_folders, name})
            # Its first entries were made before it showed itself for what it is.
            if (begun := parent.children.get(name)) and all(node.home is None for node in begun.walk()):
                begun.detach()
        elif event == "removed":
            self.find(path).detach()
        elif event == "touched":
            self._touch(path, *details)
        elif event == "open":
            self._looks.append(details[0])
            self._touched.update(dict.fromkeys(details[1], len(self._looks)))
        elif event in ("renamed", "exchanged", "taken"):
            self._rename(node := self.find(path), path, details[0], event == "exchanged")
            if event == "taken":
                self.taken.add(node)
        elif event == "lost":
            node = self.find(path)
            node.lost = node.home is not None and not node.can_come_back
        elif event == "found":  # It came with its folder.
            parent, name = self._parent_and_name(path)
            parent.children[name] = TreeNode(parent, name, made=True)
        elif event == "fresh":
            self.find(path).home = None

    def find(self, path: str) -> TreeNode:
        """The node at a path. One that has not been met yet is as old as its folder."""
        parent, name = self._parent_and_name(path)
        return self._entry(parent, name) if name else parent

    def peek(self, path: str) -> TreeNode | None:
        """The node at a path, if it has been met."""
        node: TreeNode | None = self.root
        for name in path.split("/"):
            if node and name:
                node = node.children.get(name)
        return node

    def _parent_and_name(self, path: str) -> tuple[TreeNode, str]:
        folder, _, name = path.rpartition("/")
        # No record moves the folder that it has just looked up.
        if folder != self._last_folder[0]:
            node = self.root
            for part in filter(None, folder.split("/")):
                node = self._entry(node, part)
            self._last_folder = folder, node
        return self._last_folder[1], name

    def _entry(self, folder: TreeNode, name: str) -> TreeNode:
        if (child := folder.children.get(name)) is None:
            made = folder.home is None or name in folder.children
            child = folder.children[name] = TreeNode(folder, name, made)
            if not made:
                self._add_original(child)
        return child

    def _add_original(self, node: TreeNode) -> TreeNode:
        self.originals.append(node)
        self._by_home[node.parent, node.name] = node
        return node

    def _touch(self, path: str, inode: int, mtime: int) -> None:
        above, _, name = path.rpartition("/")
        if (folder := self.peek(above)) and (folder.home is None or folder.children.get(name)):
            node = self._entry(folder, name)
            # Until it is kept, an edit only changes what will be kept.
            node.edited = (node.home is None or node.can_come_back) and self.was_edited(node, inode, mtime)
        self._touched[inode] = len(self._looks)

    def was_edited(self, node: TreeNode, inode: int, mtime: int) -> bool:
        """Whether a file that has this inode and time now was saved by somebody outside the session."""
        if node.edited or _own_inode(node) not in (0, inode):
            return True
        touched, above = node.touched, node
        while node.touched < 0 and node.home is None and above is not self.root:  # It came with a folder.
            above = above.parent
            touched = max(touched, above.touched)
        touched = max(touched, self._touched.get(inode, -1))
        sure = touched + LOOKS_TO_BE_SURE - 1
        return touched >= 0 and sure < len(self._looks) and mtime > self._looks[sure]

    def _rename(self, node: TreeNode, source: str, destination: str, exchanged: bool) -> None:
        if f"{destination}/".startswith(f"{source}/") or source.startswith(f"{destination}/"):
            return  # Onto itself. The kernel refuses the other two.
        parent, name = self._parent_and_name(destination)
        other = self._entry(parent, name) if exchanged else parent.children.get(name)
        node.detach()
        if other and exchanged:
            other.attach(node.parent, node.name)
            other.touched = len(self._looks)
        elif other and other.edited:
            node.edited = True
        node.attach(parent, name)
        if node.touched < 0 or node.children or exchanged:  # It may come from a folder where writes are not noted.
            node.touched = len(self._looks)

    def _keep(self, node: TreeNode, old: Old) -> None:
        # Hard links share their first version, under whichever name the session reached it.
        first = self.first_seen.get((old.device, old.inode))
        if first and max(first.links, old.links) > 1 and stat.S_ISREG(old.mode) and stat.S_ISREG(first.mode):
            old = _earliest(first, old)._replace(links=max(first.links, old.links))
        self.first_seen[old.device, old.inode] = old
        node.old = _earliest(node.old, old) if node.old else old

    def _is_replaced(self, node: TreeNode, old: Old) -> bool:
        """Whether somebody else has put this file where the session had another, or in a folder that it made."""
        if own_inode := _own_inode(node):
            return own_inode != old.inode
        return node.home is None and (old.device, old.inode) not in self.first_seen

    def _keep_saved(self, node: TreeNode, old: Old) -> None:
        """The person's version takes the place of all before it."""
        key = old.device, old.inode
        holders = [node if node.home and node not in self.taken else self._original_replaced_by(node, old)]
        if old.links > 1:
            holders += [twin for twin in self.originals if twin.old and (twin.old.device, twin.old.inode) == key]
        for holder in holders:
            is_alike = holder.old and stat.S_IFMT(holder.old.mode) == stat.S_IFMT(old.mode)
            holder.old = old._replace(mode=holder.old.mode) if holder.old and is_alike else old
            holder.saved, holder.lost, holder.edited = True, False, False
        self.first_seen[key] = old
        node.inode, node.edited = old.inode, False
        self._touched[old.inode] = len(self._looks)

    def _original_replaced_by(self, made: TreeNode, old: Old) -> TreeNode:
        """One that the session has deleted there, or else a stand-in for such. So too for each folder that it made."""
        lineage = [made]
        while lineage[-1].parent.home is None:
            lineage.append(lineage[-1].parent)
        found = lineage[-1].parent
        for node in reversed(lineage):
            former = self._by_home.get((found, node.name))
            if former is None or former.is_attached or former.is_folder != (node is not made):
                former = self._add_original(TreeNode(found, node.name, made=False))
            if node is not made and former.old is None:
                former.old = Old(_FOLDER_MODE, 0, 0, old.device, 0, 1, old.owner, old.group, "")
            found = former
        return found

    def settle(self) -> None:
        """After the last record: work out what is gone, and what was only replaced."""
        for node in self.originals:
            if node.home and node.home.home is None:
                node.home = None
        self.originals = [node for node in self.originals if node.home]
        present = set(self.root.walk())
        for node in self.originals:
            assert node.home
            if node.old and (first := self.first_seen.get((node.old.device, node.old.inode))) and first.links > 1:
                node.old = _earliest(node.old, first)
            if node in present:
                continue
            node.gone, node.parent, node.name, node.children = True, node.home, node.home_name, {}
            heir = node.home.children.get(node.name)
            if heir and heir.home is None and node.is_changed and heir.is_folder == node.is_folder:
                node.gone, node.replaced, node.final = False, True, heir.final
                node.build_folders = heir.build_folders
                if node.old and node.final and not node.old.inode:  # A stand-in has no mode of its own.
                    node.old = node.old._replace(mode=node.final.mode)
                node.attach(node.home, node.name)
                for entry in heir.entries():
                    entry.attach(node, entry.name)

    def nodes(self) -> list[TreeNode]:
        """What was there before, each folder before its old entries, and then likewise what the session made."""
        return self.originals + [node for node in self.root.walk() if node.home is None]


def _own_inode(node: TreeNode) -> int:
    return node.old.inode if node.home and node.old else node.inode


def _earliest(first: Old, later: Old) -> Old:
    """The first mode, with the first contents that were kept."""
    if first.kept or stat.S_IFMT(first.mode) != stat.S_IFMT(later.mode):
        return first
    return later._replace(mode=first.mode)
