"""`stopline doctor`."""

import sys

import click

from ..base.errors import FAILURE_STATUS
from ..base.text import printable
from .doctor_checks import examine


@click.command()
def doctor() -> None:
    """Try each kernel feature, and name what is missing and the remedy."""
    findings = list(examine())
    for feature, works, detail in findings:
        word = click.style("ok     ", fg="green") if works else click.style("MISSING", fg="red")
        click.echo(f"{word} {feature}: {printable(detail)}")
    sys.exit(0 if all(finding.works for finding in findings) else FAILURE_STATUS)
