"""Checking a rule file of the user's, so that a slip is named with its line and never weakens a rule in silence."""

import difflib
import re
from collections.abc import Collection
from typing import Any

import yaml

from ..base.errors import StoplineError
from ..base.text import printable
from .matching import PLACEHOLDER

_MAX_NESTING = 8
_ENTRY_KEYS = ("programs", "hosts", "options", "style", "ignore_case", "unless", "place", "rules")
_COMMON_KEYS = ("id", "action", "reason", "kind", "alternative", "place", "recipients", "text", "reply")
_LIST_KEYS = ("match", "no_match")
_RULE_KEYS = {
    "programs": (*_COMMON_KEYS, *_LIST_KEYS, "command", "options", "when", "unless", "disk", "target"),
    "hosts": (*_COMMON_KEYS, *_LIST_KEYS, "methods", "path", "body"),
}
_CHOICES = {
    "action": ("delete", "pay", "message", "post"),
    "kind": ("stop_line", "destructive"),
    "style": ("gnu", "abbreviated", "words"),
    "ignore_case": ("true", "false"),
}
_SOURCE = re.compile(r"@?(-\S+|\$\w+|'.*'|\S+[=:]|[1-9]\d?(\.\.)?|rest|last|stdin|folder|repository)")


class _Fault(Exception):
    def __init__(self, at: yaml.Node | yaml.Event, message: str) -> None:
        super().__init__(f"{at.start_mark.line + 1 if at.start_mark else 1}: {message}")


def checked_entries(path: str, source: bytes) -> list[dict[str, Any]]:
    try:
        _check_shape(source)
        root = yaml.compose(source, yaml.SafeLoader)
        return [] if root is None else [_entry(node) for node in _items(root, "a rule file")]
    except _Fault as fault:
        raise StoplineError(printable(f"{path}:{fault}")) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise StoplineError(printable(f"{path}:{line}: {error.problem}")) from None
    except yaml.YAMLError:
        raise StoplineError(printable(f"{path}:1: a rule file must be UTF-8 text")) from None


def _check_shape(source: bytes) -> None:
    depth = 0
    for event in yaml.parse(source, yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_NESTING:
            raise _Fault(event, f"this nests more than {_MAX_NESTING} deep")
        if isinstance(event, yaml.AliasEvent):
            raise _Fault(event, "aliases are not supported; put a pattern that starts with * in quotes")


def _entry(node: yaml.Node) -> dict[str, Any]:
    fields = _mapping(node, _ENTRY_KEYS, required=("rules",))
    subjects = [key for key in _RULE_KEYS if key in fields]
    if len(subjects) != 1 or not _text(subjects[0], fields[subjects[0]]).strip():
        raise _Fault(node, "an entry needs either `programs` or `hosts`")
    entry: dict[str, Any] = {key: _text(key, value) for key, value in fields.items() if key != "rules"}
    if "programs" in fields and "place" in fields:
        _check_sources(fields["place"], PLACEHOLDER.findall(entry["place"]))
    rules = [_rule(rule, subjects[0]) for rule in _items(fields["rules"], "`rules`")]
    return {**entry, "ignore_case": entry.get("ignore_case") == "true", "rules": rules}


def _rule(node: yaml.Node, subject: str) -> dict[str, Any]:
    rule: dict[str, Any] = {"command": ""} if subject == "programs" else {}
    for key, value in _mapping(node, _RULE_KEYS[subject], required=("id", "action", "reason")).items():
        if key in _LIST_KEYS or (key == "command" and isinstance(value, yaml.SequenceNode)):
            rule[key] = [_text(key, item) for item in _items(value, f"`{key}`")]
            continue
        rule[key] = _text(key, value)
        if key == "body":
            try:
                re.compile(rule[key])
            except re.error as error:
                raise _Fault(value, f"`body` is not a regular expression: {error}") from None
        elif subject == "programs" and key in ("target", "place"):
            _check_sources(value, PLACEHOLDER.findall(rule[key]))
        elif subject == "programs" and key in ("recipients", "text", "reply", "disk"):
            _check_sources(value, rule[key].split())
    return rule


def _check_sources(node: yaml.Node, alternatives: list[str]) -> None:
    for source in (source for alternative in alternatives for source in alternative.split("|")):
        if not _SOURCE.fullmatch(source):
            raise _Fault(node, f"`{source}` is not a part of a command; try `1`, `rest` or `--option`")


def _items(node: yaml.Node, what: str) -> list[yaml.Node]:
    if not isinstance(node, yaml.SequenceNode):
        raise _Fault(node, f"{what} must be a list")
    return list(node.value)


def _mapping(node: yaml.Node, keys: Collection[str], required: Collection[str]) -> dict[str, yaml.Node]:
    if not isinstance(node, yaml.MappingNode):
        raise _Fault(node, f"expected a map with {', '.join(required)}")
    fields: dict[str, yaml.Node] = {}
    for key_node, value in node.value:
        key = _text("a key", key_node)
        if key not in keys:
            hint = "".join(f"; did you mean `{near}`?" for near in difflib.get_close_matches(key, list(keys), 1))
            raise _Fault(key_node, f"unknown key `{key}`{hint}")
        if key in fields:
            raise _Fault(key_node, f"`{key}` is given twice")
        fields[key] = value
    if missing := [key for key in required if key not in fields]:
        raise _Fault(node, f"`{missing[0]}` is missing")
    return fields


def _text(key: str, node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise _Fault(node, f"`{key}` must be text; put it in quotes")
    if key in _CHOICES and node.value not in _CHOICES[key]:
        raise _Fault(node, f"`{key}` must be one of {', '.join(_CHOICES[key])}")
    return str(node.value)
