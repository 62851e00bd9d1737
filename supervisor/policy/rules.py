"""Matching the rules whose patterns are plain text: commands, tools and the like."""

from collections.abc import Callable, Sequence

from ..syntax import globs
from .model import Rule, Ruleset

Matched = tuple[Rule | None, tuple[Rule, ...]]  # the rule that governs, and those that can only tighten


class Rules:
    def __init__(self, ruleset: Ruleset) -> None:
        self._layers: dict[str, list[list[Rule]]] = {}
        layers = (ruleset.rules, *ruleset.tightening)
        for number, rules in enumerate(layers):
            for rule in reversed(rules):
                self._layers.setdefault(rule.action, [[] for _ in layers])[number].append(rule)

    def has(self, action: str) -> bool:
        return action in self._layers

    def last(self, action: str, matches: Callable[[str], bool]) -> Matched:
        found = [
            next((rule for rule in rules if rule.pattern is None or matches(rule.pattern)), None)
            for rules in self._layers.get(action, [[]])
        ]
        return found[0], tuple(rule for rule in found[1:] if rule)

    def match(self, action: str, *spellings: str) -> Matched:
        """`*` matches anything, and a pattern that ends in ` *` also matches with nothing there."""
        return self.last(action, lambda pattern: any(_wildcard(pattern, text) for text in spellings))

    def match_command(self, words: Sequence[str]) -> Matched:
        as_typed = " ".join(words)
        name = words[0].rpartition("/")[2]
        rule, tightening = self.match("bash", " ".join([name, *words[1:]]), as_typed)
        if name == "git" and words[1:2] and words[1].startswith("-"):
            from ..syntax.git_argv import git_subcommand

            # `git -C . push` is still a push. Since such options can also run programs, this only tightens.
            subcommand, rest = git_subcommand(words)
            plain_rule, plain_bounds = self.match("bash", " ".join([name, subcommand, *rest]))
            tightening += tuple(found for found in (plain_rule, *plain_bounds) if found and found.verdict != "allow")
        return rule, tightening


def _wildcard(pattern: str, text: str) -> bool:
    if not f"{text} ".startswith(pattern.partition("*")[0]):
        return False
    glob = pattern.replace("[", "[[]").replace("?", "[?]")
    return globs.matches(text, glob) or (glob.endswith(" *") and globs.matches(text, glob[:-2]))
