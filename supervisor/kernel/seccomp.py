"""Compiling the table of calls into filters, and loading them."""

import ctypes
import errno
import functools
import os
import struct
from collections.abc import Callable
from typing import Literal, NamedTuple

from ..base import data_cache
from ..base.errors import StoplineError
from .files import memory_file
from .libc import checked, syscall, syscall_number

_SECCOMP = syscall_number(x86_64=317, aarch64=277)
_SET_MODE_FILTER = 1
_FLAG_NEW_LISTENER, _FLAG_WAIT_KILLABLE_RECV, _FLAG_RESTART_BEFORE_RECV = 8, 32, 64
_OPTIMIZE_AS_BINARY_TREE = 2
_API_WITH_NOTIFY = 6

Fate = Literal["allow", "trap"] | int  # or an errno


class When(NamedTuple):
    """A test of one argument's register."""

    argument: int
    test: Literal["masked", "nonzero"]
    mask: int = 0
    value: int = 0


def equals(argument: int, value: int) -> When:
    return When(argument, "masked", 0xFFFFFFFF, value)


def has(argument: int, flag: int) -> When:
    return When(argument, "masked", flag, flag)


def lacks(argument: int, flag: int) -> When:
    return When(argument, "masked", flag, 0)


class Row(NamedTuple):
    call: str
    fate: Fate
    when: tuple[When, ...] = ()


class Filter(NamedTuple):
    allow_list: bytes
    exceptions: bytes
    trapped: dict[int, str]  # by this architecture's numbers


def cached_filter(name: str, table_file: str, rows: Callable[[], tuple[list[Row], list[Row]]]) -> Filter:
    """`rows` gives the allow-list and its exceptions. It is asked again only when `table_file` has changed."""
    machine = os.uname().machine
    if _SECCOMP < 0 or struct.calcsize("P") != 8:
        raise StoplineError(f"Stopline needs 64-bit Python on x86-64 or arm64, and this machine is {machine}")
    source = _source(table_file) + _source(__file__)
    return Filter._make(
        data_cache.cached(f"filter {name} {machine}", source, lambda: list(compile_filter(*rows(), machine)))
    )


@functools.cache
def _source(file: str) -> bytes:
    """Read at launch, since the install may be another by the time that a second filter is needed."""
    with open(file, "rb") as opened:
        return opened.read()


def compile_filter(allowed: list[Row], exceptions: list[Row], machine: str) -> Filter:
    try:
        import pyseccomp
    except (OSError, RuntimeError) as error:
        raise StoplineError(
            f"libseccomp is missing ({error}). Install your distribution's libseccomp2 package"
        ) from None

    pyseccomp.set_api(_API_WITH_NOTIFY)  # Whether the kernel can is found out when the filter is loaded.
    architecture = getattr(pyseccomp.Arch, machine.upper())
    numbers = {row.call: pyseccomp.resolve_syscall(architecture, row.call) for row in allowed + exceptions}
    fates = {"allow": pyseccomp.ALLOW, "trap": pyseccomp.NOTIFY}

    def export(rows: list[Row], default: int) -> bytes:
        program = pyseccomp.SyscallFilter(default)
        if machine != os.uname().machine:
            program.add_arch(architecture)
            program.remove_arch(pyseccomp.Arch.NATIVE)
        program.set_attr(pyseccomp.Attr.ACT_BADARCH, pyseccomp.ERRNO(errno.ENOSYS))
        program.set_attr(pyseccomp.Attr.CTL_OPTIMIZE, _OPTIMIZE_AS_BINARY_TREE)
        for call, fate, when in rows:
            if numbers[call] >= 0:  # Otherwise this architecture lacks the call, or this libseccomp is older than it.
                tests = [
                    pyseccomp.Arg(index, pyseccomp.NE, 0)
                    if test == "nonzero"
                    else pyseccomp.Arg(index, pyseccomp.MASKED_EQ, mask, value)
                    for index, test, mask, value in when
                ]
                program.add_rule(pyseccomp.ERRNO(fate) if isinstance(fate, int) else fates[fate], call, *tests)
        with open(memory_file(), "w+b") as file:
            program.export_bpf(file)
            file.seek(0)
            return file.read()

    trapped = {numbers[row.call]: row.call for row in allowed if row.fate == "trap" and numbers[row.call] >= 0}
    return Filter(export(allowed, pyseccomp.ERRNO(errno.ENOSYS)), export(exceptions, pyseccomp.ALLOW), trapped)


def can_restart_calls() -> bool:
    """Since Linux 7.4, a signal never fails a trapped call that no worker has received yet."""
    syscall(_SECCOMP, _SET_MODE_FILTER, _FLAG_NEW_LISTENER | _FLAG_RESTART_BEFORE_RECV, None)
    return ctypes.get_errno() == errno.EFAULT  # The flags are checked before the program is read.


def install(filters: Filter) -> int:
    """Returns the listener, if the filter traps anything."""
    # Without WAIT_KILLABLE_RECV a signal could abort a call that the broker has already performed.
    flags = _FLAG_NEW_LISTENER | _FLAG_WAIT_KILLABLE_RECV | _FLAG_RESTART_BEFORE_RECV * can_restart_calls()
    listener = _load(filters.allow_list, flags if filters.trapped else 0)
    _load(filters.exceptions, 0)
    return listener


def _load(program: bytes, flags: int) -> int:
    instructions = ctypes.create_string_buffer(program, len(program))
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    return checked(syscall(_SECCOMP, _SET_MODE_FILTER, flags, header))
