"""What the card for reading a key says and covers, besides the file."""

import contextlib
import glob
import itertools
import os
import re

from ..base import data_cache
from ..base.folders import is_within
from ..base.secrets import words_of
from ..kernel import procfs
from ..policy.engine_commands import SHELLS
from ..policy.model import Asker, Request, Search
from ..policy.paths import MAX_COPY_BYTES
from ..state.live_policy import LivePolicy
from ..syntax.git_argv import git_subcommand
from .workspace_view import read_exactly

_MAX_NAMES = 12
_MAX_OPERANDS = 200
_MAX_SCRIPT_BYTES = 1 << 16
_INTERPRETERS = ("python", "node", "ruby", "perl")
_WALKS_A_TREE = r"\b(?:os\.walk|r?glob(?=\()|iterdir|listdir|readdirSync|Find\.find|File::Find)\b|\*\*/\*"
_LOOP = r"\bfor\s+\w+\s+in\s([^;\n]*)|\bwhile\s+(?:IFS=\S*\s+)?read\s"


def with_its_search(request: Request, asker: Asker) -> Request:
    """A program that walks a tree, or a shell's loop, meets keys that nobody has named. One card stands for all."""
    search, walkers = None, data_cache.load("keys.yaml")["walkers"]
    with contextlib.suppress(OSError, IndexError):  # A process may have ended.
        for at, process in enumerate(asker.lineage):  # The outermost counts, as in `xargs sh -c 'grep …'`.
            words = procfs.arguments(process[0])[:_MAX_OPERANDS]
            name, operands = os.path.basename(words[0]), None
            if name in SHELLS:
                operands = _looped_over(code_of(words, asker.cwd), asker, request.target)
            elif (f"git {git_subcommand(words)[0]}" if name == "git" else name) in walkers or (
                name.startswith(_INTERPRETERS) and re.search(_WALKS_A_TREE, code_of(words, asker.cwd))
            ):
                operands = words[1:]
            if operands is not None and (folder := _searched_folder(operands, asker.cwd, request.target)):
                search = Search(folder, process)
            if at and name not in (*SHELLS, *walkers):
                break
    if search is None:
        return request
    reason = f"{request.reason}. The answer also holds for other keys that this command meets in {search.folder}"
    return request._replace(search=search, reason=reason)


def code_of(words: list[str], cwd: str) -> str:
    """An interpreter's arguments, and the start of its script."""
    operand = next((word for word in words[1:] if not word.startswith("-")), "")
    script = read_exactly(os.path.realpath(os.path.join(cwd, operand)), _MAX_SCRIPT_BYTES) or b""
    return " ".join([*words, os.fsdecode(script)])


def _looped_over(code: str, asker: Asker, key: str) -> list[str] | None:
    """The paths that a shell's loops list. None unless it is by a loop's variable that the asker came by the key."""

    def paths_in(text: str) -> list[str]:
        words = re.findall(r"[^\s\"'`;&|<>()=]+", text)
        return [os.path.realpath(os.path.join(asker.cwd, os.path.expanduser(word))) for word in words]

    is_passed_on = key in paths_in(" ".join(procfs.arguments(asker.lineage[0][0])))
    if not (lists := re.findall(_LOOP, code)) or not (is_passed_on or os.path.basename(asker.executable) in SHELLS):
        return None
    if key in paths_in(re.sub(_LOOP, "", code)):
        return None
    listed = (glob.iglob(pattern) for pattern in paths_in(" ".join(lists))[:_MAX_OPERANDS])
    return list(itertools.islice(itertools.chain.from_iterable(listed), _MAX_OPERANDS))


def _searched_folder(words: list[str], cwd: str, key: str) -> str:
    """Empty if the key is all that the command was told to read here, or is no part of it."""
    operands = {os.path.realpath(os.path.join(cwd, word)) for word in words if word}
    top = cwd if is_within(key, cwd) else os.path.dirname(key)
    here = [path for path in operands if is_within(path, top) and os.path.exists(path)]
    around = [path for path in operands if is_within(key, path)] or [cwd]
    if len(here) > 1 and is_within(key, shared := os.path.commonpath(here)):
        return shared  # as from `grep x *`
    return folder if is_within(key, folder := max(around, key=len)) and key != folder else ""


def with_its_names(request: Request, view: LivePolicy) -> Request:
    """Which values would be hidden, and which of those a placeholder can't stand in for."""
    from ..syntax.secret_fields import secret_fields

    key = view.policy.paths.labels(request.target).key
    style = key.style if key else "found"
    text = os.fsdecode(read_exactly(request.target, MAX_COPY_BYTES, request.identity) or b"")
    values = {field.name: text[field.start : field.end] for field in secret_fields(style, text) if field.is_used}
    signs = data_cache.load("keys.yaml")["must_be_real"]
    doubtful = [
        name
        for name, value in values.items()
        if not {*signs["names"]}.isdisjoint(words_of(name)) or value.startswith(tuple(signs["values"]))
    ]
    reason = request.reason + (f". Placeholders would hide {_listed([*values])}" if values else "")
    if doubtful:
        reason += f". {_listed(doubtful)} may only work as it is: `secrets: {{NAME: real}}` hands that over"
    return request._replace(reason=reason)


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_NAMES} more" if len(names) > _MAX_NAMES else ""
    return ", ".join(name[:60] for name in names[:_MAX_NAMES]) + more
