"""The `stopline` command. Each subcommand's module is imported only when it is used, to keep start-up short."""

import importlib
import sys

import click

# heading in --help: {command: module}
_SECTIONS = {
    "Run in the sandbox": {
        "run": "run",
        "mcp": "mcp",
        "acp": "acp",
    },
    "Answer cards": {
        "inbox": "inbox",
        "approve": "inbox",
        "deny": "inbox",
        "web": "web",
        "phone": "phone",
    },
    "Review and take back": {
        "log": "log",
        "diff": "diff",
        "undo": "undo",
        "checkpoint": "checkpoint",
    },
    "Decide what is allowed": {
        "check": "check",
        "secrets": "secrets",
        "allow": "allow",
        "grants": "grants",
        "reset": "reset",
        "trust": "trust",
        "policy": "policy",
    },
    "Set up": {
        "init": "init",
        "doctor": "doctor",
        "clean": "clean",
        "completion": "completion",
    },
}
_MODULES = {name: module for section in _SECTIONS.values() for name, module in section.items()}


def _load(name: str) -> click.Command:
    command: click.Command = getattr(importlib.import_module(f".{_MODULES[name]}", __package__), name)
    for each in (command, *getattr(command, "commands", {}).values()):
        each.short_help = each.get_short_help_str(sys.maxsize)  # Or click cuts the first sentence to fit one line.
    return command


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in _MODULES else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for heading, names in _SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), _load(name).get_short_help_str()) for name in names])


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="stopline")
def stopline() -> None:
    """Run a program in a sandbox that pauses and asks before it leaves the project."""
