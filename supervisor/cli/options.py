"""The policy flags that `run`, `check`, `mcp` and `acp` share."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import click

from ..settings.layers import shipped_agents
from ..settings.model import PolicyOptions
from ..settings.profiles import profile_files


def completing(names: Callable[[], Iterable[str]]) -> Callable[..., list[str]]:
    return lambda _context, _parameter, typed: [name for name in names() if name.startswith(typed)]


def _choices(flag: str, metavar: str, names: str, help: str) -> Callable[[Any], Any]:
    # Not click.Choice: the settings check these, and so a bad one ends with Stopline's own status, not the engine's.
    listed = f"{help}: {names.replace(' ', ', ')}."
    return click.option(flag, metavar=metavar, help=listed, shell_complete=completing(names.replace("NAME", "").split))


profile_option = click.option(
    "--profile",
    metavar="NAME",
    help="The profile to use. See `stopline policy profiles`.",
    shell_complete=completing(profile_files),
)
_OPTIONS = (
    click.option("--config", type=click.Path(readable=False), metavar="FILE", help="More settings, in YAML or JSON."),
    profile_option,
    click.option(
        "--agent",
        metavar="NAME",
        help="Whose rules and grants apply, such as plan. By default, the engine's name.",
        shell_complete=completing(lambda: shipped_agents().agents),
    ),
    _choices("--level", "LEVEL", "ask edits auto full no-limits", "Lower the profile's level"),
    _choices("--session-mode", "MODE", "dry_run manual_review auto_send_low_risk", "Lower the profile's mode"),
    _choices("--origin", "ORIGIN", "user routine:NAME webhook channel:self channel:other", "Who started the session"),
    click.option("--never-ask", is_flag=True, help="Refuse at once whatever would ask."),
    click.option(
        "--add-dir",
        "add_dirs",
        multiple=True,
        type=click.Path(),
        metavar="FOLDER",
        help="Make it part of the workspace.",
    ),
)


def policy_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags to a command, which gets them as one argument, `policy`."""

    @functools.wraps(command)
    def with_policy(*arguments: Any, **named: Any) -> Any:
        policy = PolicyOptions(*(named.pop(field) for field in PolicyOptions._fields))
        return command(*arguments, policy=policy, **named)

    for option in reversed(_OPTIONS):
        with_policy = option(with_policy)
    return with_policy
