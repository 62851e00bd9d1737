"""A `permission` map, as an ordered list of rules."""

from collections.abc import Callable

from ..base.text import quoted
from ..policy.model import Outcome, Rule
from . import patterns
from .yaml_tree import Node

VERDICTS: dict[str, Outcome] = {"allow": "allow", "ask": "ask", "deny": "deny"}

# action: what finds fault with its patterns, or None where any text will do
ACTIONS: dict[str, Callable[[str], str | None] | None] = {
    "read": patterns.path_problem,
    "edit": patterns.path_problem,
    "glob": None,
    "grep": None,
    "list": patterns.path_problem,
    "bash": None,
    "task": None,
    "external_directory": patterns.path_problem,
    "todowrite": None,
    "question": None,
    "webfetch": None,
    "websearch": None,
    "skill": None,
    "network": patterns.network_problem,
    "listen": patterns.listen_problem,
    "socket": patterns.path_problem,
    "mcp": None,
    "destructive": None,
}

# Losing work and opening a port to the network are never allowed in passing.
_SHORTHAND_ACTIONS = [action for action in ACTIONS if action not in ("destructive", "listen")]
_OTHER_WORDS = {"write": "edit", "delete": "edit", "command": "bash", "shell": "bash", "tool": "mcp"}


def read_permission(node: Node, users_own: bool = False) -> tuple[Rule, ...]:
    def rule(action: str, pattern: str | None, verdict: Node, line: int) -> Rule:
        return Rule(action, pattern, verdict.choice("verdict", VERDICTS), node.file, line, users_own)

    if node.is_text:
        return tuple(rule(action, None, node, node.line) for action in _SHORTHAND_ACTIONS)
    for key, _ in node.entries("a verdict or a map of actions"):
        if key.value in _OTHER_WORDS:
            raise key.error(f"unknown action {key.value!r}; did you mean {_OTHER_WORDS[key.value]!r}?")
    rules: list[Rule] = []
    for action, value in node.fields("action", [*ACTIONS, "*"]).items():
        if action == "*":  # It stands for the actions that the map leaves out, wherever it is written.
            rules[:0] = [rule(each, None, value, value.line) for each in _SHORTHAND_ACTIONS]
        elif value.is_text or value.value is None:
            rules.append(rule(action, None, value, value.line))
        else:
            for key, verdict in value.entries("a verdict or a map of `pattern: verdict` lines"):
                rules.append(rule(action, read_pattern(key, action), verdict, key.line))
    return tuple(rules)


def read_pattern(node: Node, action: str) -> str:
    pattern = node.text("a pattern")
    check = ACTIONS[action]
    problem = "it holds a control character" if min(pattern) < " " else check and check(pattern)
    if problem:
        raise node.error(f"bad pattern {quoted(pattern)}: {problem}")
    return patterns.with_whole_segments(pattern) if check is patterns.path_problem else pattern
