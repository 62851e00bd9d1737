"""Engines that are started within a session. Each is known by its first process, its root."""

import itertools
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, TypeVar

from ..policy.engine import Engine, OpenState
from ..policy.machine import MachinePaths
from ..policy.model import Asker, Root, Rule

T = TypeVar("T")


class StartedEngine(NamedTuple):
    engine: Engine
    links: tuple[tuple[str, str], ...] = ()  # its folders' usual places, and where variables have moved them
    # These two end with it.
    rules: tuple[tuple[Rule, ...], ...] = ()  # They stand in for its own guards, and bind only what it starts.
    added_folders: tuple[str, ...] = ()


class PathInMemory(NamedTuple):
    """The path of an exec, before it is written over."""

    address: int
    path: str
    stack: int  # where the caller's began, which an exec changes


class Arrival(NamedTuple):
    """A process whose exec is to make it an engine."""

    call: int
    root: Root
    variables: Mapping[str, str]  # as they were judged
    script: str
    path_at: PathInMemory


def with_their_files(layout: MachinePaths, started: Collection[StartedEngine]) -> MachinePaths:
    def joined(own: tuple[T, ...], more: Iterable[tuple[T, ...]]) -> tuple[T, ...]:
        return tuple(dict.fromkeys(itertools.chain(own, *more)))

    engines = [each.engine for each in started]
    return layout._replace(
        state_patterns=joined(layout.state_patterns, (each.state for each in engines)),
        credential_patterns=joined(layout.credential_patterns, (each.credentials for each in engines)),
        open_state=OpenState(
            *(joined(own, (each.open_state[at] for each in engines)) for at, own in enumerate(layout.open_state))
        ),
        links=joined(layout.links, (each.links for each in started)),
        added_folders=joined(layout.added_folders, (each.added_folders for each in started)),
    )


def may_be_under(root: Root, asker: Asker) -> bool:
    """Nothing tells whose an orphan was, so any that is younger than the engine counts."""
    return root == asker.engine_root or root in asker.lineage or (asker.is_orphan and asker.lineage[-1][1] >= root[1])
