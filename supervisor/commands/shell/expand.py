"""Expanding one word of a shell line as bash would, as far as that can be done without running anything.

A word is built as a pattern, in which a backslash keeps a quoted character from acting as a glob, brace or tilde.
"""

import codecs
import glob
import itertools
import os
import re
from collections.abc import Callable, Mapping, Sequence

from tree_sitter import Node

from ..invocation import VAGUE, Unreadable
from .parse import MAX_LINE_BYTES, restored, source

MAX_WORDS = 10_000  # from one word's braces or glob
_MAX_EXPANSION_DEPTH = 8

Variables = Mapping[str, str | tuple[str, ...]]

_FIELD_END = "\ufdd2"
_SPECIAL = re.compile(r"[\\*?\[\]{},~]")
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
_BRACES = re.compile(r"(?<!\\)\{((?:[^{},\\]|\\.)*,(?:[^{}\\]|\\.)*|\d{1,9}\.\.\d{1,9})\}")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_EXPANSIONS = ("simple_expansion", "expansion", "arithmetic_expansion", *_SUBSTITUTIONS)
_ANY_NUMBER = {"$": "4194305", "RANDOM": "32768", "BASHPID": "4194305"}  # They name no file that exists.


def _quote(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _unquote(pattern: str) -> str:
    return _ESCAPED.sub(r"\1", pattern)


class Words:
    def __init__(self, variables: Variables, cwd: str | None, output_of: Callable[[Node], str | None]) -> None:
        """Without a `cwd`, globs stay as they are. `output_of` walks the commands inside a node."""
        self._variables = variables
        self._cwd = cwd
        self._output_of = output_of
        self._depth = 0

    def expand(self, nodes: Sequence[Node]) -> list[str]:
        """The words that these nodes come to. Nodes that only a continued line parts are one word."""
        groups: list[list[Node]] = []
        for node in nodes:
            if groups and _touch(groups[-1][-1], node):
                groups[-1].append(node)
            else:
                groups.append([node])
        # Braces repeat the whole word, with all the fields that its variables split into.
        joined = [_FIELD_END.join(fields) for group in groups if (fields := self._fields(group, True))]
        patterns = [pattern for word in joined for braced in _braces(word) for pattern in braced.split(_FIELD_END)]
        return [word for pattern in patterns for word in self._glob(self._tilde(pattern))]

    def text(self, node: Node | None) -> str:
        """A value that is neither split nor globbed, as in an assignment."""
        return "" if node is None else _unquote(self._tilde(" ".join(self._fields([node], False))))

    def here_document(self, body: Node) -> str:
        return " ".join(self._quoted(body, 0, r"\\([$`\\])|\\\n"))

    def _fields(self, nodes: list[Node], splits: bool) -> list[str]:
        fields: list[str] = []
        length = 0
        is_open = False  # whether the last field may still grow
        parts = [part for node in nodes for part in (node.children if node.type == "concatenation" else [node])]
        for at, part in enumerate(parts):
            pieces: list[str | None]
            if part.type == "$" and parts[at + 1 : at + 2] and parts[at + 1].type == "string":
                continue
            if part.type in _EXPANSIONS:
                pieces = list(_unquoted_pieces(self._values(part), splits))
            else:
                literal = self._literal(part)
                pieces = [piece for value in literal for piece in (None, value)][1:]
            for piece in pieces:
                if piece is not None and is_open:
                    fields[-1] += piece
                elif piece is not None:
                    fields.append(piece)
                is_open = piece is not None
            length += sum(len(piece or "") for piece in pieces)
            _check_length(length)
        return fields

    def _literal(self, node: Node) -> list[str]:
        text = source(node)
        if node.type == "raw_string":
            return [_quote(text[1:-1])]
        if node.type == "ansi_c_string":
            escaped = re.sub(
                r"\\(.)", lambda found: found[0] if found[1] in "\\'\"abfnrtvx01" else rf"\{found[0]}", text
            )
            try:
                return [_quote(os.fsdecode(codecs.escape_decode(os.fsencode(escaped[2:-1]))[0]))]
            except ValueError:
                return [VAGUE + _quote(text)]
        if node.type in ("string", "translated_string"):
            string = node if node.type == "string" else node.children[-1]
            return [_quote(field) for field in self._quoted(string, 1, r'\\([$`"\\])|\\\n')]
        return [text.replace("\\\n", "")]

    def _quoted(self, node: Node, margin: int, escapes: str) -> list[str]:
        """The text between a node's margins. Only "$@" and its kin make more or less than one field."""
        raw, position = node.text or b"", margin
        fields, length = [[""]], 0
        for child in node.children:
            if child.type in _EXPANSIONS:
                # The parser counts blanks before an expansion as part of it.
                start = child.end_byte - node.start_byte - len((child.text or b"").lstrip())
                values = self._values(child)
                if not values and len(raw) == 2 * margin + child.end_byte - child.start_byte:
                    return []
                fields[-1] += [re.sub(escapes, r"\1", restored(raw[position:start])), *values[:1]]
                fields += [[value] for value in values[1:]]
                position = child.end_byte - node.start_byte
                length += sum(map(len, values))
                _check_length(length)
        fields[-1].append(re.sub(escapes, r"\1", restored(raw[position : len(raw) - margin])))
        return ["".join(field) for field in fields]

    def _values(self, node: Node) -> list[str]:
        text = source(node).lstrip()
        unknown = [VAGUE + text]
        if node.type in _SUBSTITUTIONS or node.type == "arithmetic_expansion":
            output = self._output_of(node)
            return unknown if output is None or node.type != "command_substitution" else [output.rstrip("\n")]
        parts = re.fullmatch(r"\$\{?(\w+|[@*$])(\[[@*]\])?(?:(:?[-=?]|%%?|##?)(.*)\}|\}?)", text, re.DOTALL)
        self._depth += 1
        if self._depth > _MAX_EXPANSION_DEPTH:
            raise Unreadable(f"it nests expansions more than {_MAX_EXPANSION_DEPTH} deep")
        operands = [self.text(child) for child in node.named_children[1:] if child.type != "regex"]
        self._depth -= 1
        if not parts:
            return unknown
        name, is_whole, operator, glob_text = parts.groups()
        value = self._variables.get(name.replace("*", "@"), _ANY_NUMBER.get(name))
        values = [value] if isinstance(value, str) else list(value or ())[: None if is_whole or name in "@*" else 1]
        if operator and operator[-1] in "-=" and (value is None or (operator[0] == ":" and not any(values))):
            return operands[:1] or [""]
        if value is None:
            return unknown
        if operator and operator[0] in "%#":
            if re.search(r"[$`*?\[\\'\"]", glob_text):
                return unknown
            return [
                item.removesuffix(glob_text) if "%" in operator else item.removeprefix(glob_text) for item in values
            ]
        return values

    def _tilde(self, pattern: str) -> str:
        found = re.match(r"(\w+=)?~([\w.+-]*)(?=/|$)", pattern)
        if not found:
            return pattern
        user = found[2]
        home = self._variables.get({"": "HOME", "+": "PWD", "-": "OLDPWD"}.get(user, ""))
        if not isinstance(home, str):
            home = os.path.expanduser(f"~{user}") if user.strip("+-") and self._cwd else f"{VAGUE}~{user}"
        return (found[1] or "") + _quote(home) + pattern[found.end() :]

    def _glob(self, pattern: str) -> list[str]:
        word = _unquote(pattern)
        if self._cwd is None or VAGUE in word or "\0" in word or not glob.has_magic(_ESCAPED.sub("", pattern)):
            return [word]
        if VAGUE in self._cwd and not word.startswith("/"):
            return [word]
        wanted = _ESCAPED.sub(lambda found: glob.escape(found[1]), pattern).replace("[^", "[!")
        if wanted.count("/") > 100:
            return [VAGUE + word]
        root = "/" if word.startswith("/") else self._cwd
        matches = list(itertools.islice(glob.iglob(wanted, root_dir=root), MAX_WORDS + 1))
        if len(matches) > MAX_WORDS:
            return [re.sub(r"(?=[*?\[])", VAGUE, word, count=1)]
        return sorted(matches) or [word]


def _touch(left: Node, right: Node) -> bool:
    gap = right.start_byte - left.end_byte
    if gap != 2 or not left.parent or left.parent != right.parent:
        return gap == 0
    return left.end_point.row != right.start_point.row and right.start_point.column == 0


def _unquoted_pieces(values: list[str], splits: bool) -> list[str | None]:
    """The parts of an unquoted expansion, with None where a field ends."""
    if not splits or any(VAGUE in value for value in values):
        return [_quote(" ".join(values))]
    parts = re.split(r"([ \t\n]+)", " ".join(values))
    return [None if at % 2 else re.sub(r"[\\{},~]", r"\\\g<0>", part) for at, part in enumerate(parts) if part]


def _check_length(length: int) -> None:
    if length > 2 * MAX_LINE_BYTES:
        raise Unreadable(f"a word grows past {2 * MAX_LINE_BYTES:,} characters")


def _braces(pattern: str) -> list[str]:
    done: list[str] = []
    pending = [pattern]
    for _ in range(2 * MAX_WORDS):
        if not pending:
            return done
        word = pending.pop()
        found = _BRACES.search(word) if "{" in word and len(word) < 4096 else None
        if not found:
            done.append(word)
            continue
        if "," in found[1]:
            choices = re.split(r"(?<!\\),", found[1])
        else:
            first, last = sorted(map(int, found[1].split("..")))
            width = found[1].index(".") if found[1].startswith("0") else 0
            choices = [str(number).zfill(width) for number in range(first, min(last, first + MAX_WORDS) + 1)]
        if len(pending) + len(choices) > MAX_WORDS:
            break
        pending += [word[: found.start()] + choice + word[found.end() :] for choice in reversed(choices)]
    return [pattern.replace("{", VAGUE + "{", 1)]
