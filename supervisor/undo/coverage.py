"""What the policy's patterns say of a path, for undo and diff."""

import functools

from ..base import folders
from ..policy.machine import MachinePaths
from ..policy.model import Ruleset
from ..policy.path_labels import PathLabeler
from ..settings.shipped import path_patterns


@functools.lru_cache(maxsize=8)
def _labeler(home: str, workspace: str | None, keys: tuple[str, ...] = ()) -> PathLabeler:
    return PathLabeler(MachinePaths(home, workspace), Ruleset(keys=keys), path_patterns())


def has_a_tools_name(path: str, workspace: str | None) -> bool:
    """Whether it is, or lies in, a folder with a name that only a tool gives, such as node_modules."""
    return _labeler(folders.home(), workspace).match(path).summary.in_tools_folder


def key_style(path: str, workspace: str | None, more_keys: tuple[str, ...]) -> str | None:
    """The `style` of keys.yaml, or None for what is no key."""
    key = _labeler(folders.home(), workspace, more_keys).match(path).summary.key
    return key.style if key else None
