"""`stopline mcp`."""

import os
from typing import Any

import click

from ..gateways.mcp.serve import serve
from ..session.plan import Options
from ..settings.model import PolicyOptions
from .run import TAKES_A_COMMAND, session_options


@click.command(context_settings=TAKES_A_COMMAND)
@click.option("--name", metavar="NAME", help="The server's name in cards, grants and rules.")
@session_options
def mcp(policy: PolicyOptions, name: str | None, **options: Any) -> None:
    """Run the stdio MCP server COMMAND in the sandbox, and judge each of its tool calls."""
    os._exit(serve(Options(policy=policy, **options), name))  # A thread may still be reading stdin.
