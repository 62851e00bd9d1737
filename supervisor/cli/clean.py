"""`stopline clean`."""

import os

import click

from ..base import folders
from ..base.errors import StoplineError
from ..base.text import printable, size
from ..session import project_caches


@click.command()
@click.option("--all", "everything", is_flag=True, help="Remove the caches of every project.")
@click.option("--dry-run", is_flag=True, help="Only say what would be removed.")
def clean(everything: bool, dry_run: bool) -> None:
    """Remove this project's package caches, and those of projects that are gone or long unused.

    They fill again as packages are installed. Logs, undo data, grants and your usual caches stay.
    """
    here = project_caches.cache_folder(folders.find_workspace(os.getcwd()) or os.getcwd())
    found = project_caches.all_caches()
    expired = set(project_caches.past_the_limits(found))
    chosen = [caches for caches in found if everything or caches.folder == here or caches in expired]
    for caches in chosen:
        name = folders.with_tilde(caches.project or caches.folder, folders.home())
        if dry_run:
            outcome = "Would remove"
        elif not project_caches.remove(caches):
            outcome = "A running session uses, and so keeps,"
        elif os.path.lexists(caches.folder):
            raise StoplineError(f"not all of {caches.folder} could be removed; check who owns what is left")
        else:
            outcome = "Removed"
        click.echo(printable(f"{outcome} the caches of {name} ({size(caches.size)})"))
    if not chosen:
        click.echo("There are no caches to remove." if everything else "This project has no caches.")
    if others := sum(caches.size for caches in found if caches not in chosen):
        click.echo(f"Other projects' caches take {size(others)}; `stopline clean --all` removes them too.")
