"""`stopline diff`."""

import json
import os
import re
import sys

import click

from ..audit.sessions import SessionInfo, find_session, matching_sessions
from ..undo.chain import undos_of
from ..undo.checkpoints import find_checkpoint
from ..undo.diff import diffs, headline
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
    start = find_checkpoint(session, since).number if since else 0
    style = click.style if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else lambda text, **_: text
    change = None
    for change, lines in diffs(session, paths, start):
        if as_json:
            print(json.dumps(change._asdict()))
            continue
        print(style(headline(change, session.workspace or session.cwd), bold=not names))
        for line in () if names else lines:
            print(style(line, fg=_COLOURS.get(line[0])))
    sys.stdout.flush()
    if change is None:
        after = f" since checkpoint {start}" * (start > 0)
        click.echo(f"Session {session.id} changed no files{after} (work in a git folder is not listed).", err=True)
    elif undos := undos_of(session):
        click.echo(f"Session {session.id} has been undone since, in whole or in part, by {undos[-1].id}.", err=True)
    return None if start or as_json else show_checkpoints(session, "diff", is_asked_for=False)
