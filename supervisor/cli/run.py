"""`stopline run`, `mcp` and `acp`. Each gateway is imported by its command, to keep the start of `run` short."""

import os
from collections.abc import Callable
from typing import Any

import click

from ..session.plan import Options
from ..settings.model import PolicyOptions
from .entry import run_and_exit
from .options import policy_options

# Whatever follows the program's name is the program's.
_TAKES_A_COMMAND = {"allow_interspersed_args": False}


def _session_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED),
        click.option("--env", "pass_env", multiple=True, metavar="NAME", help="Pass a variable that looks secret."),
        click.option("--engine", metavar="NAME", help="The preset to use, if the program's name does not say."),
        click.option(
            "--wait", type=click.FloatRange(0), metavar="SECONDS", help="Hold each card in the inbox this long."
        ),
        click.option("--approver", metavar="CMD", help="Run CMD for each card: JSON in, one answer out."),
    ):
        command = option(command)
    return policy_options(command)


@click.command(context_settings=_TAKES_A_COMMAND)
@_session_options
@click.option("--report", type=click.Path(), metavar="FILE", help="Write each card, refusal and change there, as JSON.")
@click.option("--fail-on-refusal", is_flag=True, help="Exit with 77 if COMMAND succeeded but something was refused.")
def run(policy: PolicyOptions, report: str | None, fail_on_refusal: bool, **options: Any) -> None:
    """Run COMMAND in the sandbox, and exit with its status."""
    run_and_exit(Options(policy=policy, **options), report, fail_on_refusal)


@click.command(context_settings=_TAKES_A_COMMAND)
@click.option("--name", metavar="NAME", help="The server's name in cards, grants and rules.")
@_session_options
def mcp(policy: PolicyOptions, name: str | None, **options: Any) -> None:
    """Run the stdio MCP server COMMAND in the sandbox, and judge each of its tool calls."""
    from ..gateways.mcp.serve import serve

    os._exit(serve(Options(policy=policy, **options), name))  # A thread may still be reading stdin.


@click.command(context_settings=_TAKES_A_COMMAND)
@_session_options
def acp(policy: PolicyOptions, **options: Any) -> None:
    """Run the ACP agent COMMAND in the sandbox, with its cards in the editor."""
    from ..gateways.acp.serve import serve

    os._exit(serve(Options(policy=policy, **options)))  # A thread may still be reading stdin.
