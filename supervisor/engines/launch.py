"""What a preset adds to the engine's launch."""

import contextlib
import json
import os
import shlex
import shutil
import socket
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from ..audit import sessions
from ..base import folders
from ..base.errors import StoplineError
from ..base.text import text_of
from ..base.trees import remove_tree
from ..kernel.unix_address import listen_at
from ..policy.engine import Engine
from ..policy.matrix import goes_ahead
from ..policy.model import Kind, Request, Root
from ..state.command import Command
from ..state.environment import secrets_in
from ..state.known_secrets import ENVIRONMENT, KnownSecrets
from ..state.live_policy import LivePolicy
from ..syntax.env_files import pieces
from .choices import before_operands
from .presets import filled
from .resolve import ResolvedPreset, has_flag, hook_client
from .wrapped_shell import wrap_shell

_PREFIX = "stopline-"


class HookChannel(NamedTuple):
    listener: socket.socket
    resolved: ResolvedPreset
    engine: Engine
    root: Root | None  # None for the session's own engine
    environment: dict[str, str]  # that of the engine's commands
    notes: str
    approves_in: tuple[str, ...] = ()


class Surroundings(NamedTuple):
    """What a session gives to each launch."""

    view: LivePolicy
    notes: str
    secrets: KnownSecrets
    cleanup: contextlib.ExitStack
    say: Callable[[str], None]


def prepare(
    command: Command,
    resolved: ResolvedPreset,
    engine: Engine,
    around: Surroundings,
    root: Root | None = None,
    number: str = "",
) -> tuple[Command, HookChannel | None]:
    """It may come before the forks, so it starts no thread. An engine that starts within the session has a number."""
    (view, notes, secrets, cleanup, say), preset = around, resolved.preset
    session = "-".join(filter(None, (os.path.basename(view.setup.folder), number)))
    os.mkdir(folder := os.path.join(view.setup.hooks_folder, number).rstrip("/"), 0o700)
    view.post(LivePolicy.add_stand_ins, dict(_stand_ins(resolved, engine, command, secrets)))
    hook = f"{hook_client()} {shlex.quote(folder)} || exit 2"  # 2 is the status that blocks a tool call.
    values = {
        **{name: resolved.values[name] for name in preset.folders},
        "hook": hook,
        "quoted_hook": json.dumps(hook, ensure_ascii=False),
        "hooks_folder": folder,
        "session": session,
    }
    at = resolved.flags_at or len(command.arguments)
    given, added, variables = command.arguments[at:], [], dict(command.environment)
    settings: dict[str, Any] = {}
    files: dict[str, Any] = {}
    met, channel = _needs_met(view, resolved, say) | ({"notes"} if notes else set()), None
    met |= {"started_within"} if root else set()
    if "hooks" in met or preset.shell_variable:
        of_commands = {name: value for name, value in variables.items() if name not in engine.secret_variables}
        channel = HookChannel(listen_at(f"{folder}/socket", cleanup), resolved, engine, root, of_commands, notes)
    if "hooks" in met and preset.expects_hooks:
        view.post(LivePolicy.await_hooks, root, True)
    if preset.shell_variable:
        if not (to_the_shell := wrap_shell(preset, folder, variables)):
            say("TMPDIR is mounted noexec or has a space in its name, so a command's output may show secrets")
        variables |= to_the_shell
    for plugin in preset.plugins:
        # Bun lists every folder above a plugin, and the session may not list those above Stopline's code.
        shutil.copy(folders.shipped("shims", plugin), folder)
    for step in preset.launch:
        is_overruled = any(has_flag(given, flag) for flag in step.unless) or any(
            resolved.choices.hold([pattern]) for pattern in step.unless_set
        )
        if met.issuperset(step.needs) and not is_overruled:
            added += filled(step.arguments, values)
            variables |= filled(step.variables, values)
            settings = _merged(settings, filled(step.settings, values))
            if channel and step.approves_in:
                channel = channel._replace(approves_in=step.approves_in)
            if step.files:
                files[step.folder] = _merged(files.get(step.folder), filled(step.files, values))
    for name, content in files.pop("", {}).items():
        _write(f"{folder}/{name}", content)
    for parent, contents in files.items():
        _put_files(session, cleanup, resolved, parent, contents)
    if settings and preset.settings_variable:
        theirs = _parsed(variables.get(preset.settings_variable) or "{}", preset.settings_variable)
        variables[preset.settings_variable] = json.dumps(_merged(theirs, settings))
    elif settings:
        theirs = _take_settings(given, preset.settings_flag, command.cwd)
        added += [preset.settings_flag, json.dumps(_merged(theirs, settings))]
        if theirs:  # They may hold a key, which `ps` would show.
            _write(f"{folder}/settings.json", json.loads(added.pop()))
            added.append(f"{folder}/settings.json")
    arguments = [*command.arguments[:at], *added, *given] if resolved.flags_at else command.arguments
    replaced = {name: command.environment.get(name) for name, _ in variables.items() - command.environment.items()}
    return command._replace(arguments=arguments, environment=variables, replaced=replaced), channel


def _stand_ins(
    resolved: ResolvedPreset, engine: Engine, command: Command, secrets: KnownSecrets
) -> Iterator[tuple[str, str]]:
    """Each secret that the engine has for real, with a placeholder that fits where it lies in the engine's memory."""
    own = {name: value for name, value in command.environment.items() if name in engine.secret_variables}
    files = resolved.paths(resolved.preset.variable_files)
    for source, variables in ((ENVIRONMENT, own), *((file, _variables_in(file)) for file in files)):
        for name, value in secrets_in(variables).items():
            shown = secrets.hide(
                name, value, source, is_held=name in engine.named_variables or name not in engine.secret_variables
            )
            if shown != value and len(os.fsencode(shown)) == len(os.fsencode(value)):
                yield value, shown


def _variables_in(file: str) -> dict[str, str]:
    if not (text := text_of(file)):
        return {}
    if file.endswith(".json"):
        with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
            return {name: str(value) for name, value in json.loads(text)["env"].items()}
        return {}
    return {piece.name: text[piece.start : piece.end] for piece in pieces(text) if piece.name}


def _needs_met(view: LivePolicy, resolved: ResolvedPreset, say: Callable[[str], None]) -> set[str]:
    policy = view.policy
    met = {"not_root" if os.geteuid() else "root"}
    rule, _ = policy.rules.last("websearch", lambda pattern: pattern == "*")
    every_rule = [each for rules in (policy.ruleset.rules, *policy.ruleset.tightening) for each in rules]
    is_ruled = any(each.action == "websearch" and each.verdict != "allow" for each in every_rule)
    if is_ruled or not (rule or goes_ahead(Request(Kind.TOOL, "tool", "", ""), policy.autonomy)):
        met.add("gated_websearch")
    if not any("hooks" in step.needs for step in resolved.preset.launch):
        return met
    if resolved.without_hooks:
        say(
            f"{resolved.preset.names[0]} runs without Stopline's hooks, because {resolved.without_hooks}. "
            "Its own prompts stay on. Files, commands and hosts are guarded, but rules for its other tools don't apply"
        )
        return met
    return met | {"hooks"}


def _put_files(
    session: str, cleanup: contextlib.ExitStack, resolved: ResolvedPreset, pattern: str, files: Mapping[str, Any]
) -> None:
    for parent in resolved.paths([pattern]):
        os.makedirs(parent, exist_ok=True)
        running = tuple(_PREFIX + info.id for info in sessions.all_sessions() if info.is_running())
        for name in os.listdir(parent):  # What a killed session has left.
            if os.path.exists(f"{parent}/{name}/.stopline") and not name.startswith(running):
                remove_tree(f"{parent}/{name}")
        folder = f"{parent}/{_PREFIX}{session}"
        cleanup.callback(remove_tree, folder)
        for name, content in {".stopline": {"format": 1}, **files}.items():
            _write(os.path.join(folder, name), content)


def _write(path: str, content: Any) -> None:
    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    with open(path, "x") as file:
        json.dump(content, file)


def _take_settings(arguments: list[str], flag: str, cwd: str) -> Any:
    """The engine heeds only one such flag, so the user's is taken out and joined with ours."""
    for at, word in enumerate(before_operands(arguments)):
        name, has_value, value = word.partition("=")
        if name == flag and (has_value or arguments[at + 1 :]):
            value = value if has_value else arguments.pop(at + 1)
            del arguments[at]
            if not value.lstrip().startswith("{"):
                with open(os.path.join(cwd, value), errors="replace") as file:
                    value = file.read()
            return _parsed(value, flag)
    return {}


def _parsed(text: str, source: str) -> Any:
    with contextlib.suppress(ValueError):
        if isinstance(settings := json.loads(text), dict):
            return settings
    raise StoplineError(f"{source} must hold a plain JSON object, so that Stopline can add its hooks to it")


def _merged(base: Any, more: Any) -> Any:
    if isinstance(base, dict) and isinstance(more, dict):
        return base | {name: _merged(base.get(name), value) for name, value in more.items()}
    return base + more if isinstance(base, list) and isinstance(more, list) else more
