"""Judging a command in the worker that holds its exec, where that can be done at once.

A script may run git or rm a thousand times, and a question to the control process costs as much as the command.
The rules are the same in both places. Whatever they find, or need time for, is left to the control process.
"""

from collections.abc import Mapping, Sequence
from typing import NoReturn

from ..classify.commands import Commands
from ..classify.workspace_view import LiveWorkspace
from ..commands import model
from ..commands.judge import script_reader
from ..state.live_policy import LivePolicy
from .questions import Link, Reading

_MAX_LOOKS = 100


class _TakesTime(Exception):
    pass


class _AtAGlance(LiveWorkspace):
    looks_left = _MAX_LOOKS

    def _look(self) -> None:
        self.looks_left -= 1
        if self.looks_left < 0:
            raise _TakesTime

    def zone(self, real_path: str) -> model.Zone:
        self._look()
        return super().zone(real_path)

    def made(self, real_path: str) -> bool:
        self._look()
        return super().made(real_path)

    def git(self, arguments: Sequence[str], cwd: str, environment: Mapping[str, str] | None = None) -> NoReturn:
        raise _TakesTime

    def read(self, path: str, limit: int) -> NoReturn:
        raise _TakesTime


def is_harmless(
    view: LivePolicy,
    words: Sequence[str],
    cwd: str,
    environment: Mapping[str, str],
    control: Link,
) -> bool:
    world = _AtAGlance(view, "")
    commands = Commands(view, world)
    try:
        if commands.dangers_of_exec(words, cwd, environment) or script_reader(words, cwd, environment, world):
            return False
    except _TakesTime:
        return False
    for reading in commands.readings:
        control.send(Reading(reading))
    return True
