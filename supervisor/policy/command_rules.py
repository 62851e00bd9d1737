"""Which row of the matrix a command belongs to, by the level and the `bash` rules."""

import shlex
from collections.abc import Sequence

from .model import NAMED_BY_RULE, SHELL_SYNTAX, Effect, Kind, Request, Rule
from .policy import Policy

_STRICTNESS = {"allow": 0, "ask": 2, "deny": 3}


def command_request(
    policy: Policy, text: str, commands: Sequence[Sequence[str]], is_issued: bool, has_syntax: bool
) -> Request:
    """For a line and the simple commands in it. Beneath a command that the engine issued, only the rules speak."""
    matched = [policy.rules.match_command(words) for words in commands if words]
    # A line is allowed by rule only if each of its commands is.
    rule = max((rule for rule, _ in matched), key=lambda rule: _STRICTNESS[rule.verdict] if rule else 1, default=None)
    tightening = tuple(bound for _, found in matched for bound in found)
    asks = [found for found in (rule, *tightening) if found and found.verdict == "ask"]
    traits = {SHELL_SYNTAX} if has_syntax else set()
    if any(map(_is_specific, asks)):
        traits.add(NAMED_BY_RULE)
    programs = {words[0].rpartition("/")[2] for words in commands if words}
    return Request(
        Kind.COMMAND if is_issued or asks else Kind.FREE,
        "command",
        text,
        "it is a command, and this level asks about each",
        programs.pop() if len(programs) == 1 and not has_syntax else "",
        rule,
        tightening,
        effects=covered_by_a_command(policy, commands),
        traits=frozenset(traits),
    )


def spelled(words: Sequence[str]) -> str:
    return shlex.join([words[0].rpartition("/")[2], *words[1:]])


def covered_by_a_command(policy: Policy, commands: Sequence[Sequence[str]]) -> tuple[Effect, ...]:
    """A yes to a command is a yes to what it runs, and to its edits in the workspace."""
    folders = (*policy.layout.work_folders, *policy.layout.git_folders)
    return (
        Effect(Kind.COMMAND, "command", "*"),
        *(Effect(Kind.COMMAND, "command", spelled(words)) for words in commands if words),
        *(Effect(Kind.EDIT, action, folder) for folder in folders for action in ("write", "delete")),
    )


def _is_specific(rule: Rule) -> bool:
    return rule.pattern not in (None, "*")
