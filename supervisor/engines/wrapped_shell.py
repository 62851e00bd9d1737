"""Putting shims/shell.py where an engine looks for its shell."""

import marshal
import os
import pwd
import shlex
import shutil
import sys
from collections.abc import Mapping
from importlib.machinery import SourceFileLoader

from ..base import folders
from .presets import Preset

_AT_START = "BASH_ENV"
# The variable that leads to a start-up file, that file, the variable with the line of -c, how to read the shell's own
# arguments, and the user's file.
_STARTS = {
    "bash": (_AT_START, "bashenv", "BASH_EXECUTION_STRING", "mapfile -d '' arguments </proc/$$/cmdline", "{own}"),
    "zsh": ("ZDOTDIR", ".zshenv", "ZSH_EXECUTION_STRING",
            'arguments=("${(@0)$(</proc/$$/cmdline)}"); shift -p arguments', "{folder}/.zshenv"),
}  # fmt: skip


def wrap_shell(preset: Preset, folder: str, variables: Mapping[str, str]) -> dict[str, str]:
    """The variables that lead the engine to it. None at all if no script can be run from that folder."""
    name, path = preset.shell_variable, variables.get("PATH", os.defpath)
    chosen = {"PATH": [], _AT_START: _login_shell()}.get(name, [variables.get(name, ""), variables.get("SHELL", "")])
    usable = [shell for shell in chosen if not preset.shells or os.path.basename(shell) in preset.shells]
    real = next(filter(None, (shutil.which(shell, path=path) for shell in (*usable, *preset.shells, "sh"))), "/bin/sh")
    os.symlink(os.path.abspath(real), f"{folder}/real-shell")
    os.symlink(os.path.realpath(sys.executable), python := f"{folder}/python")
    os.mkdir(f"{folder}/shell")
    script = f"{folder}/shell/{os.path.basename(real)}"
    # Python compiles a script anew each time, which would double its start.
    code = SourceFileLoader("shell", folders.shipped("shims", "shell.py")).get_code("shell")
    with open(compiled := f"{folder}/shell.code", "xb") as file:
        marshal.dump(code, file)
    with open(script, "x") as copy:
        copy.write(f"#!{python} -IS\nimport marshal\nexec(marshal.loads(open({compiled!a}, 'rb').read()))\n")
        os.fchmod(copy.fileno(), 0o700)
    if python.split() != [python] or not os.access(script, os.X_OK):
        return {}
    if name == _AT_START:
        return _hand_over_at_start(script, folder, variables)
    return {name: f"{folder}/shell:{path}" if name == "PATH" else script}


def _login_shell() -> list[str]:
    try:
        return [pwd.getpwuid(os.getuid()).pw_shell]
    except KeyError:
        return []


def _hand_over_at_start(script: str, folder: str, variables: Mapping[str, str]) -> dict[str, str]:
    """For an engine that can't be told which shell to start. The real one reads this first, and runs the script."""
    name, file, line, read_arguments, users_file = _STARTS[os.path.basename(script)]
    own = variables.get(name)
    restore = f"unset {name}" if own is None else f"{name}={shlex.quote(own)}"
    with open(f"{folder}/{file}", "x") as start:
        is_no_hook = f"${line} != *{shlex.quote(folders.shipped('shims'))}*"
        print(f"if [[ -n ${{{line}-}} && {is_no_hook} ]]; then {restore}; {read_arguments}", file=start)
        # With no exec, cards still show the line that the engine issued.
        print(f'{shlex.quote(script)} "${{arguments[@]:1}}"; exit; fi', file=start)
        users_file = shlex.quote(users_file.format(own=own or "", folder=own or variables.get("HOME", "")))
        print(f"if [ -r {users_file} ]; then . {users_file}; fi", file=start)
    return {name: folder if name == "ZDOTDIR" else f"{folder}/{file}"}
