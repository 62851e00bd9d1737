"""`stopline check`."""

import json

import click

from ..base.text import printable
from ..session.plan import Options, make_plan
from ..session.prediction import predictor_for
from ..settings.model import PolicyOptions
from .options import policy_options


@click.command()
@policy_options
@click.option("--engine", metavar="NAME", help="Judge it as that engine's session would.")
@click.option("--read", metavar="PATH", help="Judge reading a path.")
@click.option("--edit", "write", metavar="PATH", help="Judge writing a path.")
@click.option("--delete", metavar="PATH", help="Judge deleting a path.")
@click.option("--network", metavar="HOST", help="Judge reaching a host, host:port or URL.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.argument("line", required=False)
def check(policy: PolicyOptions, engine: str | None, as_json: bool, **subjects: str | None) -> None:
    """Judge a shell LINE, a path or a host, in this folder, without running anything."""
    given = [(name, subject) for name, subject in subjects.items() if subject is not None]
    if len(given) != 1:
        raise click.UsageError("give one LINE, or one of --read, --edit, --delete and --network")
    name, subject = given[0]
    predictor = predictor_for(make_plan(Options((), policy, engine=engine), launching=False))
    judge = {"line": predictor.line, "network": predictor.host}.get(name)
    request, verdict = predictor.verdict(judge(subject) if judge else predictor.path(name, subject))
    fields = {"verdict": verdict.verdict, "kind": verdict.kind, "reason": verdict.reason, "rule": verdict.rule}
    fields |= {"action": request.action, "target": request.target}
    if as_json:
        return click.echo(json.dumps({**fields, "loss": request.loss, "alternative": request.alternative}))
    lines = [
        f"{verdict.verdict} ({verdict.kind}): {request.action} {request.target}",
        f"  why:   {verdict.reason}",
        f"  rule:  {verdict.rule}",
    ]
    lines += [f"  loss:  {line}" for line in request.loss]
    lines += [f"  safer: {request.alternative}"] if request.alternative else []
    return click.echo("\n".join(map(printable, lines)))
