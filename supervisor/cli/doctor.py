"""`stopline doctor`."""

import sys

import click

from ..base.errors import FAILURE_STATUS
from ..base.text import printable
from .doctor_checks import examine
from .doctor_engine import examine_engine


@click.command()
@click.option("--engine", metavar="NAME", help="Check that engine against its preset instead.")
def doctor(engine: str | None) -> None:
    """Try each kernel feature, and name what is missing and the remedy."""
    findings = list(examine_engine(engine) if engine else examine())
    for feature, works, detail in findings:
        word = click.style("ok     ", fg="green") if works else click.style("MISSING", fg="red")
        click.echo(f"{word} {feature}: {printable(detail)}")
    sys.exit(0 if all(finding.works for finding in findings) else FAILURE_STATUS)
