"""The `stopline` command. Each subcommand's module is imported only when it is used, to keep start-up short."""

import importlib
import sys

import click

# heading in --help: its commands
_SECTIONS = {
    "Run in the sandbox": ("run", "mcp", "acp"),
    "Answer cards": ("inbox", "approve", "deny", "web", "phone"),
    "Review and take back": ("log", "diff", "undo", "checkpoint"),
    "Decide what is allowed": ("check", "secrets", "allow", "grants", "reset", "trust", "policy"),
    "Set up": ("init", "doctor", "clean", "completion"),
}
_IN_ANOTHERS_MODULE = {"approve": "inbox", "deny": "inbox", "reset": "grants", "mcp": "run", "acp": "run"}
_MODULES = {name: _IN_ANOTHERS_MODULE.get(name, name) for names in _SECTIONS.values() for name in names}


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
