"""A tree of everything that a session touched, with where each entry came from."""

import stat
from collections.abc import Iterator
from typing import NamedTuple


class Old(NamedTuple):
    """An entry as it was before the session, or as the person last saved it."""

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
        "build_folders",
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
        "saved",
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
        self.inode = 0  # of what the session made, if it is known
        self.touched = -1  # how many looks at the open files had been taken when the session put it here
        self.edited = False  # somebody else wrote to it between two of the session's changes
        self.saved = False  # `old` is what they wrote
        self.build_folders: tuple[str, ...] = ()  # the names of rebuildable ones in it that the session filled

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

    @property
    def is_attached(self) -> bool:
        node = self
        while node.parent.children.get(node.name) is node:
            node = node.parent
        return node.parent is node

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
