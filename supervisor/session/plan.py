"""Everything that is worked out before a session starts."""

import os
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..base import folders
from ..base.errors import StoplineError
from ..policy.engine import Engine
from ..policy.machine import MachinePaths
from ..settings.load import load
from ..settings.model import PolicyOptions, Settings
from ..ui.confirm import confirm_warnings
from .discover_machine import survey

if TYPE_CHECKING:
    from ..approval.card import Card
    from ..engines.resolve import ResolvedPreset


class Options(NamedTuple):
    """How to run a session. Only `command` is needed."""

    command: Sequence[str]
    policy: PolicyOptions = PolicyOptions()
    approver: "str | Callable[[Card], str] | None" = None  # a shell command, or a function that returns the answer
    wait: float | None = None  # how many seconds a card waits in the inbox
    engine: str | None = None  # a preset's name, if the program's own name is not that
    pass_env: Sequence[str] = ()  # NAME or NAME=VALUE
    cwd: str | None = None
    env: Mapping[str, str] | None = None  # in place of this process's environment
    streams: tuple[int, int, int] = (0, 1, 2)  # the descriptors for stdin, stdout and stderr
    interactive: bool = False  # Take over this process's terminal and signals, and pass on its other descriptors.


class Plan(NamedTuple):
    program: str | None  # None if there is no such program
    cwd: str
    environment: Mapping[str, str]  # as at launch
    engine: Engine
    settings: Settings
    layout: MachinePaths
    resolved: "ResolvedPreset | None" = None  # None for an engine without a preset


def make_plan(options: Options, launching: bool = True) -> Plan:
    environment = dict(os.environ if options.env is None else options.env)
    try:
        cwd = os.path.realpath(options.cwd or os.getcwd(), strict=True)
    except OSError as error:
        raise StoplineError(f"the folder to run in can't be used: {error.strerror}") from None
    workspace = folders.find_workspace(cwd)
    added = [folders.added_folder(os.path.join(cwd, os.path.expanduser(path))) for path in options.policy.add_dirs]
    _keep_off_the_import_path(workspace or cwd, *added)
    program = find_program(options.command[0], cwd, environment) if options.command else None
    engine, resolved = _identify(options, program, cwd, environment)
    settings = load(options.policy, workspace, engine.name)
    if resolved:
        from ..engines.restrictions import restricted

        notices: list[str] = []
        added += resolved.usable_folders(cwd, notices.append)
        _keep_off_the_import_path(*added)
        settings = restricted(settings._replace(notices=(*settings.notices, *notices)), resolved)
    if launching:
        confirm_warnings(settings)
    outside = [command for command in (options.approver, settings.classifier) if isinstance(command, str)]
    scripts = [path for command in outside for path in _files_named_in(command, cwd)]
    layout = survey(cwd, settings, engine, environment, program, scripts, added)
    if resolved:
        layout = layout._replace(links=(*layout.links, *resolved.links))
    return Plan(program, cwd, environment, engine, settings, layout, resolved)


def _keep_off_the_import_path(*work_folders: str) -> None:
    for folder in work_folders:
        sys.path[:] = folders.import_path_outside(folder)


def _identify(
    options: Options, program: str | None, cwd: str, environment: Mapping[str, str]
) -> tuple[Engine, "ResolvedPreset | None"]:
    name = options.engine or os.path.basename(options.command[0] if options.command else "")
    if not (options.engine or name in folders.preset_names()):
        return Engine(name), None
    from ..engines.presets import load_preset
    from ..engines.resolve import engine_of, fit

    resolved = fit(load_preset(name, folders.preset_folders()), options.command, cwd, environment)
    return engine_of(resolved, program, environment, options.pass_env), resolved


def find_program(name: str, cwd: str, environment: Mapping[str, str]) -> str | None:
    if "/" in name:
        return os.path.join(cwd, name) if os.path.exists(os.path.join(cwd, name)) else None
    found = [os.path.join(cwd, folder, name) for folder in environment.get("PATH", os.defpath).split(":")]
    present = [path for path in found if os.path.isfile(path)]
    return next((path for path in present if os.access(path, os.X_OK)), present[0] if present else None)


def _files_named_in(command: str, cwd: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise StoplineError(f"can't read the command {command!r}: {error}") from None
    return [path for word in words if os.path.isfile(path := os.path.join(cwd, os.path.expanduser(word)))]
