"""Putting shims/shell.py where an engine looks for its shell."""

import os
import shutil
import sys
from collections.abc import Mapping

from ..base import folders
from .presets import Preset


def wrap_shell(preset: Preset, folder: str, variables: Mapping[str, str]) -> dict[str, str]:
    """The variables that lead the engine to it. None at all if no script can be run from that folder."""
    name, path = preset.shell_variable, variables.get("PATH", os.defpath)
    chosen = [] if name == "PATH" else [variables.get(name, ""), variables.get("SHELL", "")]
    usable = [shell for shell in chosen if not preset.shells or os.path.basename(shell) in preset.shells]
    real = next(filter(None, (shutil.which(shell, path=path) for shell in (*usable, *preset.shells, "sh"))), "/bin/sh")
    os.symlink(os.path.abspath(real), f"{folder}/real-shell")
    os.symlink(os.path.realpath(sys.executable), python := f"{folder}/python")
    os.mkdir(f"{folder}/shell")
    script = f"{folder}/shell/{os.path.basename(real)}"
    with open(folders.shipped("shims", "shell.py")) as shim, open(script, "x") as copy:
        copy.write(f"#!{python} -IS\n{shim.read()}")
        os.fchmod(copy.fileno(), 0o700)
    if python.split() != [python] or not os.access(script, os.X_OK):
        return {}
    return {name: f"{folder}/shell:{path}" if name == "PATH" else script}
