"""`stopline reset`."""

import click

from ..approval.control_socket import call_each
from ..audit.sessions import sessions_here
from ..base.text import counted


@click.command()
def reset() -> None:
    """End the task: the sessions running here forget their task grants and refusals. Stored grants stay."""
    if reached := call_each(sessions_here(), "reset"):
        click.echo(f"Task grants and refusals are forgotten in {counted(len(reached), 'session')}.")
    else:
        click.echo("No session is running in this folder, so there is nothing to forget.")
