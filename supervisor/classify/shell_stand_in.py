"""What a shell gets for its profile: the functions and aliases, and the toolchains that it loads.

The conditions around those stay. Every other command is taken out, since it may set a secret or start a program.
"""

import os
import re
import shlex
from collections.abc import Mapping

from tree_sitter import Node

from ..base.secrets import is_secret_name, looks_random, mask
from ..commands.invocation import Unreadable
from ..commands.shell.parse import parse_line, restored, source
from ..policy.paths import PathPolicy

_FAILS = "{ ! :; }"  # without ending a shell under `set -e`
_STRUCTURES = "program list if_statement elif_clause else_clause case_statement case_item compound_statement"
_KEPT_COMMANDS = r"(?:alias|unalias|shopt|setopt|return|true|:|test|\[|type|hash|command -v)(?!\S)"
_QUIET_REDIRECT = r"(?:\d?>&\d|[\d&]?> ?/dev/null)"
_RUNS_SOMETHING = r"\$\(|`|<\("


def stand_in(profile: bytes, environment: Mapping[str, str], paths: PathPolicy) -> bytes:
    """/etc/profile resets PATH, and the lines that would have set it again are gone."""
    heading = f"# Stopline's stand-in for a shell profile.\nexport PATH={shlex.quote(environment['PATH'])}\n"
    try:
        kept = _ProfileFilter(environment, paths).kept(parse_line(os.fsdecode(profile).removeprefix("\ufeff")))
    except (Unreadable, RecursionError):
        kept = ""
    return os.fsencode(f"{heading}{kept}\ntrue\n")


class _ProfileFilter:
    def __init__(self, environment: Mapping[str, str], paths: PathPolicy) -> None:
        self._paths = paths
        self._folders = {name: value for name, value in environment.items() if value.startswith("/")}

    def kept(self, node: Node) -> str:
        text, kind = source(node), node.type
        if kind == "comment":
            return ""
        if kind in _STRUCTURES.split() and (kind == "program" or not node.has_error):
            return self._rebuilt(node)
        if not node.is_named:
            return text
        if node.has_error:
            return _FAILS
        if kind in ("variable_assignment", "declaration_command"):
            return self._assignment(text)
        if kind == "redirected_statement":
            body, *redirects = node.named_children
            is_quiet = all(re.fullmatch(_QUIET_REDIRECT, source(each)) for each in redirects)
            return " ".join([self.kept(body), *map(source, redirects)]) if is_quiet else _FAILS
        if kind == "command" and (loading := re.fullmatch(r"(?:\\?\.|source) ++(.*)", text)):
            return self._loading(loading[1])
        is_definition = kind == "function_definition" or text.startswith("alias ")
        is_pattern = (
            node.parent and node.parent.type.startswith("case_") and not kind.endswith(("command", "statement"))
        )
        is_harmless = kind == "test_command" or re.match(_KEPT_COMMANDS, text.removeprefix("! "))
        if kind in ("pipeline", "subshell") or not (is_definition or is_harmless or is_pattern):
            return _FAILS
        if mask(text) != text or looks_random(text) or (not is_definition and re.search(_RUNS_SOMETHING, text)):
            return "unknown" if is_pattern and not is_definition else _FAILS
        return text

    def _rebuilt(self, node: Node) -> str:
        whole, done, pieces = node.text or b"", 0, []
        for child in node.children:
            pieces += [restored(whole[done : child.start_byte - node.start_byte]), self.kept(child)]
            done = child.end_byte - node.start_byte
        return "".join(pieces)

    def _assignment(self, text: str) -> str:
        """Only a folder's name is kept, as in NVM_DIR, and only where the session has none for it."""
        assigned = re.fullmatch(r"(export ++)?(\w++)=(\S++)", text)
        folder = assigned and self._path_in(assigned[3])
        if not (assigned and folder and os.path.isdir(folder)) or is_secret_name(assigned[2]):
            return _FAILS if re.search(_RUNS_SOMETHING, text) else ":"
        self._folders.setdefault(assigned[2], folder)
        return f"{assigned[1] or ''}{assigned[2]}=${{{assigned[2]}:-{shlex.quote(folder)}}}"

    def _loading(self, operands: str) -> str:
        """A file that would take a card is not loaded."""
        word, _, options = operands.partition(" ")
        if not (path := self._path_in(word)) or not re.fullmatch(r"(?:--[a-z-]++ *+)*+", options):
            return _FAILS
        labels = self._paths.labels(os.path.realpath(path))
        is_profile = labels.key is not None and labels.key.style == "shell"
        return f". {shlex.quote(path)} {options}" if labels.reads_freely or is_profile else _FAILS

    def _path_in(self, word: str) -> str:
        def value(variable: re.Match[str]) -> str:
            return self._folders.get(variable[1] or variable[2], "$")

        path = re.sub(r"\$(?:(\w++)|\{(\w++)\})", value, re.sub(r"^~", "$HOME", word)).replace('"', "").replace("'", "")
        return path if re.fullmatch(r"/[^$`*?:\\]*+", path) else ""
