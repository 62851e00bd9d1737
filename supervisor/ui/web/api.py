"""What the page can ask and do. Every argument is text."""

import inspect
from collections.abc import Callable
from typing import Any

from . import cards, changes, grants, permissions, settings, workspaces
from .wire import Json


def check_arguments(function: Callable[..., Any], arguments: Any) -> None:
    inspect.signature(function).bind(**arguments)
    if not all(isinstance(value, str) for value in arguments.values()):
        raise TypeError("every argument must be text")


def _by_name(*functions: Callable[..., Json]) -> dict[str, Callable[..., Json]]:
    return {function.__name__: function for function in functions}


QUERIES = _by_name(
    workspaces.workspaces,
    permissions.records,
    grants.grants,
    settings.rules,
    settings.profiles,
    changes.changes,
    changes.checkpoints,
    changes.writers,
    changes.diff,
    changes.undo_preview,
)
ACTIONS = _by_name(cards.answer, cards.end_session, grants.revoke, settings.select_profile, changes.undo)
