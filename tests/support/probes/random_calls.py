"""Make random file calls in the current folder, and print each result and the final tree: random_calls.py SEED..."""

import contextlib
import ctypes
import errno
import fcntl
import os
import random
import stat
import sys

libc = ctypes.CDLL(None, use_errno=True)
NAMES = ["a", "b", "c", "d", "build", "é\udcff"]
OPEN_FLAGS = [os.O_CREAT, os.O_CREAT, os.O_EXCL, os.O_TRUNC, os.O_APPEND, os.O_NOFOLLOW, os.O_DIRECTORY, os.O_CLOEXEC]
MODES = [0o777, 0o755, 0o700, 0o644, 0o600, 0o500, 0o444]


def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "")
    return result


class Calls:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.held = []

    def path(self):
        pick = self.random
        parts = pick.choices(NAMES, k=pick.choice([1, 1, 1, 2, 2, 3]))
        if pick.random() < 0.15:
            parts.insert(pick.randrange(1, len(parts) + 1), pick.choice([".", "..", ""]))
        start = pick.choices(["", "./", os.getcwd() + "/", "/proc/self/cwd/"], [12, 1, 2, 1])[0]
        return pick.choices([start + "/".join(parts), "", "x" * 300], [80, 1, 1])[0]

    def base(self):
        return self.random.choice(self.held) if self.held and self.random.random() < 0.25 else None

    def at(self):
        # With two faulty paths in one call, which errno wins is not promised, so these are never too long.
        base = self.base()
        return -100 if base is None else base, os.fsencode(self.path()[:250])

    def do_open(self):
        flags = self.random.choice([os.O_RDONLY, os.O_RDONLY, os.O_WRONLY, os.O_RDWR]) | os.O_NONBLOCK
        for flag in self.random.sample(OPEN_FLAGS, self.random.randrange(3)):
            flags |= flag
        opened = checked(libc.openat(*self.at(), flags, self.random.choice(MODES)))
        self.held.append(opened)
        if len(self.held) > 4:
            os.close(self.held.pop(0))
        if flags & os.O_ACCMODE and stat.S_ISREG(os.fstat(opened).st_mode):
            os.write(opened, self.random.randbytes(3))
        shown = fcntl.fcntl(opened, fcntl.F_GETFL) & (os.O_ACCMODE | os.O_APPEND | os.O_NONBLOCK)
        return opened, shown, os.get_inheritable(opened), os.fstat(opened).st_mode

    def do_read(self):
        path = self.path()
        if os.path.exists(path) and stat.S_ISFIFO(os.stat(path).st_mode):
            return None
        with open(path, "rb") as file:
            return file.read(), os.get_blocking(file.fileno())

    def do_reopen(self):
        os.close(os.open(f"/proc/self/fd/{self.base() or 999}", os.O_RDONLY | os.O_NONBLOCK))

    def do_tmpfile(self):
        opened = os.open(".", os.O_TMPFILE | os.O_WRONLY, 0o640)
        try:
            checked(libc.linkat(-100, b"/proc/self/fd/%d" % opened, *self.at(), 0x400))
        finally:
            os.close(opened)

    def do_list(self):
        return sorted(os.listdir(self.path()))

    def do_mkdir(self):
        os.mkdir(self.path(), self.random.choice(MODES[:3]), dir_fd=self.base())

    do_mkdir_again = do_mkdir

    def do_mkfifo(self):
        os.mkfifo(self.path(), 0o666, dir_fd=self.base())

    def do_symlink(self):
        os.symlink("/".join(self.random.choices(NAMES, k=self.random.randint(1, 2))), self.path(), dir_fd=self.base())

    def do_link(self):
        checked(libc.linkat(*self.at(), *self.at(), self.random.choice([0, 0x400])))

    def do_unlink(self):
        os.unlink(self.path(), dir_fd=self.base())

    def do_rmdir(self):
        os.rmdir(self.path(), dir_fd=self.base())

    def do_rename(self):
        checked(libc.renameat2(*self.at(), *self.at(), self.random.choice([0, 0, 1, 2])))

    def do_truncate(self):
        os.truncate(self.path(), self.random.randrange(6))

    def do_chmod(self):
        os.chmod(self.base() or self.path(), self.random.choice(MODES) | 0o100)

    def do_chown(self):
        os.chown(self.path(), -1, os.getgid(), follow_symlinks=self.random.random() < 0.5)

    def do_utime(self):
        path, follow = self.path(), self.random.random() < 0.5
        os.utime(path, ns=(5, self.random.randrange(10**12)), follow_symlinks=follow)
        return os.stat(path, follow_symlinks=follow).st_mtime_ns

    def do_xattr(self):
        path = self.path()
        os.setxattr(path, "user.x", b"1", os.XATTR_CREATE) if self.random.random() < 0.6 else os.removexattr(
            path, "user.x"
        )
        return os.listxattr(path)

    def do_umask(self):
        os.umask(self.random.choice([0, 0o022, 0o077]))


def tree(folder):
    for name in sorted(os.listdir(folder)):
        path = f"{folder}/{name}"
        status = os.lstat(path)
        content = os.readlink(path) if stat.S_ISLNK(status.st_mode) else None
        if stat.S_ISREG(status.st_mode):
            with contextlib.suppress(PermissionError), open(path, "rb") as file:
                content = file.read()
        print(ascii((path, oct(status.st_mode), status.st_nlink, content)))
        if stat.S_ISDIR(status.st_mode):
            tree(path)


top = os.getcwd()
for seed in sys.argv[1:]:
    # Deep enough that no number of .. gets out, and no link is long enough to either.
    os.makedirs(f"{top}/{seed}/deep/er")
    os.chdir(f"{top}/{seed}/deep/er")
    calls = Calls(int(seed))
    names = sorted(name for name in dir(calls) if name.startswith("do_"))
    for step in range(400):
        name = calls.random.choice(names)
        try:
            result = getattr(calls, name)()
        except OSError as error:
            result = errno.errorcode[error.errno]
        print(seed, step, name, ascii(result))
    os.chdir(top)
    tree(seed)
