"""`stopline grants` and `reset`."""

import json
from typing import Any

import click

from ..approval import grant_store
from ..approval.control_socket import call_each
from ..audit.sessions import all_sessions, sessions_here
from ..base.errors import StoplineError
from ..base.text import counted, printable
from .options import completing

_json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON list.")


@click.group(invoke_without_command=True)
@_json_option
@click.pass_context
def grants(context: click.Context, as_json: bool) -> None:
    """List or revoke remembered answers."""
    if context.invoked_subcommand is None:
        context.invoke(list_grants, as_json=as_json)


@grants.command("list")
@_json_option
def list_grants(as_json: bool) -> None:
    """Show the stored grants, and the task grants of the sessions running here."""
    found = {grant.id: grant._asdict() | {"session": None} for grant in grant_store.stored_grants()}
    listed = list(found.values())
    for session, held in call_each(sessions_here(), "grants"):
        listed += [grant | {"session": session.id} for grant in held if grant["id"] not in found]
    if as_json:
        click.echo(json.dumps(listed))
        return
    for grant in listed:
        line = f"{grant['id']:8} {grant['answer']:8} {grant['action']:8} {grant['place']}  ({_holder(grant)})"
        click.echo(printable(line))
    if not listed:
        click.echo("There are no grants.", err=True)


def _holder(grant: dict[str, Any]) -> str:
    if grant["session"]:
        return f"session {grant['session']}"
    if grant["project"]:
        return f"project {grant['project']}"
    if grant["routine"]:
        return f"routine {grant['routine']}"
    return (grant["agent"] or "every agent") + (f", in {grant['cwd']}" if grant["cwd"] else "")


@grants.command()
@click.argument(
    "grant_ids",
    metavar="ID...",
    nargs=-1,
    required=True,
    shell_complete=completing(lambda: [grant.id for grant in grant_store.stored_grants()]),
)
def revoke(grant_ids: tuple[str, ...]) -> None:
    """Take grants back. Running sessions lose them at once."""
    missing = []
    for grant_id in grant_ids:
        was_stored = grant_store.revoke(grant_id)
        replies = call_each(all_sessions() if was_stored else sessions_here(), "revoke", id=grant_id)
        if was_stored or any(was_held for _, was_held in replies):
            click.echo(printable(f"Revoked {grant_id}."))
        else:
            missing.append(grant_id)
    if missing:
        raise StoplineError(f"no grant has the id {', '.join(missing)}; see `stopline grants list`")


@click.command()
def reset() -> None:
    """End the task: the sessions running here forget their task grants and refusals. Stored grants stay."""
    if reached := call_each(sessions_here(), "reset"):
        click.echo(f"Task grants and refusals are forgotten in {counted(len(reached), 'session')}.")
    else:
        click.echo("No session is running in this folder, so there is nothing to forget.")
