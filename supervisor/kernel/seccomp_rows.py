"""The rows of a table of calls, and compiling them into filters."""

import errno
import os
from typing import Literal, NamedTuple

from ..base.errors import StoplineError
from .files import memory_file
from .seccomp import Filter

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
