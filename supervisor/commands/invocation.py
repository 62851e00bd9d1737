"""One program about to run, whether seen at its exec or foreseen in a shell line."""

import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from .model import Finding, WorkspaceView
from .rules import shipped_rule

# Marks the part of a word that only the running shell will know. Unicode keeps this code point for internal use.
VAGUE = "\ufdd0"
UNKNOWN_INPUT = f"{VAGUE}INPUT"  # It may be pasted into a shell line, so it has no syntax of its own.
MAX_DEPTH = 16  # launchers, aliases and included files within one another
_MAX_SHOWN = 2000
_MAX_RUNS = 200

Access = Literal["read", "write"]


class Unreadable(Exception):
    """A command can't be judged. The message is a clause that says why."""

    def finding(self, command: str) -> Finding:
        rule = shipped_rule("launchers", "unreadable")
        return rule.finding(command[:_MAX_SHOWN], reason=f"{rule.reason}: {self}")


class LineTotals:
    """What all the shells of one line share."""

    def __init__(self) -> None:
        self.commands = 0
        self.redirections: list[tuple[Access, str]] = []  # those on this machine


class Invocation(NamedTuple):
    argv: Sequence[str]
    cwd: str
    environment: Mapping[str, str]
    world: WorkspaceView
    foreseen: bool = False  # no exec of it or of its children is being watched, so every launcher is followed
    stdin: str | None = None  # what it will read, where the line shows that
    machine: str = ""  # the host or container, if it runs elsewhere
    disposable: bool = False  # that machine's files vanish with it
    depth: int = 0
    tally: LineTotals | None = None
    peek_stdin: Callable[[], str] = str  # at a real exec. It may wait for the writer
    parent: Callable[[], Sequence[str]] = tuple  # at a real exec, the arguments of the program that starts it

    @property
    def command(self) -> str:
        return shlex.join(self.argv)

    def child(self, argv: Sequence[str]) -> "Invocation":
        if self.depth >= MAX_DEPTH:
            raise Unreadable(f"it nests commands more than {MAX_DEPTH} deep")
        return self._replace(argv=argv, depth=self.depth + 1)

    def once_for_each(self, command: Sequence[str], placeholder: str, items: list[str]) -> list["Invocation"]:
        """A command once for each item, as `xargs -I` and `find -exec` run it."""
        if len(items) > _MAX_RUNS:
            items = [UNKNOWN_INPUT]
        return [self.child([word.replace(placeholder, item) for word in command]) for item in items]

    def inside(self, folder: str) -> "Invocation":
        return self._replace(cwd=os.path.join(self.cwd, folder)) if folder else self

    def located(self, finding: Finding) -> Finding:
        """A yes for a table or a path here is no yes for its namesake on another machine."""
        prefix = f"{self.machine}: "
        if not self.machine or finding.action != "delete" or finding.target.startswith(prefix):
            return finding
        return finding._replace(target=prefix + finding.target, place=finding.place and prefix + finding.place)

    def path(self, word: str) -> str | None:
        """The real path that a word names on this machine, if that can be told."""
        path = os.path.join(self.cwd, word)
        return None if self.machine or VAGUE in path or "\0" in path else os.path.realpath(path)

    def entry(self, word: str) -> str | None:
        """Like `path`, but a link at the end stands for itself, as it does to rm."""
        folder, name = os.path.split(word)
        if name in ("", ".", "..") or VAGUE in name or "\0" in name:
            return self.path(word)
        parent = self.path(folder)
        return parent and os.path.join(parent, name)

    def read(self, word: str, limit: int) -> str | None:
        if word in ("-", "/dev/stdin"):
            return self.stdin
        path = self.path(word)
        content = self.world.read(path, limit) if path else None
        return None if content is None else os.fsdecode(content)


def plain(word: str) -> str:
    return word.replace(VAGUE, "")
