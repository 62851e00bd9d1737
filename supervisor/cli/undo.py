"""`stopline undo`."""

import shlex
import sys

import click

from ..audit.sessions import UNDO_ORIGIN
from ..base.errors import StoplineError
from ..base.text import counted, printable
from ..undo import undo as undoing
from ..undo.changes import Change
from ..undo.diff import headline
from .diff import split_arguments


@click.command()
@click.argument("arguments", metavar="[SESSION] [PATH]...", nargs=-1)
@click.option("-y", "--yes", is_flag=True, help="Don't ask first.")
@click.option("-n", "--dry-run", is_flag=True, help="Only show what would be undone.")
@click.option("--force", is_flag=True, help="Also overwrite files that have changed since.")
def undo(arguments: tuple[str, ...], yes: bool, dry_run: bool, force: bool) -> None:
    """Take back a session's changes to files: the latest session here, or the one named.

    Exits with 1 if something was left as it is. Repeating an undo takes it back.
    """
    named, paths = split_arguments(arguments)
    session = named or undoing.session_to_undo(paths, force)
    base = session.workspace or session.cwd
    asks = dry_run or not yes
    report = (undoing.preview if asks else undoing.undo)(session, paths, force)
    click.echo(printable(f"Session {session.id}: {shlex.join(session.command)[:100]}"))
    if session.origin == UNDO_ORIGIN and not named:
        click.echo(
            f"That was an undo, so this takes it back. To go on with it instead, name session {session.command[2]}."
        )
    elif not named and (others := undoing.overlapping(session)):
        click.echo("Other sessions ran here at the same time. This is the one that started last; to undo another:")
        click.echo(
            "\n".join(
                printable(f"  stopline undo {other.short_id}  # {shlex.join(other.command)[:100]}") for other in others
            )
        )
    _show(report, base, "To be undone:" if asks else "Undone:")
    if asks and report.undone and not dry_run:
        if not sys.stdin.isatty():
            raise StoplineError("nothing was undone: there is no terminal to ask at, so pass --yes")
        click.confirm(f"Undo {counted(len(report.undone), 'change')}?", abort=True)
        foreseen, report = set(report.left), undoing.undo(session, paths, force)
        _show_left([entry for entry in report.left if entry not in foreseen], base)
    if report.undone and not dry_run:
        way_back = f" To take this back: stopline undo {report.session}" if report.session else ""
        click.echo(f"{counted(len(report.undone), 'change')} undone.{way_back}")
    elif not report.undone:
        click.echo("Nothing was undone." if report.left else "Nothing to undo.")
    sys.exit(1 if report.left else 0)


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
