"""Giving an engine its preset when a shell, a script or another engine starts it within a session."""

import contextlib
import itertools
import os
import re
import select
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from ..base import folders
from ..base.text import text_of
from ..base.threads import in_thread
from ..base.trees import remove_tree
from ..classify.classifier import Classifier
from ..kernel.files import has_event
from ..kernel.pidfd import open_process
from ..policy.engine import Engine
from ..policy.model import Asker, Kind, Request, Root
from ..state.command import Command
from ..state.live_policy import LivePolicy
from ..state.processes import Processes
from ..state.started_engines import StartedEngine
from ..syntax import globs
from . import start_checks
from .hooks import Hooks
from .launch import HookChannel, Surroundings, prepare
from .presets import Preset, load_preset
from .resolve import ResolvedPreset, engine_of, fit
from .restrictions import rules_for


class EngineLaunch(NamedTuple):
    """How an engine, or the session's own program, was started."""

    command: Command
    hooks: Hooks | None = None


class WantedStart(NamedTuple):
    start: Command
    resolved: ResolvedPreset
    request: Request
    inherited: Collection[str]  # the names of the variables that the caller has


class StartedEngines:
    def __init__(
        self,
        first: EngineLaunch,
        around: Surroundings,
        classifier: Classifier,
        processes: Processes,
        serve_hooks: Callable[[HookChannel], Hooks],
    ) -> None:
        self._around, self._view = around, around.view
        self._world, self._processes, self._serve_hooks = classifier.world, processes, serve_hooks
        self.launches: dict[Root | None, EngineLaunch] = {None: first}
        self._numbers = itertools.count(1)

    def wanted(self, name: str, start: Command, caller: Asker) -> WantedStart | None:
        """None for another program of that name."""
        preset, real = load_preset(name, folders.preset_folders()), os.path.realpath(start.program)
        if not any(globs.matches(real, pattern) for pattern in preset.programs):
            could_be_it = not preset.programs or text_of(real, 2) == "#!"
            if not (could_be_it and start_checks.is_out_of_reach(real, self._world)):
                return None
        above, first = self.launches[caller.engine_root].command, self.launches[None].command
        inherited, engine = start.environment.keys(), self._view.engine_at(caller.engine_root)
        start = start._replace(environment=_as_before(start.environment, above, engine, preset))
        chain = self._processes.lineage(caller.lineage[0][0], only_copies=True)
        is_persons = chain[-1].pid == self._processes.root and not self._view.setup.engine.has_preset
        is_persons = is_persons and start_checks.is_the_persons_shell(chain[-1].pid, first, self._world)
        doubts = () if is_persons else sorted(set(start_checks.doubts(start, preset, above, self._world)))
        target, reason = f"{name} ({'; '.join(doubts)})", "it gets its login, and could be steered to give that away"
        request = Request(Kind.KEY if doubts else Kind.FREE, "start", target, reason, name)
        resolved = fit(preset, [name, *start.arguments[1:]], start.cwd, start.environment)
        return WantedStart(start, resolved, request, inherited)

    def launch(self, wanted: WantedStart, caller: Asker, passed: Sequence[str]) -> str:
        """Returns a shell script that turns the caller into the engine. It holds the engine's keys."""
        (start, resolved, _, inherited), root, view = wanted, caller.lineage[0], self._view
        names = [entry.partition("=")[0] for entry in passed]
        own = engine_of(resolved, start.program, start.environment, names).secret_variables
        withheld = {name for name in own if name in view.engine_of(lambda: caller).secret_variables}
        above = self.launches[caller.engine_root].command.environment
        variables = {name: above[name] for name in withheld & above.keys()} | start.environment
        real = {name: self._around.secrets.revealed(value) for name, value in variables.items() if name in own}
        start = start._replace(environment=variables | real)
        engine, channel = engine_of(resolved, start.program, start.environment, names), None
        number = str(next(self._numbers))
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(os.close, process := open_process(root[0]))
            os.makedirs(top := view.setup.hooks_folder, 0o700, exist_ok=True)
            if not resolved.is_errand:
                cleanup.callback(remove_tree, f"{top}/{number}")
                start, channel = prepare(start, resolved, engine, self._around._replace(cleanup=cleanup), root, number)
            self.launches[root] = EngineLaunch(start, channel and self._serve_hooks(channel))
            rules = tuple(tuple(rule._replace(line=root[0]) for rule in each) for _, each in rules_for(resolved))
            added = tuple(resolved.usable_folders(start.cwd, self._around.say))
            view.post(LivePolicy.add_engine, root, StartedEngine(engine, tuple(resolved.links), rules, added))
            cleanup.callback(view.post, LivePolicy.end_engine, root)
            self._around.cleanup.callback((lasting := cleanup.pop_all()).close)
        in_thread(_close_at_exit, process, lasting)
        return _script_for(start, inherited)


def _close_at_exit(process: int, cleanup: contextlib.ExitStack) -> None:
    with contextlib.suppress(OSError), cleanup:
        has_event(process, select.POLLIN, None)


def _as_before(variables: Mapping[str, str], above: Command, engine: Engine, preset: Preset) -> dict[str, str]:
    """Without what the launch of the engine above has set for that one, nor what that sets for its commands."""
    moving = re.findall(r"\$\{(\w+)", str(preset.folders))
    heeded = {*preset.secret_variables, *preset.url_variables, *preset.no_hooks_with, *moving}
    undone = {name: old for name, old in above.replaced.items() if variables.get(name) == above.environment.get(name)}
    for name in variables.keys() - heeded:
        if any(globs.matches(name, pattern) for pattern in engine.command_variables):
            undone[name] = above.replaced.get(name, above.environment.get(name))
    return {
        name: value
        for name, value in {**variables, **undone}.items()
        if value is not None and f"{name}={value}" not in engine.private_entries
    }


def _script_for(command: Command, inherited: Collection[str]) -> str:
    lines = [
        f"export {name}={shlex.quote(command.environment[name])}" if name in command.environment else f"unset {name}"
        for name in {*inherited, *command.environment}
        if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) and name not in ("SHELLOPTS", "BASHOPTS", "UID", "EUID")
    ]
    return "\n".join([*lines, f"exec {shlex.join([command.program, *command.arguments[1:]])}\n"])
