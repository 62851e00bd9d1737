"""Plain facts about a shell line, for the user's own rules. Nothing here looks at the disk."""

import contextlib
import os
from collections.abc import Iterator, Mapping

from ..find import FindCommand
from ..index import program_name
from ..invocation import VAGUE, Access, Invocation, Unreadable, plain
from ..launchers import reached
from ..model import EMPTY_WORKSPACE
from .parse import parse_line
from .walk import Walk

_PLAIN_PARTS = frozenset({"command_name", "word", "number", "string", "string_content", "raw_string", "concatenation"})


def simple_commands(line: str) -> list[list[str]]:
    """Each simple command's words, at any depth and behind launchers. A word that can't be known keeps its spelling."""
    return [list(map(plain, call.argv)) for call in _survey(line, VAGUE, {})[0]]


def has_shell_syntax(line: str) -> bool:
    """Whether the line is more than one program with fixed words."""
    try:
        root = parse_line(line)
    except Unreadable:
        return True
    if root.has_error or [child.type for child in root.children] not in ([], ["command"]):
        return True
    pending = [part for command in root.children for part in command.named_children]
    while pending:
        node = pending.pop()
        if node.type not in _PLAIN_PARTS or (node.type == "word" and set(node.text or b"") & set(b"*?[{")):
            return True
        pending += node.named_children
    return False


def redirections(line: str, cwd: str, environment: Mapping[str, str]) -> list[tuple[Access, str]]:
    """The absolute paths that the line's shells would open. Those that only the running shell can know are left out."""
    found = _survey(line, cwd, environment)[1]
    known = [(access, os.path.normpath(path)) for access, path in found if VAGUE not in path and "\0" not in path]
    return list(dict.fromkeys(known))


def _survey(line: str, cwd: str, environment: Mapping[str, str]) -> tuple[list[Invocation], list[tuple[Access, str]]]:
    """As much as can be read. `judge_line` asks about a line that can't be read to its end."""
    shell = Invocation((), cwd, environment, EMPTY_WORKSPACE, foreseen=True)
    walk = Walk(shell, lenient=True)
    with contextlib.suppress(Unreadable):
        walk.run(line)
    calls: list[Invocation] = []
    for start in walk.calls:
        with contextlib.suppress(Unreadable):
            for call in _beneath(start):
                calls.append(call)
    return calls, walk.tally.redirections


def _beneath(start: Invocation) -> Iterator[Invocation]:
    for call, _ in reached(start):
        yield call
        if program_name(call.argv[0]) == "find":
            for action in FindCommand(call).actions:
                yield from _beneath(call.child(action[1:]))
