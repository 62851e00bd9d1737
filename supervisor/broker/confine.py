"""The engine's last steps before exec: the floor, the filter, and then the program."""

import errno
import os
import resource
import signal
from typing import NoReturn

from ..base.errors import StoplineError
from ..base.text import printable
from ..kernel import landlock, privileges, requirements, seccomp
from ..state.command import Command

# Exec needs both rights from the floor, so it is the broker alone that guards reading.
_FLOOR = {"/": landlock.EXECUTE | landlock.READ_FILE}
# TIOCGPTPEER opens a pty's other end with no path for the broker to judge. It takes a master that the caller holds.
_OWN_PTYS = {"/dev/pts": landlock.READ_FILE | landlock.WRITE_FILE | landlock.IOCTL_DEV}


def enter(command: Command, filters: seccomp.Filter) -> int:
    """Returns the listener."""
    os.chdir(command.cwd)
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and that would be inherited.
        signal.signal(number, signal.SIG_DFL)
    if command.file_bytes is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (command.file_bytes, command.file_bytes))
    privileges.drop()
    landlock.enter_floor(_FLOOR | (_OWN_PTYS if os.path.isdir("/dev/pts") else {}))
    try:
        return seccomp.install(filters)
    except OSError as error:
        raise StoplineError(requirements.listener_problem(error)) from None


def become(command: Command) -> NoReturn:
    try:
        try:
            os.execve(command.program, command.arguments, command.environment)
        except OSError as error:
            if error.errno != errno.ENOEXEC:
                raise
            os.execve("/bin/sh", ["sh", command.program, *command.arguments[1:]], command.environment)
    except OSError as error:
        os.write(2, f"stopline: {printable(command.arguments[0])}: {error.strerror}\n".encode())
        os._exit(127 if error.errno == errno.ENOENT else 126)
