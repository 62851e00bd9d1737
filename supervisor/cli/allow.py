"""`stopline allow`."""

import os

import click

from ..approval import grant_store
from ..approval.control_socket import call_each
from ..approval.named_grants import ACTIONS, grant_for
from ..audit.sessions import sessions_here
from ..base import folders
from ..base.errors import StoplineError
from ..base.projects import project_of
from ..base.text import counted, printable
from ..policy.grants import PATH_ACTIONS
from ..policy.machine import MachinePaths
from ..policy.paths import FileFacts, PathPolicy
from ..settings.load import load
from ..settings.model import PolicyOptions
from ..settings.shipped import path_patterns
from .options import completing


@click.command(epilog=f"ACTION is one of: {', '.join(ACTIONS)}.")
@click.argument("action", shell_complete=completing(ACTIONS.keys))
@click.argument("place", type=click.Path(readable=False))
@click.option("--project", is_flag=True, help="Store the grant for this project. This needs a terminal.")
@click.option("--always", is_flag=True, help="Store the grant for every project. This needs a terminal.")
@click.option("--agent", metavar="NAME", default="", help="With --always: for this agent only, not for every agent.")
def allow(action: str, place: str, project: bool, always: bool, agent: str) -> None:
    """Allow ACTION in PLACE (a folder, host, program, tool, recipient or payee) for the sessions running here."""
    if agent and not always:
        raise StoplineError("--agent goes with --always")
    grant = grant_for(action, place, always)._replace(agent=agent.lower())
    if project:
        if always or not (workspace := folders.find_workspace(os.getcwd())):
            raise StoplineError("give --project or --always" if always else "this folder is not in a project")
        grant = grant._replace(answer="project", project=project_of(workspace), expires=None)
    if always or project:
        if not os.isatty(0):
            raise StoplineError(f"--{grant.answer} needs a terminal; for a script, write a rule in the settings")
        if grant.action in PATH_ACTIONS and _is_key(grant.place):
            raise StoplineError(f"{grant.place} is a key, which no stored grant opens; see not_keys in the settings")
        grant = grant_store.save(grant)
    reached = call_each(sessions_here(), "allow", grant=grant._asdict())
    if always or project:
        scope = f"for {grant.project or grant.agent or 'every agent'}, until `stopline grants revoke {grant.id}`"
    elif reached:
        scope = f"for this task, in {counted(len(reached), 'session')}"
    else:
        raise StoplineError("no session is running in this folder; --project or --always stores the grant")
    click.echo(printable(f"Allowed: {grant.action} {grant.place}, {scope}."))
    if grant.action in PATH_ACTIONS:
        click.echo("Keys, passwords and ways out of the sandbox still ask.")


def _is_key(path: str) -> bool:
    workspace = folders.find_workspace(os.getcwd())
    settings = load(PolicyOptions(), workspace, "")
    paths = PathPolicy(MachinePaths(folders.home(), workspace), settings.ruleset, settings.autonomy, path_patterns())
    return paths.key_of("read", paths.labels(path), FileFacts(is_folder=os.path.isdir(path))) is not None
