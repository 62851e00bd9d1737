"""Checking a rule file of the user's, so that a slip is named with its line and never weakens a rule in silence."""

import re
from typing import Any

from ..settings.yaml_tree import Node, decode, parse
from .model import PLACEHOLDER

_ENTRY_KEYS = ("programs", "hosts", "options", "style", "ignore_case", "unless", "place", "rules")
_COMMON_KEYS = ("id", "action", "reason", "kind", "alternative", "place", "recipients", "text", "reply")
_LIST_KEYS = ("match", "no_match")
_WEB_KEYS = ("methods", "path", "except_path", "operation", "body", "unless", "amount", "counts_cents")
_RULE_KEYS = {
    "programs": (*_COMMON_KEYS, *_LIST_KEYS, "command", "options", "when", "unless", "disk", "target"),
    "hosts": (*_COMMON_KEYS, *_LIST_KEYS, *_WEB_KEYS),
}
_CHOICES = {
    "action": ("delete", "pay", "message", "post"),
    "kind": ("stop_line", "destructive"),
    "style": ("gnu", "abbreviated", "words"),
}
_SOURCE = re.compile(r"@?(-\S+|\$\w+|'.*'|\S+[=:]|[1-9]\d?(\.\.)?|rest|last|stdin|folder|repository)")


def checked_entries(path: str, source: bytes) -> list[dict[str, Any]]:
    return [_entry(node) for node in parse(decode(source, path), path).items()]


def _entry(node: Node) -> dict[str, Any]:
    fields = node.fields("key", _ENTRY_KEYS, required=("rules",))
    subjects = [key for key in _RULE_KEYS if key in fields]
    if len(subjects) != 1 or not _value(subjects[0], fields[subjects[0]]).strip():
        raise node.error("an entry needs either `programs` or `hosts`")
    entry = {key: _value(key, value) for key, value in fields.items() if key != "rules"}
    if "programs" in fields and "place" in fields:
        _check_sources(fields["place"], PLACEHOLDER.findall(entry["place"]))
    return {**entry, "rules": [_rule(rule, subjects[0]) for rule in fields["rules"].items()]}


def _rule(node: Node, subject: str) -> dict[str, Any]:
    rule: dict[str, Any] = {"command": ""} if subject == "programs" else {}
    for key, value in node.fields("key", _RULE_KEYS[subject], required=("id", "action", "reason")).items():
        rule[key] = _value(key, value)
        if subject == "hosts" and key in ("body", "unless"):
            try:
                re.compile(rule[key])
            except re.error as error:
                raise value.error(f"`{key}` is not a regular expression: {error}") from None
        elif subject == "programs" and key in ("target", "place"):
            _check_sources(value, PLACEHOLDER.findall(rule[key]))
        elif subject == "programs" and key in ("recipients", "text", "reply", "disk"):
            _check_sources(value, rule[key].split())
    return rule


def _check_sources(node: Node, alternatives: list[str]) -> None:
    for source in (source for alternative in alternatives for source in alternative.split("|")):
        if not _SOURCE.fullmatch(source):
            raise node.error(f"{source!r} is not a part of a command; try `1`, `rest` or `--option`")


def _value(key: str, node: Node) -> Any:
    if key == "ignore_case":
        return node.truth()
    if key in _CHOICES:
        return node.choice(key, {name: name for name in _CHOICES[key]})
    if key in _LIST_KEYS or (key == "command" and isinstance(node.value, list)):
        return [_value("an item", item) for item in node.items()]
    return node.value if node.is_text else "" if node.value is None else node.text(f"text in quotes for `{key}`")
