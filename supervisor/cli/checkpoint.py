"""`stopline checkpoint`, and the `--since` of diff and undo."""

import time

import click

from ..approval import control_socket
from ..audit.sessions import SessionInfo, sessions_here
from ..base.errors import StoplineError
from ..base.text import printable
from ..undo.checkpoints import LAST, LAUNCH, Checkpoint, checkpoints_of

LIST = "list"
_MAX_LISTED_UNASKED = 10

since_option = click.option(
    "--since",
    metavar="CHECKPOINT",
    help=f"Only what came after it: a number, or `{LAST}` for the last turn that changed files. `{LIST}` shows all. "
    f"`{LAUNCH}` goes back past what you saved while the session ran.",
)


@click.command()
@click.argument("label", nargs=-1)
def checkpoint(label: tuple[str, ...]) -> None:
    """Start a checkpoint, for `diff --since` and `undo --since`, in each session that runs here."""
    replies = control_socket.call_each(sessions_here(), "checkpoint", label=" ".join(label) or "stopline checkpoint")
    if not replies:
        raise StoplineError("no session is running in this folder")
    for session, number in replies:
        click.echo(f"Checkpoint {number}. To come back to it: stopline undo {session.short_id} --since {number}")


def line_for(checkpoint: Checkpoint) -> str:
    when = time.strftime("%b %d %H:%M", time.localtime(checkpoint.time))
    return f"{checkpoint.number:>4}  {when}  {printable(checkpoint.label)}"


def show_checkpoints(session: SessionInfo, command: str, is_asked_for: bool) -> None:
    found = checkpoints_of(session)
    shown = found if is_asked_for else [each for each in found if each.has_changes][-_MAX_LISTED_UNASKED:]
    if shown:
        lines = [line_for(each) + "  (no changes)" * (not each.has_changes) for each in shown]
        title = f"Checkpoints, for `stopline {command} {session.short_id} --since NUMBER` or `--since {LAST}`:"
        click.echo("\n".join([title, *lines]), err=not is_asked_for)
    elif is_asked_for:
        click.echo(f"Session {session.id} has no checkpoints.")
