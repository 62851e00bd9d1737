"""`stopline diff`."""

import json
import os
import re
import sys
from collections.abc import Iterator

import click

from ..audit.sessions import SessionInfo, find_session, matching_sessions
from ..base.text import printable
from ..undo.chain import undos_of
from ..undo.checkpoints import find_checkpoint
from ..undo.diff import diffs, headline, shown_path
from ..undo.writers import Writers, writers_of
from .checkpoint import LIST, show_checkpoints, since_option

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def split_arguments(arguments: tuple[str, ...]) -> tuple[SessionInfo | None, tuple[str, ...]]:
    """The first of [SESSION] [PATH...] is a session if it looks like part of an id and no file has that name."""
    first = arguments[0] if arguments else ""
    looks_like_id = re.fullmatch(r"[0-9a-f-]{4,}", first) and not os.path.lexists(first)
    if looks_like_id and (re.match(r"\d{8}-\d{6}", first) or matching_sessions(first)):
        return find_session(first), arguments[1:]
    return None, arguments


@click.command()
@click.argument("arguments", metavar="[SESSION] [PATH]...", nargs=-1)
@since_option
@click.option("--names", is_flag=True, help="Only list the changes.")
@click.option("--json", "as_json", is_flag=True, help="List the changes as JSON, one a line.")
def diff(arguments: tuple[str, ...], since: str | None, names: bool, as_json: bool) -> None:
    """Show what a session changed: the latest one here, or the one named."""
    named, paths = split_arguments(arguments)
    session = named or find_session(None)
    if since == LIST:
        return show_checkpoints(session, "diff", is_asked_for=True)
    start, time = find_checkpoint(session, since)[:2] if since else (0, 0)
    writers, base = writers_of(session, time), session.work_folder
    unkept = [path for path in paths if any(writers.among([path]))]
    writers = writers.among(paths)
    style = click.style if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else lambda text, **_: text
    change = None
    for change, lines in diffs(session, paths, start, unkept):
        if as_json:
            print(json.dumps(change._asdict()))
            continue
        print(style(headline(change, base), bold=not names))
        for line in () if names else lines:
            print(style(line, fg=_COLOURS.get(line[0])))
    for line in _as_json(writers) if as_json else _as_text(writers, base):
        print(line)
    sys.stdout.flush()
    if change is None and not any(writers):
        after = f" since checkpoint {start}" * (start > 0)
        click.echo(f"Session {session.id} changed no files{after} (work in a git folder is not listed).", err=True)
    elif undos := undos_of(session):
        click.echo(f"Session {session.id} has been undone since, in whole or in part, by {undos[-1].id}.", err=True)
    return None if start or as_json else show_checkpoints(session, "diff", is_asked_for=False)


def _as_text(writers: Writers, base: str) -> Iterator[str]:
    for total in writers.totals:
        yield f"{shown_path(total.folder, base)}: {printable(str(total))}"
    if writers.strays:
        yield "Changed there by something other than a package manager or build tool (undo has no copy):"
    for action, path, program, _ in writers.strays:
        yield f"{action:<8}{shown_path(path, base)} (by {printable(program)})"


def _as_json(writers: Writers) -> Iterator[str]:
    for folder, program, written, deleted in writers.totals:
        record = {"action": "changed", "path": folder, "source": "", "kind": "folder", "by": program}
        yield json.dumps(record | {"written": written, "deleted": deleted})
    for action, path, program, _ in writers.strays:
        kind = "symlink" if os.path.islink(path) else "file"
        yield json.dumps({"action": action, "path": path, "source": "", "kind": kind, "by": program})
