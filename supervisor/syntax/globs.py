"""Matching a path against thousands of globs at once, one segment at a time.

A glob library tests each pattern in turn. This automaton costs the same for ten patterns as for ten thousand, and its
states answer a question that no library does: two folders in the same state have contents that match alike, so
renaming one to the other changes no verdict.
"""

import fnmatch
from collections.abc import Callable
from typing import Generic, TypeVar

Mark = TypeVar("Mark")
Summary = TypeVar("Summary")

_MAX_REMEMBERED_FOLDERS = 8192
_MAX_REMEMBERED_NAMES = 64  # in each state
_CLUE = 3  # letters from either end of a name


def literal(path: str) -> str:
    """A pattern that matches just this path."""
    return path.replace("[", "[[]").replace("*", "[*]").replace("?", "[?]")


def has_wildcard(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern or "[" in pattern


def matches(text: str, glob: str) -> bool:
    """fnmatchcase, which compiles a regular expression for each glob. Most have one star or none, and need none."""
    head, star, tail = glob.partition("*")
    if "?" in glob or "[" in glob:
        return fnmatch.fnmatchcase(text, glob)
    if "*" in tail:
        return all(part in text for part in glob.split("*")) and fnmatch.fnmatchcase(text, glob)
    return text.startswith(head) and text.endswith(tail, len(head)) if star else text == glob


def _clue_in(segment: str) -> str:
    """One of the clues that `State.step` takes from every name that this segment matches, or else nothing."""
    if not has_wildcard(segment):
        return segment
    head, *_, tail = segment.replace("?", "*").replace("[", "*").replace("]", "*").split("*")
    if "." in tail and tail[-1] != ".":
        return tail.rpartition(".")[2]
    return head[:_CLUE] if len(head) >= _CLUE else tail[-_CLUE:] if len(tail) >= _CLUE else ""


class _GlobNode(Generic[Mark]):
    __slots__ = ("_beneath", "deep", "edges", "filed", "loops", "marks")

    def __init__(self, loops: bool = False) -> None:
        self.edges: dict[tuple[str, bool], _GlobNode[Mark]] = {}  # by segment, and whether case is ignored
        self.filed: dict[str, list[tuple[str, bool, _GlobNode[Mark]]]] = {}
        self.deep: _GlobNode[Mark] | None = None  # what follows `**`
        self.loops = loops
        self.marks: list[Mark] = []
        self._beneath: list[Mark] | None = None

    def following(self, segment: str, any_case: bool) -> "_GlobNode[Mark]":
        """It is made if need be."""
        if segment == "**":
            self.deep = self.deep or _GlobNode(loops=True)
            return self.deep
        if not segment:
            return self
        return self.edges.get((segment, any_case)) or self.edges.setdefault((segment, any_case), _GlobNode())

    def beneath(self) -> list[Mark]:
        if self._beneath is None:
            found = [self]
            for node in found:
                found += (*node.edges.values(), *filter(None, [node.deep]))
            self._beneath = [mark for node in found[1:] for mark in node.marks]
        return self._beneath

    def by_clue(self) -> "dict[str, list[tuple[str, bool, _GlobNode[Mark]]]]":
        if not self.filed:
            filed: dict[str, list[tuple[str, bool, _GlobNode[Mark]]]] = {}
            for (segment, any_case), target in self.edges.items():
                folded = segment.casefold()
                filed.setdefault(_clue_in(folded), []).append((folded if any_case else segment, any_case, target))
            self.filed = filed  # Whole, since another thread may be looking.
        return self.filed


class State(Generic[Mark, Summary]):
    """All that the patterns know of a path."""

    __slots__ = ("_clues", "_files", "_met", "_plain", "globs", "nodes", "summary")

    def __init__(self, globs: "Globs[Mark, Summary]", nodes: frozenset[_GlobNode[Mark]]) -> None:
        self.globs, self.nodes = globs, nodes
        self.summary = globs.summarise([mark for node in nodes for mark in node.marks])
        self._plain: State[Mark, Summary] | None = None
        self._met: dict[str, State[Mark, Summary]] = {}  # names that took a closer look

    def _prepare(self) -> "State[Mark, Summary]":
        self._files = [node.by_clue() for node in self.nodes if node.edges]
        self._clues = frozenset[str]().union(*self._files)
        self._plain = self.globs.state_of([node for node in self.nodes if node.loops])
        return self._plain

    def step(self, name: str) -> "State[Mark, Summary]":
        plain = self._plain or self._prepare()
        folded = name.casefold()
        clues = (folded, folded[:_CLUE], folded[-_CLUE:], folded.rpartition(".")[2], "")
        if self._clues.isdisjoint(clues):
            return plain
        if known := self._met.get(name):
            return known
        reached = [
            node
            for clue in self._clues.intersection(clues)
            for filed in self._files
            for segment, any_case, node in filed.get(clue, ())
            if matches(folded if any_case else name, segment)
        ]
        if len(self._met) >= _MAX_REMEMBERED_NAMES:
            self._met.clear()
        state = self._met[name] = self.globs.state_of([*plain.nodes, *reached]) if reached else plain
        return state

    def leads_to(self) -> list[Mark]:
        """The marks that something beneath this path could get on account of the path's own name."""
        return [mark for node in self.nodes if node is not self.globs.root.deep for mark in node.beneath()]


class Globs(Generic[Mark, Summary]):
    """Absolute patterns, each with a mark. `*` stays within a segment, and `**` is any number of them, even none."""

    def __init__(self, summarise: Callable[[list[Mark]], Summary]) -> None:
        self.summarise = summarise
        self.root: _GlobNode[Mark] = _GlobNode()
        self._states: dict[frozenset[_GlobNode[Mark]], State[Mark, Summary]] = {}
        self._added: dict[tuple[str, bool], _GlobNode[Mark]] = {}
        self._folders: dict[str, State[Mark, Summary]] = {}

    def add(self, pattern: str, mark: Mark, any_case: bool = False) -> None:
        """Before the first match."""
        above, _, last = pattern.rpartition("/")
        if (node := self._added.get((above, any_case))) is None:  # Most patterns share their folder with another.
            node = self.root
            for segment in above.split("/"):
                node = node.following(segment, any_case)
            self._added[above, any_case] = node
        node.following(last, any_case).marks.append(mark)

    def state_of(self, nodes: list[_GlobNode[Mark]]) -> State[Mark, Summary]:
        for node in nodes:
            if node.deep:
                nodes.append(node.deep)
        key = frozenset(nodes)
        return self._states.get(key) or self._states.setdefault(key, State(self, key))

    def match(self, path: str) -> State[Mark, Summary]:
        """`path` is absolute and normal."""
        folder, _, name = path.rpartition("/")
        state = self._folders.get(folder) or self._enter(folder)
        return state.step(name) if name else state

    def _enter(self, folder: str) -> State[Mark, Summary]:
        above, _, last = folder.rpartition("/")
        known = self._folders.get(above) if last else None
        state = known or self.state_of([self.root])
        for name in [last] if known else folder.split("/")[1:]:
            state = state.step(name)
        if len(self._folders) >= _MAX_REMEMBERED_FOLDERS:
            self._folders.clear()
        self._folders[folder] = state
        return state
