"""A preset, applied to this user's folders, settings and command line."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..base import data_cache, folders
from ..base.errors import StoplineError
from ..base.projects import project_of
from ..base.text import text_of
from ..policy.engine import Engine, OpenState
from ..policy.engine_commands import is_named
from ..syntax import globs
from ..syntax.endpoint import USUAL_PORTS
from ..syntax.globs import literal
from .choices import Choices, before_operands, found
from .mcp_settings import McpSettings, mcp_settings
from .presets import Preset, filled

_REGISTRY = "registry.*"  # stands for npm's, and for the mirror in the user's settings
_MIRROR_VARIABLE = "npm_config_registry"
_URL = r"(?i)(?P<scheme>https?|wss?)://(?:[^/@]*@)?(?P<host>\[[0-9a-f:.]+\]|[\w.-]+)(?::(?P<port>\d+))?(?:[/?#]|$)"


class ResolvedPreset(NamedTuple):
    """What the launch and the hooks need, beyond the `Engine`."""

    preset: Preset
    values: Mapping[str, str]  # the values of ${name} in the preset's paths
    flags_at: int | None  # where the engine's own arguments begin. None if no word of the command is its name
    is_errand: bool  # It is run to manage itself, with no model.
    is_installing: bool  # What it fetches and changes is then what the person asked for.
    without_hooks: str  # why the engine would not run hooks, if so
    choices: Choices
    mcp: McpSettings

    @property
    def links(self) -> list[tuple[str, str]]:
        """What is guarded in a folder's usual place is guarded where it has been moved to."""
        moves = [(_at_home(each["usual"]), self.values[name]) for name, each in self.preset.folders.items()]
        return [(usual, real) for usual, real in moves if usual != real]

    @property
    def added_folders(self) -> list[str]:
        return [folder for pattern in self.preset.added_folders for folder in found(pattern, self.choices.users_own)]

    def usable_folders(self, cwd: str, say: Callable[[str], None]) -> Iterator[str]:
        """The real paths of those that can be part of a workspace. The engine may well start without the others."""
        for path in (os.path.join(cwd, os.path.expanduser(each)) for each in self.added_folders):
            try:
                if any(folders.is_within(path, self.values[name]) for name in self.preset.folders):
                    os.makedirs(path, exist_ok=True)  # such as where it will put a worktree
                if os.path.lexists(path):
                    yield folders.added_folder(path)
            except (OSError, StoplineError) as error:
                say(f"{self.preset.names[0]}'s {error}")

    def paths(self, patterns: Iterable[str]) -> tuple[str, ...]:
        return _paths(patterns, self.values)


def hook_client() -> str:
    return shlex.join(["/bin/sh", folders.shipped("shims", "hook.sh")])


def fit(preset: Preset, command: Sequence[str], cwd: str, environment: Mapping[str, str]) -> ResolvedPreset:
    workspace = folders.find_workspace(cwd)
    values = {**environment, "workspace": workspace or ""}
    for name, path in (("dashed_folder", cwd), ("dashed_project", project_of(workspace) if workspace else cwd)):
        values[name] = re.sub(r"[^A-Za-z0-9]", "-", path)
    for name, folder in preset.folders.items():
        moved = _paths([folder["moved_to"]], environment) if "moved_to" in folder else ()
        values[name] = os.path.realpath(os.path.join(cwd, moved[0] if moved else _at_home(folder["usual"])))
        if folders.is_within(folders.home(), values[name]):
            raise StoplineError(f"the engine's own folder is {values[name]}, which would open up your whole home")
    flags_at = next((at + 1 for at, word in enumerate(command) if is_named(word, preset.names)), None)
    arguments = command[flags_at:] if flags_at else ()
    here = f"(?:{'|'.join(map(re.escape, folders.ancestors(cwd)))})"
    reasons = [
        *([] if flags_at else [f"no word of the command is {preset.names[0]}"]),
        *(f"of {flag}" for flag in preset.no_hooks_with if has_flag(arguments, flag) or environment.get(flag)),
        *(
            f"of a setting in {path}"
            for file, pattern in preset.no_hooks_if.items()
            for path in _paths([file], values)
            if re.search(filled(pattern, {"here": here}), text_of(os.path.join(cwd, path)))
        ),
    ]
    is_errand = bool(arguments) and arguments[0] in (*preset.subcommands, "--version", "--help", "-h")
    is_installing = any(f"{' '.join(arguments)} ".startswith(f"{words} ") for words in preset.installers)
    without_hooks, choices = reasons[0] if reasons else "", Choices(preset, arguments, values, cwd)
    is_errand, mcp = is_errand or is_installing, mcp_settings(_paths(preset.mcp_files, values), cwd)
    return ResolvedPreset(preset, values, flags_at, is_errand, is_installing, without_hooks, choices, mcp)


def has_flag(arguments: Sequence[str], flag: str) -> bool:
    """`flag` may include its value, after a space."""
    words = before_operands(arguments)
    spellings = {*words, *map(" ".join, zip(words, words[1:], strict=False))}  # noqa: RUF007
    return flag in spellings or any(word.startswith(f"{flag}=") or word == flag.replace(" ", "=") for word in words)


def engine_of(
    resolved: ResolvedPreset, program: str | None, environment: Mapping[str, str], passed: Iterable[str]
) -> Engine:
    """`passed` holds the NAME or NAME=VALUE of each variable that the user gives to the whole session."""
    preset, given = resolved.preset, dict(entry.partition("=")[::2] for entry in passed)
    environment = {**environment, **{name: value for name, value in given.items() if value}}
    texts = {path: text_of(path) for path in resolved.paths(preset.settings_files)}
    texts[""] = environment.get(preset.settings_variable, "")

    def in_settings(pattern: str, sources: Iterable[str] = texts.values()) -> list[str]:
        return [value for text in sources if pattern for value in re.findall(pattern, text)]

    own_names = (*preset.secret_variables, *in_settings(preset.variable_pattern), *sorted(resolved.mcp.sent))
    secret_names = [name for name in dict.fromkeys(own_names) if name not in given]
    keys = in_settings(preset.key_pattern)
    private = {f"{name}={key}" for name in secret_names for key in (environment.get(name), *keys) if key}
    private |= {
        f"{name}={value}"
        for step in preset.launch
        for name, value in step.variables.items()
        if name not in environment and "${" not in value
    }
    urls = [*(environment.get(name, "") for name in preset.url_variables), *in_settings(preset.url_pattern)]
    urls = [re.sub(r"\{env:(\w+)\}", lambda match: environment.get(match[1], ""), url) for url in urls]
    with_keys = [
        literal(os.path.realpath(path)) for path in texts if path and in_settings(preset.key_pattern, [texts[path]])
    ]
    values = {name: literal(value) for name, value in resolved.values.items()}
    own_file = [literal(os.path.realpath(program))] if program and resolved.flags_at == 1 else []
    open_parts = preset.readable, preset.readable_if_new, preset.scratch
    engine = Engine(
        preset.names[0],
        True,
        programs=(*preset.programs, *own_file),
        hosts=(*preset.hosts, *_endpoints(urls)),
        state=_paths(preset.state, values, "~"),
        open_state=OpenState(*(_paths(each, values, "~") for each in open_parts)),
        credentials=(*_paths(preset.credentials, values, "~"), *with_keys),
        # An engine looks round the folders that it is installed in, to see how it would update itself.
        quiet_paths=(*resolved.paths(preset.quiet_paths), *folders.ancestors(own_file[0] if own_file else "/")[1:]),
        secret_variables=tuple(secret_names),
        wrappers=preset.wrappers,
        wraps_every_command=preset.wraps_every_command and not resolved.without_hooks,
        private_entries=frozenset(private),
        names=preset.names,
        has_launcher=(resolved.flags_at or 1) > 1,
        command_variables=preset.command_variables,
        named_variables=resolved.mcp.named,
        tool_hosts=tuple(_endpoints(resolved.mcp.urls)) if resolved.mcp.named - resolved.mcp.sent else (),
        login_pages=preset.login_pages,
        keyring=preset.keyring,
        session_bus=_session_bus(environment) if preset.keyring else "",
    )
    return engine if resolved.is_installing else _with_what_it_does_unasked(engine, resolved, environment)


def _with_what_it_does_unasked(engine: Engine, resolved: ResolvedPreset, environment: Mapping[str, str]) -> Engine:
    preset, hosts = resolved.preset, list(resolved.preset.quiet_hosts)
    if _REGISTRY in hosts:
        mirrors = re.findall(r"(?m)^registry\s*=\s*(\S+)", text_of(_at_home("~/.npmrc")))
        hosts += _endpoints([*mirrors, *(url for name, url in environment.items() if name.lower() == _MIRROR_VARIABLE)])
    for tool, sources in preset.downloads.items():
        if not any(os.path.isfile(f"{folder}/{tool}") for folder in environment.get("PATH", "").split(":")):
            hosts = [host for host in hosts if host not in sources]
    wanted = {endpoint.rpartition(":")[0] for endpoint in _endpoints(resolved.mcp.urls)}
    hosts = [host for host in hosts if not any(globs.matches(name, host) for name in wanted)]
    guard = r'(test "\$\(printenv \w+\)" != [\w-]+ \|\| )?'
    hook = rf"sh -c {guard}{re.escape(hook_client())} [^;&|$`<>\n]+ \|\| exit 2$"
    return engine._replace(
        quiet_hosts=tuple(hosts),
        quiet_paths=(*engine.quiet_paths, *resolved.paths(preset.quiet_updates)),
        housekeeping=(*data_cache.load("housekeeping.yaml"), *preset.housekeeping, hook),
    )


def _session_bus(environment: Mapping[str, str]) -> str:
    usual = f"unix:path={environment.get('XDG_RUNTIME_DIR') or f'/run/user/{os.getuid()}'}/bus"
    found = re.search(r"unix:(?:[^;]*,)?(path|abstract)=([^,;]+)", environment.get("DBUS_SESSION_BUS_ADDRESS") or usual)
    if not found:
        return ""
    name = re.sub(r"%([0-9a-fA-F]{2})", lambda escape: chr(int(escape[1], 16)), found[2])
    return os.path.realpath(name) if found[1] == "path" else f"@{name}"


def _endpoints(urls: Iterable[str]) -> Iterator[str]:
    for url in urls:
        if match := re.match(_URL, url.strip()):
            usual_port = USUAL_PORTS.get(match["scheme"].lower(), 80)
            yield f"{match['host'].lower()}:{match['port'] or usual_port}"


def _at_home(path: str, home: str | None = None) -> str:
    return (home or folders.home()) + path[1:] if path.startswith("~/") else path


def _paths(patterns: Iterable[str], values: Mapping[str, str], home: str | None = None) -> tuple[str, ...]:
    """Without those that name a variable which is not set."""
    return tuple(_at_home(path, home) for path in filled(list(patterns), values) if "${" not in path)
