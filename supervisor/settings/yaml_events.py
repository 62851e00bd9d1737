"""From YAML's events to the tree that `yaml_tree.Node` reads.

PyYAML's own composer won't do: it keeps the last of two equal keys, turns `no` and `22:22` into other things, and
has no limit on nesting or on what aliases expand to.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from ..base.errors import StoplineError
from ..base.text import quoted

MAX_DEPTH = 16
MAX_EXPANDED = 4 << 20
_NODE_COST = 16
_COMMENTS = "a comment starts with #, not with // or /*"
_NULLS = ("", "null", "Null", "NULL")

Tree = tuple[Any, int]


def compose(source: bytes, file: str) -> Tree:
    try:
        return _Composer(yaml.parse(source, yaml.CSafeLoader), file).stream()
    except yaml.MarkedYAMLError as error:
        raise StoplineError(_describe(error, source, file)) from error
    except yaml.reader.ReaderError as error:
        line = source.count(b"\n", 0, error.position) + 1
        raise StoplineError(f"{file}:{line}: {error.reason}") from error


def _describe(error: yaml.MarkedYAMLError, source: bytes, file: str) -> str:
    lines = source.splitlines() or [b""]
    mark = error.problem_mark
    if mark is None or mark.line >= len(lines) or "simple key" in (error.context or ""):
        mark = error.context_mark or mark  # The parser only noticed later; this is where the trouble began.
    number = min(mark.line if mark else 0, len(lines) - 1)
    line = lines[number].decode(errors="replace")
    nearby = b"\n".join(lines[max(number - 1, 0) : number + 1]).decode(errors="replace")
    if "\xa0" in nearby:
        advice = "; a no-break space here or just above must be an ordinary space"
    elif line.startswith("```"):
        advice = "; remove the Markdown fence"
    elif re.search(r"(^|\s)/[/*] ", nearby):
        advice = f"; {_COMMENTS}"
    elif "\t" in line[: len(line) - len(line.lstrip())] and not source.lstrip().startswith(b"{"):
        advice = "; indent with spaces, not tabs"
    elif "alias" in (error.context or "") or line.lstrip(" -").startswith(("*", "[", "@", "%", "`")):
        advice = "; put the pattern in quotes"
    elif "mapping values" in (error.problem or ""):
        advice = "; check the indentation, and put text that holds a colon in quotes"
    else:
        advice = ""
    return f"{file}:{number + 1}: not valid YAML or JSON ({error.problem}) in {quoted(line.strip())}{advice}"


class _Composer:
    def __init__(self, events: Iterator[Any], file: str) -> None:
        self._events = events
        self._file = file
        self._anchors: dict[str, tuple[Any, int]] = {}  # name: (value, its size)
        self._size = 0

    def stream(self) -> Tree:
        found: Tree = (None, 1)
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                tree = self._node(next(self._events), 0)
                if tree[0] is not None:
                    if found[0] is not None:
                        raise self._error(event.start_mark.line + 1, "a second document starts here; remove the ---")  # type: ignore[union-attr]
                    found = tree
        return found

    def _error(self, line: int, message: str) -> StoplineError:
        return StoplineError(f"{self._file}:{line}: {message}")

    def _node(self, event: Any, depth: int, is_key: bool = False) -> Tree:
        line, size_before = event.start_mark.line + 1, self._size
        if depth > MAX_DEPTH:
            raise self._error(line, f"nested deeper than the limit of {MAX_DEPTH} levels")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(line, f"*{event.anchor} names no anchor; put a pattern that starts with * in quotes")
            value, size = self._anchors[event.anchor]
            self._grow(size, line)
            return value, line
        if event.tag:
            raise self._error(line, f"YAML tags such as {quoted(event.tag)} are not supported")
        if isinstance(event, yaml.ScalarEvent):
            # Either would become part of a pattern, which would then never match.
            if not event.style and event.value.startswith(("// ", "/* ")):
                raise self._error(line, _COMMENTS)
            if not event.style and is_key and event.value.startswith(("\u201c", "\u2018")):
                raise self._error(line, f"{quoted(event.value)} has curly quotes; use straight ones")
            value = None if not event.style and event.value in _NULLS else event.value
            self._grow(len(event.value), line)
        else:
            children: list[Tree] = []
            is_map = isinstance(event, yaml.MappingStartEvent)
            while not isinstance(child := next(self._events), yaml.CollectionEndEvent):
                children.append(self._node(child, depth + 1, is_key=is_map and len(children) % 2 == 0))
            value = self._pairs(children) if is_map else children
        self._grow(_NODE_COST, line)
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - size_before
        return value, line

    def _grow(self, size: int, line: int) -> None:
        self._size += size
        if self._size > MAX_EXPANDED:
            raise self._error(line, "too many values: with aliases expanded, they pass the limit of 4 MiB")

    def _pairs(self, children: list[Tree]) -> tuple[tuple[Tree, Tree], ...]:
        merged: dict[str, tuple[Tree, Tree]] = {}
        own: dict[str, tuple[Tree, Tree]] = {}
        for (name, line), value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(name, str):
                raise self._error(line, "a key must be text; put it in quotes")
            if name in own:
                raise self._error(line, f"{quoted(name)} is given twice (first on line {own[name][0][1]})")
            if name != "<<":
                own[name] = (name, line), value
            elif merged or own or not isinstance(value[0], tuple):
                # Order decides which pattern wins, so a merge is taken only where its order is beyond doubt.
                raise self._error(line, "<< must come first in its map, and name one other map")
            else:
                merged = {pair[0][0]: pair for pair in value[0]}
        return (*(pair for name, pair in merged.items() if name not in own), *own.values())
