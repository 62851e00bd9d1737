"""A session's changes as unified diffs that are safe to show."""

import contextlib
import os
import re
import stat
from collections.abc import Iterable, Iterator

from ..audit.reader import read_records
from ..audit.sessions import SessionInfo
from ..base.errors import StoplineError
from ..base.folders import is_within
from ..base.text import printable, size
from ..settings.layers import read_given, read_layers
from . import files
from .chain import load_settled
from .changes import Change, net_changes, resolve
from .coverage import key_style
from .git_folders import find_repositories
from .hunks import hunks
from .plan import is_as_left
from .tree import TreeNode

MAX_DIFF_BYTES = 5_000_000


class _NotShown(Exception):
    pass


def shown_path(path: str, base: str) -> str:
    return printable(os.path.relpath(path, base) if is_within(path, base) else path)


def headline(change: Change, base: str) -> str:
    source = f"{shown_path(change.source, base)} -> " if change.source else ""
    ending = {"folder": "/", "repository": "/ (a git repository)"}.get(change.kind, "")
    return f"{change.action:<8}{source}{shown_path(change.path, base)}{ending}"


def diffs(
    session: SessionInfo, paths: Iterable[str] = (), since: int = 0, unkept: Iterable[str] = ()
) -> Iterator[tuple[Change, Iterator[str]]]:
    """Each change, with the lines that show it. They are made only if they are read.

    `unkept` are those of the paths at which the session changed files that undo does not cover.
    """
    sealed = load_settled(session, since)
    changes = net_changes(sealed.history, find_repositories(sealed.history))
    wanted = resolve(list(paths), changes.values(), map(os.path.realpath, unkept))
    chosen = {node: change for node, change in changes.items() if change.is_among(wanted)}
    keys = _key_patterns(session)
    for node, change in chosen.items():
        yield change, _lines(node, change, sealed.store, session, keys)


def old_contents(session: SessionInfo, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """What the files that are now at these paths held before the session, as far as that is known."""
    sealed = load_settled(session, 0)
    for path in paths:
        with contextlib.suppress(_NotShown, OSError):
            if node := sealed.history.peek(path):
                yield path, _before(node, sealed.store)


def _key_patterns(session: SessionInfo) -> tuple[str, ...]:
    """The user's own, as they were at launch and are now. Either will do if the other can't be read."""
    at_launch = None
    with contextlib.suppress(StoplineError):
        at_launch = next(read_records(session), {}).get("keys")
    try:
        layers = read_layers(session.workspace, read_given(None))
    except StoplineError:
        if at_launch is None:
            raise
        return tuple(at_launch)
    return (*(at_launch or ()), *layers.own.keys, *layers.project.keys)


def _lines(node: TreeNode, change: Change, store: str, session: SessionInfo, keys: tuple[str, ...]) -> Iterator[str]:
    if node.old and node.final and node.has_new_mode:
        yield f"  mode {stat.filemode(node.old.mode)} -> {stat.filemode(node.final.mode)}"
    if node.is_folder or not (node.gone or node.home is None or node.is_rewritten):
        return
    try:
        before = _before(node, store)
        after, is_current = _after(node)
        if not is_current:
            since = "been put back since" if before == after else "changed since, and is shown as it is now"
            yield f"  it has {since}"
        elif node.final and node.final.doubt:
            yield f"  {node.final.doubt}"
        styles = {key_style(path, session.workspace, keys) for path in (node.origin, node.path)}
        yield from _compare(change, before, after, session.work_folder, styles)
    except _NotShown as reason:
        yield f"  {reason}"
    except OSError as error:
        yield f"  it can't be read ({error.strerror})"


def _before(node: TreeNode, store: str) -> bytes:
    if node.home is None:
        return b""
    if node.lost or node.old is None:
        raise _NotShown("its old version was not kept")
    if stat.S_ISLNK(node.old.mode):
        return _link_text(node.old.kept)
    _check_readable(node.old.mode, node.old.size)
    with files.open_kept(store, node.old) as file:
        return file.read()


def _after(node: TreeNode) -> tuple[bytes, bool]:
    if node.gone or node.final is None:
        return b"", True
    if stat.S_ISLNK(node.final.mode):
        return _link_text(node.final.digest), True
    if files.look(node.path) is None:
        raise _NotShown("it has been deleted or moved since")
    with files.open_folder(node.parent.path) as folder:
        status = os.lstat(node.name, dir_fd=folder)
        _check_readable(status.st_mode, status.st_size)
        with files.open_file(folder, node.name) as file:
            return file.read(), is_as_left(node.final, folder, node.name, status)


def _link_text(target: str) -> bytes:
    return b"symlink to " + os.fsencode(target) + b"\n"


def _check_readable(mode: int, byte_count: int) -> None:
    if not stat.S_ISREG(mode):
        raise _NotShown("it is not a regular file")
    if byte_count > MAX_DIFF_BYTES:
        raise _NotShown(f"too large to show ({size(byte_count)}; the limit is {size(MAX_DIFF_BYTES)})")


def _split(contents: bytes) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", os.fsdecode(contents))


def _compare(change: Change, before: bytes, after: bytes, base: str, styles: set[str | None]) -> Iterator[str]:
    if b"\0" in before or b"\0" in after:
        raise _NotShown(f"binary, {size(len(before))} -> {size(len(after))}")
    if before == after:
        return
    from .censor import censored_lines

    censored = censored_lines(styles, before, after)
    yield "--- " + ("/dev/null" if change.action == "created" else _label("a", change.source or change.path, base))
    yield "+++ " + ("/dev/null" if change.action == "deleted" else _label("b", change.path, base))
    for mark, line in hunks(_split(before), _split(after)):
        text = line.removesuffix("\n")
        text = censored.get(text, text)
        yield mark + "\t".join(map(printable, text.split("\t")))
        if not line.endswith("\n"):
            yield "\\ No newline at end of file"


def _label(side: str, path: str, base: str) -> str:
    shown = shown_path(path, base)
    return shown if shown.startswith("/") else f"{side}/{shown}"
