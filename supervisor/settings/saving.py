"""The changes that Stopline's own commands make to the settings."""

import os

from ..base.atomic_write import replace_file
from ..base.errors import StoplineError
from . import consent
from .config import read_config, users_file
from .edit import Changes, with_changes
from .layers import project_file, trust_subject
from .yaml_tree import read_source


def select_profile(name: str) -> str:
    """Returns the file that was changed."""
    file = users_file()
    _change(file, read_source(file) or b"", {"profile": name})
    return file


def file_for_rules(workspace: str | None) -> str:
    return project_file(workspace) if workspace else users_file()


def add_settings(workspace: str | None, changes: Changes) -> bool:
    """Whether they are in force. Saving them never lends trust to what else a project's file holds."""
    file = file_for_rules(workspace)
    if workspace and os.path.islink(file):  # A project could point it at any file of the person's.
        raise StoplineError(f"{file} is a link, so it was left alone; add the rules by hand")
    before = read_source(file) or b""
    after = _change(file, before, changes)
    if workspace is None:
        return True
    if before and not consent.is_given(trust_subject(file), before):
        return False
    consent.give(trust_subject(file), after)
    return True


def _change(file: str, before: bytes, changes: Changes) -> bytes:
    after = with_changes(before, file, changes)
    read_config(after, file)
    replace_file(file, after)
    return after
