"""Working out which files a `find` command would delete, print or hand to another program."""

import os
import re
import time
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from ..kernel.files import status_of
from . import index
from .files import deleting, outside_effects
from .invocation import MAX_DEPTH, VAGUE, Invocation, Unreadable
from .loss import is_folder, listing
from .model import Finding
from .rules import ProgramRules

MAX_SEARCHED = 500_000  # Past this, all that lies beneath the starting points counts as matched.
_RUNNERS = ("-exec", "-execdir", "-ok", "-okdir")
_DELETERS = ("rm", "unlink", "rmdir", "shred")
_ONE_VALUE = re.compile(
    r"-(i?(name|path|wholename|regex|lname)|x?type|[acm](min|time)|[ac]?newer(..)?|(min|max)depth|size|perm|user|group"
    r"|[ug]id|links|inum|samefile|fstype|used|context|regextype|printf|fprint0?|fls|files0-from)"
)
_ALWAYS_TRUE = re.compile(r"-(true|depth|d|xdev|mount|noleaf|follow|daystart|(min|max)depth|regextype|f?print.?|f?ls)")
_AGE_UNITS = {"-mtime": 86400, "-mmin": 60}


class _File(NamedTuple):
    shown: str  # as find would print it
    path: str
    actions: list[tuple[str, ...]]  # those that the expression reached, or may have
    is_certain: bool = True


# None means that it can't be told, and then whatever follows may run.
_Test = Callable[[_File], bool | None]


class FindCommand:
    """A parsed find command."""

    def __init__(self, call: Invocation) -> None:
        self._call = call
        words = list(call.argv[1:])
        self._follows = ""
        while words and re.fullmatch(r"-[HLP]|-O\d|--", words[0]):
            self._follows += words.pop(0).strip("-PO0123456789")
        count = next((at for at, word in enumerate(words) if word.startswith("-") or word in ("(", "!")), len(words))
        self.roots = words[:count] or ["."]
        self._words = words[count:][::-1]
        self._depths = {"-mindepth": 0, "-maxdepth": MAX_SEARCHED}
        self.actions: list[tuple[str, ...]] = []
        self._test = self._either(0)

    def matches(self) -> dict[tuple[str, ...], list[str]] | None:
        """The files that reach each action (`()`: that pass the whole expression). None if it can't be told."""
        found: dict[tuple[str, ...], list[str]] = {action: [] for action in [(), *self.actions]}
        pending = []
        for root in reversed(self.roots):
            path = self._call.path(root) if self._follows else self._call.entry(root)
            if path is None:
                return None
            pending += [(root, path, 0)] * os.path.lexists(path)
        for _ in range(MAX_SEARCHED):
            if not pending:
                return found
            shown, path, depth = pending.pop()
            file = _File(shown, path, [])
            if depth >= self._depths["-mindepth"] and self._test(file) is not False:
                file.actions.append(())
            for action in file.actions:
                found.setdefault(action, []).append(shown)
            # -delete turns on -depth, under which -prune does nothing.
            is_pruned = ("-prune",) in file.actions and ("-delete",) not in self.actions
            if depth < self._depths["-maxdepth"] and not is_pruned and is_folder(path):
                for entry in listing(path):
                    is_followed = "L" in self._follows and entry.is_symlink() and os.path.isdir(entry.path)
                    inner = os.path.realpath(entry.path) if is_followed else entry.path
                    pending.append((os.path.join(shown, entry.name), inner, depth + 1))
        return None

    def _take(self, *wanted: str) -> bool:
        return bool(self._words and self._words[-1] in wanted and self._words.pop())

    def _either(self, depth: int) -> _Test:
        if depth > MAX_DEPTH:
            raise Unreadable(f"its expression nests more than {MAX_DEPTH} deep")
        tests = [self._both(depth)]
        while self._take("-o", "-or", ","):
            tests.append(self._both(depth))
        return lambda file: _chain(tests, file, stop_at=True)

    def _both(self, depth: int) -> _Test:
        tests = []
        while self._words and self._words[-1] not in ("-o", "-or", ",", ")"):
            if not self._take("-a", "-and"):
                tests.append(self._one(depth))
        return lambda file: _chain(tests, file, stop_at=False)

    def _one(self, depth: int) -> _Test:
        negated = False
        while self._take("!", "-not"):
            negated = not negated
        if self._take("("):
            test = self._either(depth + 1)
            self._take(")")
        else:
            test = self._primary(self._words.pop() if self._words else "-true")
        return lambda file: None if (result := test(file)) is None else result != negated

    def _primary(self, name: str) -> _Test:
        if name in (*_RUNNERS, "-delete", "-prune", "-print", "-print0"):
            command = [name]
            while name in _RUNNERS and self._words and not self._take(";", *("+",) * (command[-1] == "{}")):
                command.append(self._words.pop())
            action = tuple(command)
            self.actions.append(action)
            return lambda file: _act(action, file)
        value = self._words.pop() if self._words and _ONE_VALUE.fullmatch(name) else ""
        if name in self._depths and re.fullmatch(r"\d{1,9}", value):
            self._depths[name] = int(value)
        if _ALWAYS_TRUE.fullmatch(name):
            return lambda file: True
        return lambda file: None if VAGUE in value else _check(name, value, file)


def _chain(tests: list[_Test], file: _File, stop_at: bool) -> bool | None:
    outcome: bool | None = not stop_at
    for test in tests:
        result = test(file)
        if result is stop_at:
            return stop_at
        if result is None:
            outcome, file = None, file._replace(is_certain=False)
    return outcome


def _act(action: tuple[str, ...], file: _File) -> bool | None:
    if file.is_certain or action != ("-prune",):
        file.actions.append(action)
    return None if action[0] in _RUNNERS else True


def _check(name: str, value: str, file: _File) -> bool | None:
    if name in ("-name", "-iname", "-path", "-ipath", "-wholename", "-iwholename"):
        subject = os.path.basename(file.shown.rstrip("/")) if name in ("-name", "-iname") else file.shown
        glob = re.sub(r"\\(.)", r"[\1]", value.replace("[^", "[!"))
        return fnmatchcase(subject.lower(), glob.lower()) if name[1] == "i" else fnmatchcase(subject, glob)
    if not (status := status_of(file.path)):
        return False
    if name == "-type":
        return "?pc?d?b?f?l?s???"[status.st_mode >> 12] in value
    if name == "-empty":
        return not listing(file.path) if is_folder(file.path) else status.st_size == 0
    if name in _AGE_UNITS and re.fullmatch(r"[+-]\d{1,9}", value):
        age, limit = (time.time() - status.st_mtime) / _AGE_UNITS[name], int(value[1:])
        return age < limit if value[0] == "-" else age >= limit + (name == "-mtime")
    return None


def find(call: Invocation, entry: ProgramRules) -> Iterator[Finding | Invocation]:
    """A deleter under -exec is judged here too, so that one card covers all its runs."""
    if "-delete" not in call.argv and not any(word in _RUNNERS for word in call.argv):
        return
    search = FindCommand(call)
    watched = index.index().shipped if call.foreseen else _DELETERS
    actions = [
        action
        for action in search.actions
        if action == ("-delete",) or (action[1:] and index.program_name(action[1]) in watched)
    ]
    matches = search.matches() if actions else None
    for action in actions:
        files = None if matches is None else matches[action]
        if action == ("-delete",) or (index.program_name(action[1]) in _DELETERS and "{}" in action):
            recursive = files is None or any(re.fullmatch(r"-[a-z]*[rR][a-zA-Z]*|--rec.*", word) for word in action[2:])
            words = search.roots if files is None else sorted(files)
            for finding in deleting(call, words, action[:2], recursive=recursive, loses_work=True):
                yield finding._replace(effects=outside_effects(call, "read", search.roots))
        elif call.foreseen:
            yield from call.once_for_each(action[1:], "{}", [f"{VAGUE}{{}}"] if files is None else files)


def printed(call: Invocation) -> str | None:
    """The output of a find that only lists files."""
    search = FindCommand(call)
    prints = [action for action in search.actions if action != ("-prune",)] or [()]
    is_listing = prints in ([()], [("-print",)], [("-print0",)]) and not {"-printf", "-ls"} & set(call.argv)
    matches = search.matches() if is_listing else None
    end = "\0" if prints == [("-print0",)] else "\n"
    return None if matches is None else "".join(file + end for file in matches[prints[0]])
