"""From a session's log to the few rules that would have spared its cards."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from ..audit.reader import Record
from ..audit.sessions import SessionInfo
from ..base import folders
from ..commands.shell.queries import simple_commands
from ..policy.matrix import GUARDS, goes_ahead
from ..policy.model import Autonomy, Kind, Level, Request
from ..settings.permission import ACTIONS
from ..syntax.endpoint import split_port

_PLAIN_WORD = re.compile(r"[\w./:=,+@%-]+")
_PATH_MAPS = {"read": "read", "list": "read", "write": "edit", "delete": "edit", "run": "external_directory"}
# Besides the home and what is above it, folders that hold the files of many unrelated things.
_SHARED_IN_HOME = ("Documents", "Desktop", "Downloads", ".config", ".cache", ".local/share", ".local/state")


class Lesson(NamedTuple):
    permission: dict[str, dict[str, str]]
    left_out: list[str]  # what would still ask, and why


def learn(records: Iterable[Record], session: SessionInfo) -> Lesson:
    wanted: dict[str, set[str]] = defaultdict(set)
    refused: dict[str, set[str]] = defaultdict(set)
    left_out: dict[str, None] = {}
    for record in records:
        if not _needed_a_card(record, Autonomy(Level(session.level))):
            continue
        needs = list(_needs(record))
        if Kind(record["kind"]) in GUARDS:
            why = f"kind {record['kind']} is never learned"
        elif record.get("answer") in ("deny", "cancel"):
            why = "it was refused"
            for action, target in needs:
                refused[action].add(target)
        else:
            why = "" if needs else "no rule can name it"
            for action, target in needs:
                wanted[action].add(target)
        if why:
            left_out[f"{record['action']} {record['target']}: {why}"] = None
    permission = {}
    for action in filter(wanted.get, ACTIONS):
        patterns = _patterns(action, wanted[action], refused[action] - wanted[action], session)
        permission[action] = dict.fromkeys(sorted(patterns), "allow")
    return Lesson(permission, list(left_out))


def _needed_a_card(record: Record, autonomy: Autonomy) -> bool:
    if record.get("event") == "card":
        return True
    if record.get("event") != "verdict" or record.get("verdict") == "allow" or record["kind"] == Kind.OWN:
        return False
    if "lacks_an_answer" in record:
        return bool(record["lacks_an_answer"])
    rule = record.get("rule", "")  # Version 0.1 logged only this.
    if ": deny (" in rule or rule == "an earlier answer":
        return False
    # A dry run also records what would have gone ahead.
    return ": ask (" in rule or not goes_ahead(Request(Kind(record["kind"]), "", "", ""), autonomy)


def _needs(record: Record) -> Iterator[tuple[str, str]]:
    """The permission map and the target of each thing that the card was about."""
    kind, action, target = record["kind"], record["action"], record["target"]
    if kind == Kind.COMMAND:
        found = [("bash", command) for command in _plain_commands(target)]
    elif kind == Kind.TOOL:
        found = [("mcp", record.get("place") or target)]
    elif action in _PATH_MAPS:
        found = [(_PATH_MAPS[action], path) for path in (target, *record.get("also", ())) if path.startswith("/")]
    elif action in ("connect", "socket", "container"):
        found = [("network" if action == "connect" else "socket", target)]
    else:
        found = []
    for name, text in found:
        # The session chose these names: one that reads as a wildcard must not become one.
        check = ACTIONS[name]
        is_literal = name == "bash" or not set(text) & set("*?" if name == "network" else "*?[{\\")
        is_range = name == "network" and "/" in text
        if is_literal and not is_range and text.isprintable() and text == text.strip() and not (check and check(text)):
            yield name, text


def _plain_commands(line: str) -> Iterator[str]:
    """Each command's plain words, then `*` in place of the rest from the first word that is not plain."""
    for words in simple_commands(line):
        plain = list(takewhile(_PLAIN_WORD.fullmatch, words))
        if plain:
            yield " ".join([os.path.basename(plain[0]), *plain[1:], *["*"] * (plain != words)])


def _patterns(action: str, targets: set[str], refused: set[str], session: SessionInfo) -> Iterable[str]:
    if action == "bash":
        return _command_patterns([target.split() for target in targets], [target.split() for target in refused], 1)
    if action == "network":
        return _host_patterns(targets, refused)
    if action in _PATH_MAPS.values():
        return [_shortened(pattern, session.workspace) for pattern in _path_patterns(targets, refused, session)]
    return targets


def _command_patterns(commands: list[list[str]], refused: list[list[str]], depth: int) -> Iterator[str]:
    """One pattern for each program, from the words that its uses share; more where that would cover a refusal."""
    groups = defaultdict(list)
    for words in commands:
        groups[tuple(words[:depth])].append(words)
    for group in groups.values():
        shared = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, zip(*group, strict=False))]
        if len(group) == 1:
            yield " ".join(group[0])
        elif any(words[: len(shared)] == shared for words in refused):
            yield from _command_patterns(group, refused, len(shared) + 1)
        else:
            yield " ".join([*shared, "*"])


def _host_patterns(targets: set[str], refused: set[str]) -> Iterator[str]:
    by_host = defaultdict(list)
    for target in targets:
        by_host[split_port(target)[0]].append(target)
    refused_hosts = {split_port(target)[0] for target in refused}
    for host, endpoints in by_host.items():
        # Each port of an address, this machine's above all, is a service of its own.
        is_name = host != "localhost" and not re.fullmatch(r"[\d.]+|.*:.*", host)
        yield from [host] if is_name and len(endpoints) > 1 and host not in refused_hosts else endpoints


def _path_patterns(targets: set[str], refused: set[str], session: SessionInfo) -> Iterator[str]:
    """A path on its own stays as it is. Several in one tree become the deepest folder that holds them all."""
    home, workspace = folders.home(), session.workspace
    too_wide = {
        folder
        for path in (*refused, *(os.path.join(home, name) for name in _SHARED_IN_HOME))
        for folder in folders.ancestors(path)
    }
    too_wide.update(folders.ancestors(workspace)[1:] if workspace else ())
    trees = defaultdict(list)
    for path in targets:
        tops = [folder for folder in folders.ancestors(path) if folder not in too_wide and folder.count("/") > 1]
        trees[tops[-1] if tops else path].append(path)
    for top, paths in trees.items():
        shared = os.path.commonpath(paths)
        if len(paths) > 1 or (os.path.isdir(shared) and top not in too_wide and top.count("/") > 1):
            yield shared + "/**"
        else:
            yield shared


def _shortened(pattern: str, workspace: str | None) -> str:
    if workspace and pattern.startswith(workspace + "/"):
        relative = pattern[len(workspace) + 1 :]
        if relative[0] not in "~$! ":
            return relative
    return folders.with_tilde(pattern, folders.home())
