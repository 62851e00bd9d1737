"""Random changes to a tree. As a script it makes them with plain calls: file_changes.py FOLDER SEED COUNT."""

import contextlib
import ctypes
import os
import random
import stat
import sys

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2
_NAMES = ["a", "b", "c", "d e", "new\nline", "\udcff"]
_ACTIONS = "write write append truncate chmod mkdir symlink link rename rename rename exchange remove remove replace"


def exchange(first, second):
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.renameat2(_AT_FDCWD, os.fsencode(first), _AT_FDCWD, os.fsencode(second), _RENAME_EXCHANGE):
        raise OSError(ctypes.get_errno(), "exchange")


class Plain:
    truncate, chmod, mkdir, symlink, rename = map(
        staticmethod, (os.truncate, os.chmod, os.mkdir, os.symlink, os.rename)
    )
    exchange = staticmethod(exchange)

    def write(self, path, text, mode="w"):
        with open(path, mode) as file:
            file.write(text)

    def link(self, source, path):
        os.link(source, path, follow_symlinks=False)

    def remove(self, path):
        (os.rmdir if stat.S_ISDIR(os.lstat(path).st_mode) else os.unlink)(path)

    def replace(self, path, text):
        self.write(f"{path}.new", text)
        os.rename(f"{path}.new", path)


def entries(root):
    return sorted(os.path.join(folder, name) for folder, folders, files in os.walk(root) for name in folders + files)


def change_randomly(files, root, seed, count, actions=_ACTIONS, is_through_links=False):
    """Calls that fail are part of the test. A symlink is followed only if asked, and only within the tree."""
    chance = random.Random(seed)
    for _ in range(count):
        present = entries(root)
        folders = [root, *(path for path in present if os.path.isdir(path) and not os.path.islink(path))]
        old = chance.choice(present or [f"{root}/a"])
        new = os.path.join(chance.choice(folders), chance.choice(_NAMES))
        either, text = chance.choice([old, new]), chance.choice(["", "x\n", "y\n", f"{chance.random()}\n"])
        action = chance.choice(actions.split())
        name, *arguments = {
            "write": ("write", either, text),
            "append": ("write", old, text, "a"),
            "truncate": ("truncate", old, chance.randrange(4)),
            "chmod": ("chmod", old, chance.choice([0o755, 0o700, 0o555] if old in folders else [0o644, 0o755, 0o400])),
            "mkdir": ("mkdir", new),
            "symlink": ("symlink", chance.choice(_NAMES), new),
            "link": ("link", old, new),
            "rename": ("rename", old, chance.choice([new, new, *present[:1]])),
            "exchange": ("exchange", old, chance.choice(present or [new])),
            "remove": ("remove", old),
            "replace": ("replace", old, text),
        }[action]
        followed = f"{old}.new" if name == "replace" else arguments[0]
        may_follow = is_through_links and os.path.realpath(followed).startswith(f"{root}/")
        if may_follow or not (name in ("write", "truncate", "chmod", "replace") and os.path.islink(followed)):
            with contextlib.suppress(OSError):
                getattr(files, name)(*arguments)


def save_randomly(root, seed, avoided=()):
    """As the person would: in place, or by replacing the file. Returns what they saved."""
    chance = random.Random(seed)
    writable = {kept[1]: kept[0] for mode, kept in snapshot(root).values() if mode.startswith("-rw")}
    paths = [path for path in writable if not any(map(path.count, avoided))]
    saved = set()
    for number, path in enumerate(chance.sample(paths, min(len(paths), 3))):
        text = f"{writable[path].decode()}the person's {number}"
        is_in_place = chance.random() < 0.5 or os.path.lexists(f"{path}.new")
        with contextlib.suppress(PermissionError):
            (Plain().write if is_in_place else Plain().replace)(path, text)
            saved.add(text.encode())
    return saved


def grow(root, seed):
    os.mkdir(root)
    change_randomly(Plain(), root, seed, 30, "write write write mkdir mkdir mkdir symlink link chmod")


def snapshot(root):
    """Each entry's type, mode and contents, and for a file, the first name that it shares its inode with."""
    found, first_names = {}, {}
    for path in entries(root):
        status = os.lstat(path)
        contents = os.readlink(path) if os.path.islink(path) else None
        if stat.S_ISREG(status.st_mode):
            with open(path, "rb") as file:
                contents = (file.read(), first_names.setdefault(status.st_ino, path))
        found[path] = (stat.filemode(status.st_mode), contents)
    return found


if __name__ == "__main__":
    change_randomly(Plain(), sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
