"""What the card for reading a key says and covers, besides the file."""

import contextlib
import os
import re

from ..base import data_cache
from ..base.folders import is_within
from ..base.secrets import words_of
from ..kernel import procfs
from ..policy.model import Asker, Kind, Request, Search
from ..policy.paths import MAX_COPY_BYTES
from ..state.live_policy import LivePolicy
from ..syntax.git_argv import git_subcommand
from .workspace_view import read_exactly

_MAX_NAMES = 12
_MAX_OPERANDS = 200
_MAX_SCRIPT_BYTES = 1 << 16
_INTERPRETERS = ("python", "node", "ruby", "perl")
_WALKS_A_TREE = r"\b(?:os\.walk|rglob|readdirSync|Find\.find|File::Find)\b|\*\*/\*"


def with_its_search(request: Request, asker: Asker) -> Request:
    """A program that walks a tree meets keys that nobody has named. One card stands for them all."""
    if request.kind is not Kind.KEY or request.action != "read" or not asker.lineage:
        return request
    for process in asker.lineage[1::-1]:  # `xargs grep` is one search, too.
        with contextlib.suppress(OSError):
            words = procfs.arguments(process[0])[:_MAX_OPERANDS]
            if _walks(words, asker.cwd) and (folder := _searched_folder(words[1:], asker.cwd, request.target)):
                reason = f"{request.reason}. The answer also holds for other keys that this command meets in {folder}"
                return request._replace(search=Search(folder, process), reason=reason)
    return request


def _walks(words: list[str], cwd: str) -> bool:
    name, walkers = os.path.basename(words[0]), data_cache.load("keys.yaml")["walkers"]
    if name.startswith(_INTERPRETERS):
        script = read_exactly(os.path.realpath(os.path.join(cwd, "".join(words[1:2]))), _MAX_SCRIPT_BYTES) or b""
        return bool(re.search(_WALKS_A_TREE, " ".join([*words, os.fsdecode(script)])))
    return (f"git {git_subcommand(words)[0]}" if name == "git" else name) in walkers


def _searched_folder(words: list[str], cwd: str, key: str) -> str:
    """Empty if the key is all that the command was told to read here, or is no part of it."""
    operands = {os.path.realpath(os.path.join(cwd, word)) for word in words if word}
    here = [path for path in operands if is_within(path, cwd) and os.path.exists(path)]
    around = [path for path in operands if is_within(key, path)] or [cwd]
    if len(here) > 1 and is_within(key, shared := os.path.commonpath(here)):
        return shared  # as from `grep x *`
    return folder if is_within(key, folder := max(around, key=len)) and key != folder else ""


def with_its_names(request: Request, view: LivePolicy) -> Request:
    """Which values would be hidden, and which of those a placeholder can't stand in for."""
    from ..syntax.secret_places import secret_places

    key = view.policy.paths.labels(request.target).key
    style = key.style if key else "found"
    text = os.fsdecode(read_exactly(request.target, MAX_COPY_BYTES, request.identity) or b"")
    values = {place.name: text[place.start : place.end] for place in secret_places(style, text) if place.is_used}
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
