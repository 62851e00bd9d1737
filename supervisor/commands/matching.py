"""Matching a command against the rules that are pure data."""

import os
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from ..syntax import globs
from ..syntax.getopt import Arguments, parse, syntax
from .git.repository import forge_repository
from .index import program_name
from .invocation import VAGUE, Invocation
from .model import PLACEHOLDER, Finding
from .rules import CommandRule, ProgramRules

MAX_TEXT_BYTES = 64 << 10
# Packages and entry files that are known by another name as commands.
_COMMAND_NAMES = {
    "aws-cdk": "cdk",
    "awscli": "aws",
    "azure.cli": "az",
    "firebase-tools": "firebase",
    "netlify-cli": "netlify",
    "npm-cli.js": "npm",
    "pnpm.cjs": "pnpm",
    "sequelize-cli": "sequelize",
    "yarn.js": "yarn",
}
_NOT_A_DISK = re.compile(r"/dev/(null|zero|full|u?random|std(in|out|err)|console|kmsg|tty.*|(fd|pts|shm|tcp|udp)/.*)")


def arguments_of(call: Invocation, entry: ProgramRules, more_options: str = "") -> Arguments:
    return parse(call.argv[1:], syntax(f"--help {entry.options} {more_options}", entry.style))


def match_rules(call: Invocation, entry: ProgramRules) -> Iterator[Finding]:
    """For each action, the finding of the first rule that fits."""
    rules = [rule for rule in entry.rules if rule.command is not None]
    if not rules:
        return
    common = arguments_of(call, entry)
    found: set[str] = set()
    for rule in rules:
        arguments = arguments_of(call, entry, rule.options) if rule.options else common
        operands = [word.lower() for word in arguments.operands] if entry.ignore_case else arguments.operands
        for pattern in rule.patterns:
            end = _end_of_match(pattern.split(), operands, arguments.doubtful)
            if end is None or rule.action in found:
                continue
            if finding := _apply(rule, entry, Sources(call, arguments, end)):
                found.add(rule.action)
                yield finding


def fits(word: str, pattern: str) -> bool:
    """Whether a word fits one of the globs in `a|b*`. In `pu[blish]`, the word may end anywhere in the brackets."""
    return any(globs.matches(word, glob) if "*" in glob else _spells(word, glob) for glob in pattern.split("|"))


def _spells(word: str, name: str) -> bool:
    if "[" not in name:
        return word == name
    # Each part of `d[octrine]:d[atabase]:d[rop]` is cut short on its own.
    typed, parts = word.split(":"), [part.rstrip("]").partition("[") for part in name.split(":")]
    return len(typed) == len(parts) and all(
        each.startswith(head) and (head + tail).startswith(each)
        for each, (head, _, tail) in zip(typed, parts, strict=True)
    )


def witness(condition: str, arguments: Arguments) -> str | None:
    """The word that meets one of the tests in `--flag|--option=glob|operand|^first-operand`."""
    for test in condition.split("|"):
        name, equals, glob = test.partition("=")
        if test.startswith("^"):
            found = [word for word in arguments.operands[:1] if fits(word, test[1:])]
        elif not test.startswith("-"):
            found = [word for word in arguments.operands if fits(word, test)]
        elif equals:
            found = [option.word for option in arguments.given(name) if fits(option.value or "", glob)]
        else:
            found = list(arguments.words(name)) if arguments.has(name) else []
        if found:
            return found[0]
    return None


def any_holds(conditions: str, arguments: Arguments) -> bool:
    return any(witness(condition, arguments) for condition in conditions.split())


def is_disk(call: Invocation, word: str) -> bool:
    """Judged by name, because the device may be on another machine or not plugged in yet."""
    named = os.path.normpath(os.path.join(call.cwd, word))
    if _NOT_A_DISK.fullmatch(named):
        return False
    path = call.path(word) or named
    return word.startswith(VAGUE) or (path.startswith("/dev/") and not _NOT_A_DISK.fullmatch(path))


def _end_of_match(pattern: list[str], operands: list[str], doubtful: set[int]) -> int | None:
    """How many operands the pattern takes up. `**` is any run of words; an option's possible value can be skipped."""
    positions = {0}
    after_gap = False
    for part in pattern:
        if part == "**":
            positions, after_gap = set(range(min(positions), len(operands) + 1)), True
            continue
        # Deep in a gap, such a word is taken for a value. At its start, it is more likely the subcommand.
        starts = (positions - doubtful) | {min(positions)} if after_gap else set(positions)
        for position in sorted(doubtful):
            if position in starts:
                starts.add(position + 1)
        positions = {start + 1 for start in starts if start < len(operands) and fits(operands[start], part)}
        after_gap = False
        if not positions:
            return None
    return min(positions)


class Sources(NamedTuple):
    """The parts of a command that a rule can name."""

    call: Invocation
    arguments: Arguments
    end: int = 0  # operands taken up by the subcommand

    def each(self, sources: str) -> list[str]:
        return [value for source in sources.split() for value in self._first(source)]

    def fill(self, template: str) -> str:
        """The template with its `{source}` parts filled in, or nothing if one of them is missing."""
        parts = PLACEHOLDER.split(template)
        parts[1::2] = [" ".join(self._first(source)) for source in parts[1::2]]
        return "".join(parts) if all(parts[1::2]) else ""

    def _first(self, alternatives: str) -> list[str]:
        for source in alternatives.split("|"):
            if values := [value for value in self._values(source) if value]:
                return values
        return []

    def _values(self, source: str) -> list[str]:
        call, rest = self.call, self.arguments.operands[self.end :]
        if source.startswith("-"):
            return self.arguments.values(source)
        if source.startswith("@"):
            return [call.read(name, MAX_TEXT_BYTES) or "" for name in self._values(source[1:])]
        if source.startswith("$"):
            return [call.environment.get(source[1:], "")]
        if source.startswith("'"):
            return [source.strip("'")]
        if source.endswith("="):
            return [word.removeprefix(source) for word in rest if word.startswith(source)]
        if source.endswith(":"):
            return _header(call.stdin or "", source[:-1])
        if source.isdecimal():
            return rest[int(source) - 1 : int(source)]
        if source.endswith(".."):
            return rest[int(source[:-2]) - 1 :]
        if source == "repository":
            return [forge_repository(call, self.arguments)]
        folder = call.path(".") or ""
        return {"rest": rest, "last": rest[-1:], "stdin": [call.stdin or ""], "folder": [folder]}[source]


def _header(message: str, name: str) -> list[str]:
    if not message:
        return []
    from email.parser import HeaderParser

    return [str(value) for value in HeaderParser().parsestr(message).get_all(name, [])]


def addresses(values: list[str]) -> tuple[str, ...]:
    """The recipients in values such as `Ann <ann@example.com>, #general`."""
    parts = (part for value in values for part in re.sub(r'"[^"]*"\s*<', "<", value).split(","))
    return tuple(dict.fromkeys(filter(None, (part.rpartition("<")[2].strip("> \t\r\n") for part in parts))))


def _witness_around(condition: str, sources: Sources) -> str | None:
    """Like `witness`, and also for `$NAME=glob` and `<glob`, which are about the environment and the input."""
    call = sources.call
    for test in condition.split("|"):
        name, _, glob = test[1:].partition("=")
        if test.startswith("$"):
            found = name if name in call.environment and fits(call.environment[name], glob) else None
        elif test.startswith("<"):
            found = call.argv[0] if fits(call.peek_stdin() if call.stdin is None else call.stdin, test[1:]) else None
        else:
            found = witness(test, sources.arguments)
        if found:
            return found
    return None


def shown_command(call: Invocation) -> str:
    """Without the program's folder, so that `npx prisma` and the `node` that it starts have the same target."""
    name = program_name(call.argv[0])
    return shlex.join([_COMMAND_NAMES.get(name, name), *call.argv[1:]])


def _apply(rule: CommandRule, entry: ProgramRules, sources: Sources) -> Finding | None:
    call, arguments = sources.call, sources.arguments
    if any(_witness_around(condition, sources) for condition in f"--help {entry.unless} {rule.unless}".split()):
        return None
    witnesses = [_witness_around(condition, sources) for condition in rule.when.split()]
    if None in witnesses:
        return None
    disks = [word for word in sources.each(rule.disk) if is_disk(call, word)]
    if rule.disk and not disks:
        return None
    recipients = addresses(sources.each(rule.recipients))
    return rule.finding(
        "".join(disks[:1]) or sources.fill(rule.target) or shown_command(call),
        place=sources.fill(rule.place or entry.place) or ", ".join(recipients),
        loss=tuple(f"everything on {disk}" for disk in disks),
        highlight=(*arguments.operands[: sources.end], *filter(None, witnesses), *disks) or (call.argv[0],),
        recipients=recipients,
        text="\n\n".join(sources.each(rule.text)),
        is_reply=bool(sources.each(rule.reply)),
        conversation="".join(sources.each(rule.reply)[:1]),
        is_gated=program_name(call.argv[0]) in rule.gated_for.split() and not call.machine,
    )
