"""Putting values into a settings file while its comments, order, encoding and style stay as they are."""

import json
import re
from collections.abc import Mapping
from typing import Any

import yaml

from ..base.errors import StoplineError
from .yaml_tree import Node, decode, parse

Value = str | list[str]
Changes = Mapping[str, "Value | Changes"]


def with_changes(source: bytes, file: str, changes: Changes) -> bytes:
    """The file with `changes` merged in. New keys go last in their map."""
    text = decode(source, file)
    tree = parse(text, file)
    tree.entries()
    expected = _merged(_plain(tree), changes)
    edited = _TextEdits(text).apply(changes)
    try:
        is_right = json.dumps(_plain(parse(edited, file))) == json.dumps(expected)
    except StoplineError:
        is_right = False
    if not is_right:  # Anchors and the like can make an edit mean more, or less, than was meant.
        raise StoplineError(
            f"{file} can't be changed safely, so it is as it was; add this by hand:\n{as_yaml(changes)}"
        )
    return edited.encode(json.detect_encoding(source))


def as_yaml(changes: Changes, indent: int = 0) -> str:
    lines = []
    for key, value in changes.items():
        rest = f"\n{as_yaml(value, indent + 2)}" if isinstance(value, Mapping) else f" {_scalar(value)}"
        lines.append(f"{' ' * indent}{_scalar(key)}:{rest}")
    return "\n".join(lines)


def _scalar(text: Value) -> str:
    if isinstance(text, list):
        return json.dumps(text, ensure_ascii=False)
    is_plain = re.fullmatch(r"[a-z][a-z0-9_-]*", text) and yaml.safe_load(text) == text
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def _plain(node: Node) -> Any:
    if isinstance(node.value, tuple):
        return {key.value: _plain(value) for key, value in node.entries()}
    return [_plain(item) for item in node.items()] if isinstance(node.value, list) else node.value


def _is_same_key(written: str, key: str) -> bool:
    return written == key or (key.isidentifier() and written.lower() == key)


def _merged(old: Any, changes: "Value | Changes") -> Any:
    if isinstance(changes, str | list):
        return changes
    if not isinstance(old, dict | None):
        return old, changes  # A map would replace a verdict. No edit equals this, so the change is refused.
    merged = dict(old or {})
    for key, value in changes.items():
        written = next((name for name in merged if _is_same_key(name, key)), key)
        merged[written] = _merged(merged.get(written), value)
    return merged


class _TextEdits:
    def __init__(self, text: str) -> None:
        self._text = text
        breaks = list(re.finditer("\r\n|[\r\n\x85\u2028\u2029]", text))
        self._starts = [0, *(found.end() for found in breaks), len(text)]
        self._ends = [*(found.start() for found in breaks), len(text), len(text)]
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._edits: list[tuple[int, int, str]] = []

    def apply(self, changes: Changes) -> str:
        documents = yaml.compose_all(self._text, yaml.CSafeLoader)
        root = next((node for node in documents if isinstance(node, yaml.MappingNode)), None)
        text = self._text
        if root is None:
            gap = "\n" if text and not text.endswith("\n") else ""
            return text + f"{gap}{as_yaml(changes)}\n".replace("\n", self._newline)
        self._change_map(root, changes)
        # From the end, so that offsets stay true. Of two insertions at one point, the inner map's comes out first.
        for start, end, new in reversed(sorted(self._edits, key=lambda edit: edit[0])):  # noqa: C413
            text = text[:start] + new.replace("\n", self._newline) + text[end:]
        return text

    def _offset(self, mark: Any) -> int:
        return int(self._starts[mark.line] + mark.column)

    def _change_map(self, node: yaml.MappingNode, changes: Changes) -> None:
        added = {}
        for key, change in changes.items():
            pair = next((pair for pair in node.value if _is_same_key(pair[0].value, key)), None)
            if pair is None:
                added[key] = change
            elif isinstance(pair[1], yaml.MappingNode) and not isinstance(change, str | list):
                self._change_map(pair[1], change)
            else:
                self._set_value(pair[0], pair[1], change, bool(node.flow_style))
        if added and node.flow_style:
            at = self._offset(node.value[-1][1].end_mark) if node.value else self._offset(node.end_mark) - 1
            self._edits.append((at, at, ", " * bool(node.value) + json.dumps(added, ensure_ascii=False)[1:-1]))
        elif added:
            self._add_lines(self._last_line(node), as_yaml(added, node.value[0][0].start_mark.column))

    def _set_value(self, key: Any, value: Any, change: "Value | Changes", is_flow: bool) -> None:
        start, end = self._offset(value.start_mark), self._offset(value.end_mark)
        if is_flow or isinstance(change, str | list):
            new = json.dumps(change, ensure_ascii=False) if is_flow or isinstance(change, Mapping) else _scalar(change)
            self._edits.append((start, end, " " * (start == end) + new))
        else:
            self._edits.append((start, end, ""))
            self._add_lines(value.end_mark.line, as_yaml(change, key.start_mark.column + 2))

    def _add_lines(self, after_line: int, lines: str) -> None:
        at = self._ends[after_line]
        self._edits.append((at, at, "\n" + lines))

    def _last_line(self, node: Any) -> int:
        if isinstance(node, yaml.ScalarNode) or node.flow_style:
            return int(node.end_mark.line - (node.end_mark.column == 0))
        last = node.value[-1]
        return max(map(self._last_line, last if isinstance(node, yaml.MappingNode) else [last]))
