"""What a preset adds to the engine's launch."""

import contextlib
import json
import os
import shlex
import socket
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..audit import sessions
from ..base import folders
from ..base.errors import StoplineError
from ..broker.confine import Command
from ..broker.guardian import remove_tree
from ..policy.matrix import goes_ahead
from ..policy.model import Kind, Request

if TYPE_CHECKING:
    from ..session.session import Session
    from .resolve import ResolvedPreset

HOOKS_FOLDER = "stopline-hooks"
_PREFIX = "stopline-"
_PLUGIN = "opencode.js"
_prepared: dict[str, tuple[socket.socket, dict[str, str]]] = {}  # the hooks' socket and the commands' environment


def prepare(session: "Session", command: Command) -> Command:
    """Before the forks, so it starts no thread."""
    resolved = session.plan.resolved
    if resolved is None or resolved.is_errand:
        return command
    from .presets import filled
    from .resolve import has_flag, hook_client

    preset, folder = resolved.preset, os.path.join(command.temp, HOOKS_FOLDER)
    os.mkdir(folder, 0o700)
    hook = f"{hook_client()} {shlex.quote(folder)} || exit 2"  # 2 is the status that blocks a tool call.
    values = {
        **{name: resolved.places[name] for name in preset.folders},
        "hook": hook,
        "quoted_hook": json.dumps(hook, ensure_ascii=False),
        "hooks_folder": folder,
        "session": session.info.id,
    }
    at = resolved.flags_at or len(command.arguments)
    given, added, variables = command.arguments[at:], [], dict(command.environment)
    settings: dict[str, Any] = {}
    files: dict[str, Any] = {}
    met = _needs_met(session, resolved)
    if "hooks" in met:
        secret = session.plan.engine.secret_variables
        of_commands = {name: value for name, value in variables.items() if name not in secret}
        _prepared[session.info.id] = _listen(session, folder), of_commands
    for step in preset.launch:
        if met.issuperset(step.needs) and not any(has_flag(given, flag) for flag in step.unless):
            added += filled(step.arguments, values)
            variables |= filled(step.variables, values)
            settings = _merged(settings, filled(step.settings, values))
            if step.files:
                files[step.folder] = _merged(files.get(step.folder), filled(step.files, values))
    for parent, contents in files.items():
        _place_files(session, resolved, parent, contents)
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
    return command._replace(arguments=arguments, environment=variables)


def start(session: "Session") -> None:
    """Once the control process can ask."""
    if session.info.id in _prepared:
        from .hooks import Hooks

        listener, environment = _prepared.pop(session.info.id)
        threading.Thread(target=Hooks(session, environment).serve, args=(listener,), daemon=True).start()


def _needs_met(session: "Session", resolved: "ResolvedPreset") -> set[str]:
    policy = session.view.policy
    met = {"not_root"} if os.geteuid() else set()
    if session.plan.settings.profile.instructions:
        met.add("notes")
    rule, _ = policy.rules.last("websearch", lambda pattern: pattern == "*")
    every_rule = [each for rules in (policy.ruleset.rules, *policy.ruleset.tightening) for each in rules]
    is_ruled = any(each.action == "websearch" and each.verdict != "allow" for each in every_rule)
    if is_ruled or not (rule or goes_ahead(Request(Kind.TOOL, "tool", "", ""), policy.autonomy)):
        met.add("gated_websearch")
    if not any("hooks" in step.needs for step in resolved.preset.launch):
        return met
    if resolved.without_hooks:
        session.say(
            f"{session.plan.engine.name} runs without Stopline's hooks, because {resolved.without_hooks}. "
            "Its own prompts stay on. Files, commands and hosts are guarded, but rules for its other tools don't apply"
        )
        return met
    return met | {"hooks"}


def _listen(session: "Session", folder: str) -> socket.socket:
    # Bun lists every folder above a plugin, and the session may not list those above Stopline's code.
    with open(folders.shipped("shims", _PLUGIN), "rb") as shim, open(f"{folder}/{_PLUGIN}", "xb") as copy:
        copy.write(shim.read())
    listener = session.cleanup.enter_context(socket.socket(socket.AF_UNIX))
    pin = os.open(folder, os.O_PATH)
    try:
        listener.bind(f"/proc/self/fd/{pin}/socket")  # The folder's own name may be too long for an address.
    finally:
        os.close(pin)
    listener.listen(socket.SOMAXCONN)
    session.cleanup.callback(listener.shutdown, socket.SHUT_RDWR)
    return listener


def _place_files(session: "Session", resolved: "ResolvedPreset", place: str, files: Mapping[str, Any]) -> None:
    for parent in resolved.paths([place]):
        os.makedirs(parent, exist_ok=True)
        running = {info.id for info in sessions.all_sessions() if info.is_running()}
        for name in os.listdir(parent):  # What a killed session has left.
            if os.path.exists(f"{parent}/{name}/.stopline") and name.removeprefix(_PREFIX) not in running:
                remove_tree(f"{parent}/{name}")
        folder = f"{parent}/{_PREFIX}{session.info.id}"
        session.cleanup.callback(remove_tree, folder)
        for name, content in {".stopline": {"format": 1}, **files}.items():
            _write(os.path.join(folder, name), content)


def _write(path: str, content: Any) -> None:
    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    with open(path, "x") as file:
        json.dump(content, file)


def _take_settings(arguments: list[str], flag: str, cwd: str) -> Any:
    """The engine heeds only one such flag, so the user's is taken out and joined with ours."""
    for at, word in enumerate(arguments[: arguments.index("--")] if "--" in arguments else arguments):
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
