"""`stopline init`."""

import contextlib
import os
from collections.abc import Iterable

import click

from ..base.errors import StoplineError
from ..base.text import printable
from ..classify.predict import Predictor
from ..policy.model import Kind
from ..session.plan import Options, make_plan
from ..session.prediction import predictor_for
from ..settings.edit import Changes
from ..settings.layers import project_file
from ..settings.saving import add_settings
from .init_survey import ProjectSurvey

MAX_PROPOSED = 12  # under each heading, so that it all fits one screen


@click.command()
@click.option("--yes", is_flag=True, help="Save the settings without asking.")
def init(yes: bool) -> None:
    """Propose settings for this project, so that its ordinary work raises few cards."""
    plan = make_plan(Options(()), launching=False)
    if (workspace := plan.layout.workspace) is None:
        raise StoplineError("this folder is too broad to be a workspace; run it in a project")
    survey, predictor = ProjectSurvey(workspace, plan.environment), predictor_for(plan)
    hosts: dict[str, str] = {}
    for heading, found in (
        ("Package registries, to reach with no card", survey.registries()),
        ("Git remotes, to reach with no card; a force push still asks", survey.remotes()),
        ("Services on this machine, to reach with no card", survey.services()),
    ):
        new = {host: source for host, source in _that_would_ask(predictor, found) if host not in hosts}
        hosts |= _show(heading, new)
    reads = {file: predictor.verdict(predictor.path("read", file)) for file in survey.files([".env", ".env.*"])}
    key_files = [file for file, (read, verdict) in reads.items() if read.siblings and verdict.verdict == "ask"]
    files = _show("Key files, to read with placeholders for their secrets", dict.fromkeys(key_files, ""))
    if managers := survey.hook_managers():
        click.echo(f"Hooks of {' and '.join(managers)} need no setting: only a change to one asks.\n")

    changes: dict[str, str | list[str] | Changes] = {}
    if hosts:
        changes["permission"] = {"network": dict.fromkeys(hosts, "allow")}
    if files:
        changes["placeholders"] = list(dict.fromkeys([*plan.settings.ruleset.placeholders, *files]))
    file = printable(project_file(workspace))
    if not changes:
        click.echo("There is nothing to add to the settings.")
    elif not (yes or (os.isatty(0) and click.confirm(f"Save these in {file}?"))):
        click.echo("Nothing was saved." + ("" if os.isatty(0) else " Add --yes to save them."))
    elif add_settings(workspace, changes):
        click.echo(f"Saved in {file}, and trusted.")
    else:
        click.echo(f"Saved in {file}. It holds more that you have not trusted; `stopline trust` puts it in force.")


def _that_would_ask(predictor: Predictor, found: Iterable[tuple[str, str]]) -> Iterable[tuple[str, str]]:
    """A host that a rule speaks of, or that a guard of its own covers, is left as it is."""
    origins = {"/".join(url.split("/")[:3]): source for url, source in reversed(list(found))}
    for origin, source in reversed(origins.items()):
        with contextlib.suppress(StoplineError):
            request, verdict = predictor.verdict(predictor.host(origin))
            is_plain = request.kind is Kind.NETWORK and not (request.rule or request.tightening)
            if is_plain and verdict.verdict != "allow" and "*" not in request.place:
                yield request.place, source


def _show(heading: str, found: dict[str, str]) -> dict[str, str]:
    """Returns those that were shown. Nothing else is saved."""
    shown = dict(list(found.items())[:MAX_PROPOSED])
    if shown:
        lines = [f"  {subject:<40} {source}".rstrip() for subject, source in shown.items()]
        more = [f"  ({len(found) - len(shown)} more are left to ask)"] * (len(found) > len(shown))
        click.echo("\n".join(map(printable, [f"{heading}:", *lines, *more, ""])))
    return shown
