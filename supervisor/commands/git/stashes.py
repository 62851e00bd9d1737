"""Dropping a stash, which loses nothing once the work tree has its changes again."""

import os
from collections.abc import Iterator

from ..model import Finding
from .command import GitCommand
from .repository import Repository

_MAX_COMPARED = 20  # stashes
_MAX_UNTRACKED = 1000  # files of one stash
_BARE_DIFF = (
    "--unified=0",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-renames",
    "--no-relative",
    "--no-prefix",
)


def stash(command: GitCommand) -> Iterator[Finding]:
    verb, *chosen = command.arguments.operands or [""]
    if verb not in ("drop", "clear") or command.is_putting_work_aside():
        return
    repository = command.repository
    wanted = "".join(chosen[:1]) or "0"
    wanted = f"stash@{{{wanted}}}" if wanted.isdigit() else wanted
    listed = repository.ask("stash", "list", "--format=%gd: %gs")
    stashes = (listed or "").splitlines()
    dropped = [line.partition(":")[0] for line in stashes] if verb == "clear" else [wanted]
    if listed == "" or (0 < len(dropped) <= _MAX_COMPARED and all(_is_applied(repository, each) for each in dropped)):
        return
    notes = [line for line in stashes if verb == "clear" or line.startswith(f"{wanted}:")]
    notes += repository.line("stash", "show", "--stat", "--include-untracked", wanted).splitlines()[-20:]
    target = "every stash" if verb == "clear" else wanted
    yield from command.finding("git-stash-drop", command.loss(notes=notes[:40]), verb, target=target)


def _is_applied(repository: Repository, name: str) -> bool:
    """Whether going back to the stash would make none of its changes again. Other edits since then do not matter."""
    commit = repository.commit(name)
    stashed = _changes(repository, f"{commit}^", commit) if commit else None
    missing = _changes(repository, "-R", commit) if commit else None
    return stashed is not None and missing is not None and not stashed & missing and _has_untracked(repository, commit)


def _changes(repository: Repository, *compared: str) -> set[tuple[str, str]] | None:
    """Each line that a diff adds or removes, with its file. A new mode or new binary contents count as one line."""
    diff = repository.ask("diff", *_BARE_DIFF, *compared, "--")
    if diff is None:
        return None
    changes: set[tuple[str, str]] = set()
    file, is_in_header = "", False
    for line in diff.split("\n"):
        if line.startswith("diff "):
            file, is_in_header = line, True
        elif line.startswith("@@"):
            is_in_header = False
        elif line.startswith(("Binary ", "new ", "deleted ")):
            changes.add((file, line.partition(" ")[0]))
        elif line.startswith(("+", "-")) and not is_in_header:
            changes.add((file, line))
    return changes


def _has_untracked(repository: Repository, commit: str) -> bool:
    """A stash keeps untracked files in its third parent."""
    if not (parent := repository.commit(f"{commit}^3")):
        return True
    listed = repository.ask("ls-tree", "-r", "-z", "--full-tree", parent)
    entries = [entry.split("\t", 1) for entry in (listed or "").split("\0") if entry]
    if listed is None or len(entries) > _MAX_UNTRACKED:
        return False
    present = repository.line("hash-object", "--", *(os.path.join(repository.top, path) for _, path in entries))
    return present.split() == [details.split()[2] for details, _ in entries]
