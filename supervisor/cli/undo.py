"""`stopline undo`."""

import shlex
import sys

import click

from ..approval.live_undo import undo_now
from ..audit.sessions import UNDO_ORIGIN, SessionInfo, find_session
from ..base.errors import StoplineError
from ..base.text import counted, printable
from ..undo import undo as undoing
from ..undo.changes import Change
from ..undo.checkpoints import find_checkpoint
from ..undo.diff import headline
from .checkpoint import LIST, line_for, show_checkpoints, since_option
from .diff import split_arguments


@click.command()
@click.argument("arguments", metavar="[SESSION] [PATH]...", nargs=-1)
@since_option
@click.option("-y", "--yes", is_flag=True, help="Don't ask first.")
@click.option("-n", "--dry-run", is_flag=True, help="Only show what would be undone.")
@click.option("--force", is_flag=True, help="Also overwrite files that have changed since.")
def undo(arguments: tuple[str, ...], since: str | None, yes: bool, dry_run: bool, force: bool) -> None:
    """Take back a session's changes to files: the latest session here, or the one named.

    Exits with 1 if something was left as it is. Repeating an undo takes it back.
    """
    named, paths = split_arguments(arguments)
    session = named or (find_session(None) if since else undoing.session_to_undo(paths, force))
    if since == LIST:
        return show_checkpoints(session, "undo", is_asked_for=True)
    start = find_checkpoint(session, since) if since else None
    number = start.number if start else 0
    base = session.work_folder
    asks = dry_run or not yes
    report = (undoing.preview if asks else undo_now)(session, paths, force, number)
    click.echo(printable(f"Session {session.id}: {shlex.join(session.command)[:100]}"))
    if not named:
        _explain_choice(session)
    if start and number > 0:
        click.echo(f"Back to checkpoint {line_for(start).lstrip()}")
    _show(report, base, "To be undone:" if asks else "Undone:")
    if asks and not start:
        show_checkpoints(session, "undo", is_asked_for=False)
    if asks and report.undone and not dry_run:
        if not sys.stdin.isatty():
            raise StoplineError("nothing was undone: there is no terminal to ask at, so pass --yes")
        click.confirm(f"Undo {counted(len(report.undone), 'change')}?", abort=True)
        foreseen, report = set(report.left), undo_now(session, paths, force, number)
        _show_left([entry for entry in report.left if entry not in foreseen], base)
    if report.undone and not dry_run:
        words = f"{session.short_id} --since {report.checkpoint}" if report.checkpoint else report.session
        way_back = f" To take this back: stopline undo {words}" if words else ""
        click.echo(f"{counted(len(report.undone), 'change')} undone.{way_back}")
    elif not report.undone:
        click.echo("Nothing was undone." if report.left else "Nothing to undo.")
    sys.exit(1 if report.left else 0)


def _explain_choice(session: SessionInfo) -> None:
    if session.origin == UNDO_ORIGIN:
        undone = session.command[2]
        click.echo(f"That was an undo, so this takes it back. To go on with it instead, name session {undone}.")
    else:
        others = undoing.overlapping(session)
        lines = [printable(f"stopline undo {each.short_id}  # {shlex.join(each.command)[:100]}") for each in others]
        _list("Other sessions ran here at the same time. This is the one that started last; to undo another:", lines)


def _show(report: undoing.Report, base: str, title: str) -> None:
    _list(title, [headline(change, base) for change in report.undone])
    _show_left(report.left, base)
    for note in report.notes:
        click.echo(printable(note))


def _show_left(left: list[tuple[Change, str]], base: str) -> None:
    _list("Left alone:", [f"{headline(change, base)}: {printable(reason)}" for change, reason in left])


def _list(title: str, lines: list[str]) -> None:
    if lines:
        click.echo("\n  ".join([title, *lines]))
