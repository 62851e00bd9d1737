"""Whether an engine that starts within a session may have its login with no card.

Whoever starts it chooses its variables, flags and folder, and with those could make it give the login away.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from ..base import data_cache
from ..base.folders import ancestors
from ..base.text import text_of
from ..classify.workspace_view import LiveWorkspace
from ..kernel import procfs
from ..policy.engine_commands import SHELLS
from ..policy.path_labels import Zone
from ..state.command import Command
from .presets import Preset

_MAX_SHOWN = 200


def is_out_of_reach(path: str, world: LiveWorkspace) -> bool:
    """Whether it lies where the session's commands write nothing unasked."""
    labels = world.labels(real := os.path.realpath(path))
    is_kept = labels.zone in (Zone.SYSTEM, Zone.OUTSIDE) or (labels.zone is Zone.STATE and labels.owner is not None)
    return is_kept and not world.made(real)


def is_the_persons_shell(root: int, launched: Command, world: LiveWorkspace) -> bool:
    """The session's own program is a shell that the person types in, or a shell script of theirs from outside."""
    words, is_a_script = procfs.arguments(root), text_of(launched.program, 2) == "#!"
    given = [launched.program, *launched.arguments[1:]] if is_a_script else launched.arguments
    if is_a_script:  # Its first line may give the shell an option.
        words = [words[0], *words[-len(given) :]]
    variables = procfs.variables(root).items() - {("", "")}
    is_as_launched = words[is_a_script:] == given and variables <= launched.environment.items()
    if not (is_as_launched and os.path.basename(os.readlink(f"/proc/{root}/exe")) in SHELLS):
        return False
    if all(word in ("-i", "-l", "--login", "--norc", "--noprofile") for word in words[1:]):
        return os.isatty(launched.streams[0])
    return not words[1].startswith(("-", "+")) and is_out_of_reach(os.path.join(launched.cwd, words[1]), world)


def doubts(start: Command, preset: Preset, begun_with: Command, world: LiveWorkspace) -> Iterator[str]:
    """What is unusual about a start, as lines for a card. `begun_with` started the engine or shell above it."""
    if not all(is_out_of_reach(path, world) for path in (start.program, os.path.dirname(start.program))):
        yield f"the session can change its program, {start.program}"
    is_new = any(map(world.made, ancestors(start.cwd)))  # Settings in such a folder have raised no card.
    if start.cwd != begun_with.cwd and (is_new or world.labels(start.cwd).zone is not Zone.WORKSPACE):
        yield f"it takes its project's settings from {start.cwd}"
    for word in _unlisted_arguments(start.arguments[1:], preset):
        yield f"it is given {word[:_MAX_SHOWN]}"
    for entry in _unlisted_variables(start.environment, begun_with, world):
        yield f"it is given {entry[:_MAX_SHOWN]}"


def _unlisted_arguments(arguments: Sequence[str], preset: Preset) -> Iterator[str]:
    listed, has_begun, takes_value = data_cache.load("engine_starts.yaml"), False, False
    for at, word in enumerate(arguments):
        if word.startswith("-") and word != "-":
            flag, has_value, _ = word.partition("=")
            if flag not in listed["flags"]:
                yield " ".join(arguments[at : at + 2])
            takes_value = listed["flags"].get(flag, True) and not has_value
            continue
        is_plain = has_begun or takes_value or " " in word or word in listed["subcommands"]
        is_more_than_a_prompt = word.startswith(("@", "/"))  # a file to attach, or one of the engine's commands
        if (
            is_more_than_a_prompt
            or not is_plain
            or (not has_begun and word in (*preset.subcommands, *preset.installers))
        ):
            yield word
        has_begun, takes_value = has_begun or not takes_value, False


def _unlisted_variables(variables: Mapping[str, str], begun_with: Command, world: LiveWorkspace) -> Iterator[str]:
    listed, before = data_cache.load("engine_starts.yaml")["variables"], begun_with.environment
    for name, value in variables.items() - before.items() - begun_with.replaced.items():
        if name == "PATH":
            added = set(value.split(":")) - set(before.get(name, "").split(":"))
            yield from (f"{each} on PATH" for each in added if each[:1] != "/" or not is_out_of_reach(each, world))
        elif (entry := f"{name}={value}") not in begun_with.arguments and not any(
            re.fullmatch(pattern, entry) for pattern in listed
        ):
            yield entry
