"""`stopline secrets`."""

import json
import re
from collections.abc import Iterator
from typing import Any

import click

from ..approval.grant_store import stored_grants
from ..base.folders import with_tilde
from ..base.text import printable
from ..classify.key_files import learn_values
from ..policy.model import USE
from ..session.plan import Options, Plan, make_plan
from ..session.prediction import predictor_for
from ..settings.model import PolicyOptions
from ..state.environment import with_placeholders
from ..state.file_secrets import FileSecrets
from ..state.known_secrets import KnownSecrets, Secret
from ..state.outside_logins import GIT_HELPER
from ..syntax.git_config import is_helper
from .options import policy_options


@click.command()
@policy_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON list.")
def secrets(policy: PolicyOptions, as_json: bool) -> None:
    """List the secrets that a session here would hold as placeholders. No value is shown."""
    plan = make_plan(Options((), policy), launching=False)
    found = list(_rows(plan))
    if as_json:
        return click.echo(json.dumps(found))
    table = [
        (printable(row["name"]), printable(with_tilde(row["source"], plan.layout.home)), printable(_where_to(row)))
        for row in found
    ]
    table.insert(0, ("NAME", "FROM", "GOES TO"))
    widths = [max(len(row[column]) for row in table) for column in (0, 1)]
    lines = [f"{name:{widths[0]}}  {source:{widths[1]}}  {where}" for name, source, where in table]
    return click.echo("\n".join(lines) if found else "A session here would hold no placeholders.")


def _rows(plan: Plan) -> Iterator[dict[str, Any]]:
    settings, known = plan.settings, KnownSecrets()
    real = {*settings.env, *settings.real_secrets}
    with_placeholders(plan.environment, (), known)
    learn_values(FileSecrets(known), predictor_for(plan).classifier.view.policy.paths, is_held=True)
    for secret in sorted((each for each in known if each.is_held), key=lambda each: (each.source, each.name)):
        allowed = [*settings.secret_hosts.get(secret.name, ()), *_granted(secret, settings.autonomy.project)]
        yield _row(secret.name, secret.source, secret.name in real, secret.hosts, allowed)
    if any(is_helper(key) and value for key, value in plan.layout.git_credentials):
        yield _row("logins for git", GIT_HELPER, False, ("the host that git asks about",), [])


def _row(name: str, source: str, is_real: bool, belongs_to: tuple[str, ...], allowed: list[str]) -> dict[str, Any]:
    return {"name": name, "source": source, "real": is_real, "belongs_to": belongs_to, "allowed": allowed}


def _granted(secret: Secret, project: str) -> Iterator[str]:
    for grant in stored_grants():
        found = re.fullmatch(rf"{re.escape(secret.name)}(?: \(…(.+)\))? at (\S+)", grant.place)
        if found and grant.action == USE and grant.project in ("", project):
            yield from [found[2]] if secret.placeholder.endswith(found[1] or "") else ()


def _where_to(row: dict[str, Any]) -> str:
    if row["real"]:
        return "programs get the real value"
    asking = f"{', '.join(row['belongs_to']) or 'any host'}, after a card"
    return f"{', '.join(row['allowed'])}; elsewhere after a card" if row["allowed"] else asking
