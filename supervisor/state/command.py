"""What a session launches, and what is then run in it."""

from collections.abc import Mapping
from typing import NamedTuple


class Command(NamedTuple):
    program: str
    arguments: list[str]
    environment: dict[str, str]
    cwd: str
    temp: str
    streams: tuple[int, int, int] = (0, 1, 2)
    inherits_descriptors: bool = False
    file_bytes: int | None = None
    replaced: Mapping[str, str | None] = {}  # what the variables that a preset has set were before


class Exec(NamedTuple):
    words: list[str]  # with the name that the program file was found under in first place
    watched_as: str  # the name under which the command rules know it, if they do
    environment: dict[str, str]
    is_issued: bool  # by the engine itself, and not by a command beneath it
    is_ruled: bool  # The level or a `bash` rule may have a say.

    @property
    def as_watched(self) -> list[str]:
        return [self.watched_as or self.words[0], *self.words[1:]]
