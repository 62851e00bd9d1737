"""The journal replayed: a tree of everything that the session touched, with where each entry came from."""

import contextlib
import json
import stat
from collections.abc import Iterator
from typing import Any, NamedTuple

from .recorder import LOOKS_TO_BE_SURE


class Old(NamedTuple):
    """An entry as it was before the session."""

    mode: int
    size: int
    mtime: int
    device: int
    inode: int
    links: int
    owner: int
    group: int
    kept: str  # the name of a file's kept contents, or a symlink's target. Empty if only the mode was kept


class FileState(NamedTuple):
    """An entry as the session left it."""

    mode: int
    size: int
    mtime: int
    ctime: int
    inode: int
    links: int = 1
    digest: str = ""  # a checksum of a file, if it was cheap to make, or a symlink's target
    doubt: str = ""  # why this may not be the session's work alone
    has_old_contents: bool = False


class TreeNode:
    """A name in the tree. `home` and `home_name` say where it was at first; what the session made has none."""

    __slots__ = (
        "children",
        "edited",
        "final",
        "gone",
        "home",
        "home_name",
        "inode",
        "lost",
        "name",
        "old",
        "parent",
        "relinked",
        "replaced",
        "touched",
    )

    def __init__(self, parent: "TreeNode | None", name: str, made: bool) -> None:
        self.parent, self.name = parent or self, name
        self.home, self.home_name = None if made else self.parent, name
        self.children: dict[str, TreeNode | None] = {}  # None where the session has emptied a name
        self.old: Old | None = None
        self.final: FileState | None = None
        self.lost = False  # changed although it could not be kept
        self.gone = False
        self.replaced = False  # deleted, and then made anew under the same name
        self.relinked = False  # replaced by a file that does not have the same hard links
        self.inode = 0  # of a file that the session made, if it is known
        self.touched = -1  # how many looks at the open files had been taken when the session put it here
        self.edited = False  # somebody else wrote to it between two of the session's changes

    @property
    def path(self) -> str:
        """Where it is, or if it is gone, where it would come back."""
        node, parts = self, []
        while node.parent is not node:
            parts.append(node.name)
            node = node.parent
        return "/" + "/".join(reversed(parts))

    @property
    def origin(self) -> str:
        node, parts = self, []
        while (above := node.home or node.parent) is not node:
            parts.append(node.home_name if node.home else node.name)
            node = above
        return "/" + "/".join(reversed(parts))

    @property
    def is_moved(self) -> bool:
        return self.home is not None and (self.home is not self.parent or self.home_name != self.name)

    @property
    def is_folder(self) -> bool:
        known = self.final or self.old
        return stat.S_ISDIR(known.mode) if known else bool(self.children)

    @property
    def can_come_back(self) -> bool:
        if self.old is None or self.lost:
            return False
        return bool(self.old.kept) or not (stat.S_ISREG(self.old.mode) or stat.S_ISLNK(self.old.mode))

    @property
    def is_rewritten(self) -> bool:
        if self.final is None or self.is_folder:
            return False
        return self.lost or (self.can_come_back and (self.relinked or not self.final.has_old_contents))

    @property
    def has_new_mode(self) -> bool:
        return self.old is not None and self.final is not None and self.old.mode != self.final.mode

    @property
    def is_changed(self) -> bool:
        if self.gone:
            return self.lost or self.can_come_back
        return self.home is None or self.is_moved or self.is_rewritten or self.has_new_mode

    def entries(self) -> list["TreeNode"]:
        return [child for child in self.children.values() if child]

    def walk(self) -> Iterator["TreeNode"]:
        """Itself and all beneath it, each folder before its entries."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            if node.children:
                pending += node.entries()

    def detach(self) -> None:
        if self.parent.children.get(self.name) is self:
            self.parent.children[self.name] = None

    def attach(self, parent: "TreeNode", name: str) -> None:
        self.parent, self.name = parent, name
        parent.children[name] = self


def child_path(folder: str, name: str) -> str:
    return f"{folder.rstrip('/')}/{name}"


def read_journal(path: str) -> list[list[Any]]:
    with open(path, encoding="ascii", errors="replace") as file:
        lines = file.read().split("\n")[1:]
    with contextlib.suppress(json.JSONDecodeError):
        return list(json.loads(f"[{','.join(lines)}]"))
    records = []
    for line in lines:
        with contextlib.suppress(json.JSONDecodeError):  # Cut short by a full disk, which is noted elsewhere.
            records.append(json.loads(line))
    return records


class History:
    def __init__(self) -> None:
        self.root = TreeNode(None, "", made=False)
        self.originals: list[TreeNode] = []  # what was there before the session, each folder before its entries
        self.first_seen: dict[tuple[int, int], Old] = {}  # by device and inode
        self._looks: list[int] = []  # when the session's open files were looked at
        self._touched: dict[int, int] = {}  # by inode, the number of looks before it was last opened or seen open
        self._last_folder = "", self.root

    def apply(self, event: str, path: str, *details: Any) -> None:
        if event == "old":
            self._keep(self.find(path), Old._make(details))
        elif event == "created":
            parent, name = self._place(path)
            node = parent.children[name] = TreeNode(parent, name, made=True)
            node.inode, node.touched = details[0] if details else 0, len(self._looks)
        elif event == "removed":
            self.find(path).detach()
        elif event == "touched":
            self._touch(path, *details)
        elif event == "open":
            self._looks.append(details[0])
            self._touched.update(dict.fromkeys(details[1], len(self._looks)))
        elif event in ("renamed", "exchanged"):
            self._rename(self.find(path), path, details[0], event == "exchanged")
        elif event == "lost":
            node = self.find(path)
            node.lost = node.home is not None and not node.can_come_back
        elif event == "found":  # It came with its folder.
            parent, name = self._place(path)
            parent.children[name] = TreeNode(parent, name, made=True)
        elif event == "fresh":
            self.find(path).home = None

    def find(self, path: str) -> TreeNode:
        """The node at a path. One that has not been met yet is as old as its folder."""
        parent, name = self._place(path)
        return self._entry(parent, name) if name else parent

    def peek(self, path: str) -> TreeNode | None:
        """The node at a path, if it has been met."""
        node: TreeNode | None = self.root
        for name in path.split("/"):
            if node and name:
                node = node.children.get(name)
        return node

    def _place(self, path: str) -> tuple[TreeNode, str]:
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
                self.originals.append(child)
        return child

    def _touch(self, path: str, inode: int, mtime: int) -> None:
        above, _, name = path.rpartition("/")
        if (folder := self.peek(above)) and (folder.home is None or folder.children.get(name)):
            node = self._entry(folder, name)
            # Until it is kept, an edit only changes what will be kept.
            node.edited = (node.home is None or node.can_come_back) and self.was_edited(node, inode, mtime)
        self._touched[inode] = len(self._looks)

    def was_edited(self, node: TreeNode, inode: int, mtime: int) -> bool:
        """Whether a file that has this inode and time now was saved by somebody outside the session."""
        own_inode = node.old.inode if node.home and node.old else node.inode
        if node.edited or own_inode not in (0, inode):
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
        parent, name = self._place(destination)
        other = self._entry(parent, name) if exchanged else parent.children.get(name)
        node.detach()
        if other and exchanged:
            other.attach(node.parent, node.name)
            other.touched = len(self._looks)
        elif other and other.edited:
            node.edited = True
        node.attach(parent, name)
        if node.touched < 0 or node.children or exchanged:  # It may come from a place where writes are not noted.
            node.touched = len(self._looks)

    def _keep(self, node: TreeNode, old: Old) -> None:
        # Hard links share their first version, under whichever name the session reached it.
        first = self.first_seen.get((old.device, old.inode))
        if first and max(first.links, old.links) > 1 and stat.S_ISREG(old.mode) and stat.S_ISREG(first.mode):
            old = _earliest(first, old)._replace(links=max(first.links, old.links))
        self.first_seen[old.device, old.inode] = old
        node.old = _earliest(node.old, old) if node.old else old

    def settle(self) -> None:
        """After the last record: work out what is gone, and what was only replaced."""
        for node in self.originals:
            if node.home and node.home.home is None:
                node.home = None
        self.originals = [node for node in self.originals if node.home]
        present = set(self.root.walk())
        for node in self.originals:
            assert node.home
            if node.old and (first := self.first_seen[node.old.device, node.old.inode]).links > 1:
                node.old = _earliest(node.old, first)
            if node in present:
                continue
            node.gone, node.parent, node.name, node.children = True, node.home, node.home_name, {}
            heir = node.home.children.get(node.name)
            if heir and heir.home is None and node.is_changed and heir.is_folder == node.is_folder:
                node.gone, node.replaced, node.final = False, True, heir.final
                node.attach(node.home, node.name)
                for entry in heir.entries():
                    entry.attach(node, entry.name)

    def nodes(self) -> list[TreeNode]:
        """What was there before, each folder before its old entries, and then likewise what the session made."""
        return self.originals + [node for node in self.root.walk() if node.home is None]


def _earliest(first: Old, later: Old) -> Old:
    """The first mode, with the first contents that were kept."""
    if first.kept or stat.S_IFMT(first.mode) != stat.S_IFMT(later.mode):
        return first
    return later._replace(mode=first.mode)
