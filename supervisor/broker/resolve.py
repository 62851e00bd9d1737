"""Following a path as the caller would, and pinning where it ends.

Each step is taken from a descriptor and follows no link unseen. The real name is then read back from the pinned
folder, so what is judged is what will be used, whatever is renamed meanwhile.
"""

import errno
import os
import stat

from ..kernel import files
from ..kernel.entry import MAX_LINKS, PIN_A_FOLDER, PROCESS_PATH, Entry
from ..kernel.libc import AT_FDCWD, fail, signed
from .call import Call

_DELETED = " (deleted)"


def pinned(call: Call, entry: Entry) -> Entry:
    """For calls that follow links, which a swap of the name would otherwise lead astray."""
    entry.existing()
    if not entry.name:
        return entry
    pin = call.hold(os.open(entry.name, os.O_PATH | os.O_NOFOLLOW, dir_fd=entry.folder))
    return entry._replace(folder=pin, name="", status=os.fstat(pin))


def name_of(descriptor: int) -> str:
    return os.readlink(f"/proc/self/fd/{descriptor}")


def of_pin(pin: int, links: tuple[str, ...] = (), descriptor: int | None = None) -> Entry:
    path = name_of(pin)
    if path.endswith(_DELETED) and not os.path.lexists(path):
        path = path.removesuffix(_DELETED)
    return Entry(pin, "", path, os.fstat(pin), "", links, descriptor)


def pin_descriptor(call: Call, number: int) -> int:
    link = "cwd" if signed(number) == AT_FDCWD else f"fd/{signed(number)}"
    try:
        return call.hold(os.open(f"/proc/{call.thread}/{link}", os.O_PATH))
    except FileNotFoundError:
        fail(errno.EBADF)


def of_descriptor(call: Call, number: int) -> Entry:
    return of_pin(pin_descriptor(call, number))


def resolve(call: Call, base: int, path: str, follow: bool, keep_dots: bool = False) -> Entry:
    """`keep_dots` is for calls that make or remove a name: to them a last . or .. is an error, not a folder."""
    if not path:
        fail(errno.ENOENT)
    entry = _without_links(call, base, path)
    if entry and not (follow and entry.status and stat.S_ISLNK(entry.status.st_mode)):
        return entry
    folder = AT_FDCWD if path[0] == "/" else pin_descriptor(call, base)
    budget, slash = [MAX_LINKS], ""
    names: tuple[str, ...] = ()
    while True:
        trimmed = path.rstrip("/")
        slash = slash or path[len(trimmed) :][:1]
        cut = trimmed.rfind("/") + 1
        head, name = (trimmed[:cut], trimmed[cut:]) if trimmed else ("/", ".")
        if name in (".", "..") and not keep_dots:
            return of_pin(_enter(call, folder, head + name, budget), names)
        folder = _enter(call, folder, head, budget) if head else folder
        where = name_of(folder)
        whole = f"{where}/{name}" if where != "/" else f"/{name}"
        try:
            status = os.lstat(name, dir_fd=folder)
        except FileNotFoundError:
            return Entry(folder, name, whole, None, slash, names)
        if not stat.S_ISLNK(status.st_mode) or not (follow or (slash and not keep_dots)):
            return Entry(folder, name, whole, status, slash, names)
        target = _follow(call, folder, name, where, budget)
        if isinstance(target, int):
            is_own = where.endswith("/fd") and where.split("/")[2] in (str(call.pid()), str(call.thread))
            return of_pin(target, names, int(name) if is_own else None)._replace(slash=slash)
        path, names = target, (*names, whole)


def is_normal(path: str) -> bool:
    has_dots = "/." in path and ("/./" in path or "/../" in path or path.endswith(("/.", "/..")))
    return not has_dots and "//" not in path and path[-1:] not in ("/", "")


def _without_links(call: Call, base: int, path: str) -> Entry | None:
    """The usual case: if the folder can be pinned by its spelling with no link allowed, that is its real name."""
    whole = call.worker.callers.spelled_out(call.thread, base, path)
    head, _, name = whole.rpartition("/")
    folder = files.try_openat2(AT_FDCWD, head or "/", PIN_A_FOLDER) if is_normal(whole) else -1
    if folder < 0:
        return None
    call.held.append(folder)
    try:
        return Entry(folder, name, whole, os.lstat(name, dir_fd=folder))
    except FileNotFoundError:
        return Entry(folder, name, whole, None)


def _enter(call: Call, folder: int, path: str, budget: list[int]) -> int:
    """Pin the folder at `path`. With no link on the way, that is one call."""
    entered = files.try_openat2(folder, path, PIN_A_FOLDER)
    if entered >= 0:
        return call.hold(entered)
    if entered != -errno.ELOOP:
        fail(-entered)
    names = [name for name in path.split("/") if name]
    for name in ["/", *names] if path[0] == "/" else names:
        entered = files.try_openat2(folder, name, PIN_A_FOLDER)
        if entered == -errno.ELOOP:
            target = _follow(call, folder, name, name_of(folder), budget)
            folder = target if isinstance(target, int) else _enter(call, folder, target, budget)
        else:
            folder = call.hold(entered) if entered >= 0 else fail(-entered)
    return folder


def _follow(call: Call, folder: int, name: str, where: str, budget: list[int]) -> str | int:
    """A link's text as the caller would see it, or a pin of what one of /proc's magic links leads to."""
    budget[0] -= 1
    if budget[0] < 0:
        fail(errno.ELOOP)
    if where == "/proc" and name in ("self", "thread-self"):
        return str(call.pid()) if name == "self" else f"{call.pid()}/task/{call.thread}"
    if process := PROCESS_PATH.fullmatch(where):
        if not call.may_look_into(int(process[1])):
            fail(errno.EACCES)
        return call.hold(os.open(name, os.O_PATH, dir_fd=folder))
    try:
        return os.readlink(name, dir_fd=folder)
    except OSError as error:
        if error.errno != errno.EINVAL:
            raise
        return name  # It is no longer a link, so look again.
