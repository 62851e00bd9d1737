"""`stopline trust`."""

import os

import click

from ..base import folders
from ..base.errors import StoplineError
from ..base.text import printable
from ..settings import consent
from ..settings.config import read_config
from ..settings.layers import project_file, trust_subject
from ..settings.yaml_tree import PROJECT_FILE, decode, read_source


@click.command()
@click.option("--revoke", is_flag=True, help="Stop trusting the file.")
def trust(revoke: bool) -> None:
    """Accept this project's .stopline.yaml as it is now, so that it can loosen as well as tighten."""
    workspace = folders.find_workspace(os.getcwd())
    if workspace is None:
        raise StoplineError(f"this folder is not a workspace, so no {PROJECT_FILE} is read here")
    file = project_file(workspace)
    if revoke:
        was_trusted = consent.withdraw(trust_subject(file))
        click.echo(printable(f"{file} {'is no longer' if was_trusted else 'was not'} trusted."))
        return
    source = read_source(file)
    if source is None:
        raise StoplineError(f"there is no {file} to trust")
    read_config(source, file)
    for line in decode(source, file).splitlines():
        click.echo("  " + printable(line.expandtabs()))
    consent.give(trust_subject(file), source)
    click.echo(printable(f"Trusted {file} as shown, for new sessions. Any change to it ends the trust."))
