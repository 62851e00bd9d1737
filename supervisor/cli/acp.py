"""`stopline acp`."""

import os
from typing import Any

import click

from ..gateways.acp.serve import serve
from ..session.plan import Options
from ..settings.model import PolicyOptions
from .run import TAKES_A_COMMAND, session_options


@click.command(context_settings=TAKES_A_COMMAND)
@session_options
def acp(policy: PolicyOptions, **options: Any) -> None:
    """Run the ACP agent COMMAND in the sandbox, with its cards in the editor."""
    os._exit(serve(Options(policy=policy, **options)))  # A thread may still be reading stdin.
