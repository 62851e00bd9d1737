"""What a kernel can lack, and the remedy for each."""

import errno
import os

from ..base.errors import StoplineError
from . import landlock

_NEWER_KERNEL = f"Stopline needs Linux 5.19 or newer, and this is {os.uname().release}"


def landlock_version() -> int:
    try:
        version = landlock.abi()
    except OSError as error:
        if error.errno == errno.ENOSYS and "STOPLINE_SESSION" in os.environ:
            raise StoplineError(
                "sessions can't be nested, and this is inside one. Run the command as it is: it is guarded already"
            ) from None
        remedy = {
            errno.EOPNOTSUPP: "it is turned off. Add `landlock` to `lsm=` on the kernel's command line, and reboot",
            errno.ENOSYS: f"the kernel lacks it, or a sandbox around this one hides it. {_NEWER_KERNEL}, built with "
            "CONFIG_SECURITY_LANDLOCK. If this is inside a Stopline session, run it outside: sessions can't be nested",
        }.get(
            error.errno or 0, f"{error.strerror}. In a container, use a seccomp profile that allows the landlock calls"
        )
        raise StoplineError(f"Landlock is not available: {remedy}") from None
    if version < landlock.MINIMUM_ABI:
        raise StoplineError(f"this kernel's Landlock is too old. {_NEWER_KERNEL}")
    return version


def listener_problem(error: OSError) -> str:
    remedy = {
        errno.EBUSY: "something around this process already traps its system calls, and Linux allows only one such "
        "supervisor. Run Stopline outside the other sandbox. On WSL2, set networkingMode=nat in .wslconfig",
        errno.EINVAL: f"{_NEWER_KERNEL}, built with CONFIG_SECCOMP_FILTER",
    }.get(error.errno or 0, f"{error.strerror}. In a container, use a seccomp profile that allows seccomp()")
    return f"can't listen for system calls: {remedy}"


def descriptor_problem(error: OSError) -> str:
    return (
        f"can't reach into the session's processes (pidfd_getfd: {error.strerror}). In Docker or Podman, start the "
        "container with --cap-add SYS_PTRACE. Elsewhere, set the sysctl kernel.yama.ptrace_scope to 0 or 1"
    )
