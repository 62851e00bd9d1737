"""Programs that delete or empty files: rm and its kin, mv and rsync."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from ..base import data_cache
from ..policy.model import Effect, Kind
from ..syntax.getopt import Arguments
from .invocation import VAGUE, Invocation
from .loss import MAX_COUNTED, MAX_VISITED, LossScan, is_folder, listing, shared_folder, zone_of
from .matching import arguments_of, is_disk
from .model import Finding
from .rules import ProgramRules, shipped_rule

_TEMP_ELSEWHERE = re.compile(r"(/var)?/tmp/.+|/dev/shm/.+")
_RSYNC_REMOTE = re.compile(r"[^/]*:")
_RSYNC_DELETES = "--delete --delete-before --delete-during --delete-delay --delete-after --delete-excluded"


def deleting(
    call: Invocation, words: Iterable[str], highlight: Sequence[str], *, recursive: bool, loses_work: bool
) -> Iterator[Finding]:
    """Findings for deleting these operands. Unless `loses_work`, undo is trusted with the workspace's files."""
    scan = LossScan(call)
    outside, work, unknown = [], [], []
    for word in dict.fromkeys(words):
        path = call.entry(word)
        if path is None:
            unknown += [] if _is_surely_scratch(call, word) else [word]
        elif word and os.path.lexists(path):
            zone = zone_of(call.world, path)
            if zone == "outside" and scan.loses_outside(path, recursive):
                outside.append(path)
            elif zone in ("workspace", "rebuildable") and loses_work and not _is_compiled(path):
                work += [path] if scan.loses_work(path, recursive) else []
    if unknown:
        rule = shipped_rule("files", "delete-elsewhere" if call.machine else "delete-unknown")
        yield rule.finding(" ".join(unknown), highlight=(*highlight, *unknown))
    for rule_id, paths, loss in (("delete-outside", outside, scan.outside), ("delete-work", work, scan.work)):
        if paths:
            yield shipped_rule("files", rule_id).finding(
                paths[0],
                place=shared_folder(paths),
                deletes=tuple(paths),
                loss=loss.lines() or tuple(f"the folder {path}" for path in paths[:3]),
                highlight=tuple(highlight),
            )


def _is_compiled(path: str) -> bool:
    """`make clean` and libtool give such files to `rm -rf`. Undo keeps them, as after a plain `rm`."""
    return path.endswith(tuple(data_cache.load("places.yaml")["compiled_files"])) and not is_folder(path)


def _is_surely_scratch(call: Invocation, word: str) -> bool:
    """Whether the known start of a path already puts it among temp files or build output."""
    if call.machine:
        return call.disposable or bool(_TEMP_ELSEWHERE.fullmatch(os.path.normpath(os.path.join(call.cwd, word))))
    start = word.partition(VAGUE)[0]
    folder = call.path(os.path.dirname(start)) if start and ".." not in word else None
    return folder is not None and zone_of(call.world, folder) in ("scratch", "rebuildable")


def _operands(arguments: Arguments) -> list[str]:
    return [] if arguments.has("--help", "--version") else arguments.operands


def rm(call: Invocation, entry: ProgramRules) -> Iterator[Finding]:
    arguments = arguments_of(call, entry)
    recursive = arguments.has("--recursive")
    words = _operands(arguments)
    if not recursive and not arguments.has("--dir"):
        words = [word for word in words if not is_folder(call.entry(word) or "")]
    highlight = (call.argv[0], *arguments.words("--recursive", "--force"))
    return deleting(call, words, highlight, recursive=recursive, loses_work=recursive)


def rmdir(call: Invocation, entry: ProgramRules) -> Iterator[Finding]:
    """It fails on a folder that holds anything, and scripts count on that."""
    paths = {word: call.entry(word) or "" for word in _operands(arguments_of(call, entry))}
    words = [word for word, path in paths.items() if not (is_folder(path) and listing(path))]
    return deleting(call, words, call.argv[:1], recursive=False, loses_work=False)


def remove_trees(call: Invocation, entry: ProgramRules) -> Iterator[Finding]:
    return deleting(call, _operands(arguments_of(call, entry)), call.argv[:1], recursive=True, loses_work=True)


def mv(call: Invocation, entry: ProgramRules) -> Iterator[Finding]:
    arguments = arguments_of(call, entry)
    sources = _operands(arguments) if arguments.given("--target-directory") else _operands(arguments)[:-1]
    for finding in deleting(call, [] if call.machine else sources, call.argv[:1], recursive=True, loses_work=False):
        reason = "it moves files outside the workspace out of their place" if finding.deletes else finding.reason
        yield finding._replace(reason=reason)


def shred(call: Invocation, entry: ProgramRules) -> Iterator[Finding]:
    return _emptying(call, _operands(arguments_of(call, entry)))


def truncate(call: Invocation, entry: ProgramRules) -> Iterator[Finding]:
    arguments = arguments_of(call, entry)
    length = re.fullmatch(r"([+>%]?)(\d+)([KMGT]?)\w*", arguments.value("--size").upper())
    if length and length[1]:
        return iter(())  # These only ever add to a file.
    kept = int(length[2][:20]) << 10 * " KMGT".index(length[3] or " ") if length else 0
    return _emptying(call, _operands(arguments), kept)


def _emptying(call: Invocation, words: list[str], kept: int = 0) -> Iterator[Finding]:
    """These write through links. A disk is left to the rules for disks."""
    at_stake = []
    for word in words:
        path = call.path(word)
        if path is None:
            at_stake += [] if VAGUE not in word and is_disk(call, word) else [word]
        elif os.path.isfile(path) and os.path.getsize(path) > kept:
            at_stake.append(path)
    for finding in deleting(call, at_stake, call.argv[:1], recursive=False, loses_work=True):
        yield finding._replace(effects=outside_effects(call, "write", finding.deletes))


def outside_effects(call: Invocation, action: str, words: Iterable[str]) -> tuple[Effect, ...]:
    paths = filter(None, map(call.path, words))
    return tuple(Effect(Kind.EXTERNAL, action, path) for path in paths if call.world.zone(path) == "outside")


def rsync(call: Invocation, entry: ProgramRules) -> Iterator[Finding]:
    arguments = arguments_of(call, entry)
    # --server is the far end of a transfer that was judged at its near end.
    if len(arguments.operands) < 2 or arguments.has("--dry-run", "--list-only", "--server", "--help"):
        return
    *sources, destination = arguments.operands
    for flags, words in (("--remove-source-files", sources), (_RSYNC_DELETES, [destination])):
        highlight = arguments.words(*flags.split())
        if not highlight:
            continue
        if remote := [word for word in words if _RSYNC_REMOTE.match(word)]:
            yield shipped_rule("files", "delete-elsewhere").finding(remote[0], place=remote[0], highlight=highlight)
        elif words is sources:
            yield from deleting(call, sources, highlight, recursive=True, loses_work=False)
        else:
            extra = _extraneous(call, arguments, sources, destination)
            yield from deleting(call, extra, highlight, recursive=True, loses_work=True)


def _extraneous(call: Invocation, arguments: Arguments, sources: list[str], destination: str) -> list[str]:
    """What the destination has and the sources lack. Where that can't be told, the whole destination."""
    root = call.path(destination)
    if root is None or arguments.has("--relative"):
        return [destination]
    spared = [] if arguments.given("--delete-excluded", "--include") else arguments.values("--exclude")
    origins: dict[str, list[str]] = {}
    for source in sources:
        name = os.path.basename(source.rpartition(":")[2])
        origin = None if _RSYNC_REMOTE.match(source) else call.path(source)
        copy = root if name in ("", ".") else os.path.join(root, name)
        if origin is None:
            return [copy]
        origins.setdefault(copy, []).extend([origin] * os.path.isdir(origin))
    pending = [(copy, folders) for copy, folders in origins.items() if folders]
    extra: list[str] = []
    visited = 0
    while pending:
        folder, folders = pending.pop()
        for found in listing(folder):
            visited += 1
            if visited > MAX_VISITED or len(extra) > MAX_COUNTED:
                return [root]
            spellings = (found.name, found.path.removeprefix(root), found.path.removeprefix(f"{root}/"))
            if any(fnmatchcase(spelling, glob.rstrip("/")) for glob in spared for spelling in spellings):
                continue
            twins = [twin for origin in folders if os.path.lexists(twin := f"{origin}/{found.name}")]
            if not twins:
                extra.append(found.path)
            elif found.is_dir(follow_symlinks=False):
                pending.append((found.path, twins))
    return sorted(extra)
