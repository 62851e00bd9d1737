"""Letting a person's own agent write a profile, in a sandboxed scratch folder."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence

from ..base import folders
from ..base.errors import StoplineError
from ..base.text import quoted
from ..settings.model import Profile
from ..settings.profiles import NAME_PATTERN, read_profile, users_folder
from ..settings.yaml_tree import read_source

DRAFT = "profile.md"
_INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


def run_engine(scratch: str, command: Sequence[str]) -> int:
    for name in _INSTRUCTION_FILES:
        shutil.copyfile(folders.shipped("profiles", "drafting.md"), os.path.join(scratch, name))
    # The session starts elsewhere, so ./my-agent must be found from here.
    program = os.path.abspath(command[0]) if "/" in command[0] else command[0]
    # -P: the scratch folder is the engine's, and must not be on the supervisor's import path.
    line = [sys.executable, "-P", "-m", "stopline", "run", "--", program, *command[1:]]
    usual = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is meant for the engine.
    try:
        return subprocess.run(line, cwd=scratch, env={**os.environ, "PWD": scratch}).returncode
    finally:
        signal.signal(signal.SIGINT, usual)


def read_draft(scratch: str) -> tuple[Profile, bytes] | None:
    """The profile as it would be saved, and its bytes. The engine wrote it, so nothing about it is taken on trust."""
    file = os.path.join(scratch, DRAFT)
    if os.path.islink(file):
        raise StoplineError(f"{file} is a link, not a profile")
    source = read_source(file)
    if source is None:
        return None
    draft = read_profile(source, file)
    name = draft.title.lower()
    if not re.fullmatch(NAME_PATTERN, name):
        raise StoplineError(f"{file}: bad name {quoted(draft.title)}; use letters, digits and dashes")
    return read_profile(source, os.path.join(users_folder(), f"{name}.md")), source
