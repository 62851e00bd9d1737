"""System V IPC, which has no names for Landlock to guard. A session may use only the objects that it created."""

import ctypes
import errno
from collections.abc import Callable

from ...kernel.libc import checked, fail, libc, signed
from ...state.shared_memory import Mark
from ..call import Call

_IPC_CREAT, _IPC_EXCL = 0o1000, 0o2000
# IPC_INFO and the *_STAT and *_INFO commands, which take an index into the kernel's table in place of an id.
_BY_INDEX = {"shm": (3, 13, 14, 15), "sem": (3, 18, 19, 20), "msg": (3, 11, 12, 13)}


def _get(call: Call, family: str, key: int, flags: int, get: Callable[[int], int]) -> int:
    marks, flags = call.view.shared.marks, signed(flags)
    if not signed(key) or flags & _IPC_CREAT:
        try:
            created = checked(get(flags | _IPC_EXCL))
            marks.set(Mark.IPC_OBJECT, (family, created))
            return created
        except FileExistsError:
            if flags & _IPC_EXCL:
                raise
    found = checked(get(flags & ~_IPC_CREAT))
    return found if marks.has(Mark.IPC_OBJECT, (family, found)) else fail(errno.EACCES)


def shmget(call: Call, key: int, size: int, flags: int, *_: int) -> int:
    return _get(call, "shm", key, flags, lambda flags: libc.shmget(signed(key), ctypes.c_size_t(size), flags))


def semget(call: Call, key: int, count: int, flags: int, *_: int) -> int:
    return _get(call, "sem", key, flags, lambda flags: libc.semget(signed(key), signed(count), flags))


def msgget(call: Call, key: int, flags: int, *_: int) -> int:
    return _get(call, "msg", key, flags, lambda flags: libc.msgget(signed(key), flags))


def _user(family: str, command_at: int | None = None) -> Callable[..., None]:
    def use(call: Call, *arguments: int) -> None:
        is_by_index = command_at is not None and arguments[command_at] & 0xFF in _BY_INDEX[family]
        if is_by_index or not call.view.shared.marks.has(Mark.IPC_OBJECT, (family, signed(arguments[0]))):
            fail(errno.EACCES)
        call.let_through()

    return use


shmat, shmctl = _user("shm"), _user("shm", 1)
semop, semtimedop, semctl = _user("sem"), _user("sem"), _user("sem", 2)
msgsnd, msgrcv, msgctl = _user("msg"), _user("msg"), _user("msg", 1)
