"""What is made for a session before its processes start."""

import contextlib
import os
import shlex
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from ..audit.sessions import SessionInfo
from ..base import data_cache, folders
from ..base.errors import StoplineError
from ..base.secrets import mask
from ..commands.index import payment_hosts, watched_programs
from ..network.dns.listener import Resolver
from ..policy.machine import MachinePaths
from ..policy.model import Asker
from ..policy.paths import FileFacts
from ..policy.policy import Policy, PolicyData
from ..settings.shipped import path_patterns
from ..state import environment
from ..state.command import Command
from ..state.known_secrets import KnownSecrets
from ..state.live_policy import LivePolicy, SessionConstants
from ..state.shared_memory import Shared
from ..state.trust import trust_bundles
from ..syntax import git_config
from .discover_machine import with_real_paths
from .plan import Options, Plan

if TYPE_CHECKING:
    from ..ui.terminal.terminal import Terminal

_MAX_TEMP_PARENT_BYTES = 48
_HOOKS_FOLDER = "stopline-hooks"
# A repository's helper runs inside. This one would save the placeholder after each login.
_STORE = ("credential.helper", "store")
_STORE_THAT_ONLY_READS = ("credential.helper", '!f() { test "$1" != get || git credential-store get; }; f')
_NO_BROWSER = ("none", "echo", "true", "false", "www-browser")  # ways to tell a program not to open one


def make_temp_folder(plan: Plan, say: Callable[[str], None]) -> str:
    """Its path is kept short, since programs make sockets in it, and a socket's path has 107 bytes at most."""
    wanted = plan.environment.get("TMPDIR")
    if wanted and len(os.fsencode(parent := os.path.realpath(wanted))) <= _MAX_TEMP_PARENT_BYTES:
        try:
            return _new_folder_in(parent)
        except OSError as error:
            say(f"TMPDIR is {wanted}, which can't be used ({error.strerror}), so this session's is in /tmp")
    try:
        return _new_folder_in(os.path.realpath("/tmp"))
    except OSError as error:
        raise StoplineError(
            f"/tmp can't be used ({error.strerror}). Set TMPDIR to a folder with a short path"
        ) from None


def _new_folder_in(parent: str) -> str:
    os.mkdir(folder := os.path.join(parent, f"sl{os.urandom(4).hex()}"), 0o700)
    return folder


def open_terminal() -> "Terminal | None":
    with contextlib.suppress(OSError):  # Without a terminal, its code need not even be loaded.
        if not any(map(os.isatty, (0, 1, 2))):
            os.close(os.open("/dev/tty", os.O_RDONLY))
        from ..ui.terminal import terminal

        return terminal.open_terminal()
    return None


def make_view(plan: Plan, info: SessionInfo, temp: str, resolver: Resolver, terminal: "Terminal | None") -> LivePolicy:
    own_terminals = {os.ttyname(stream) for stream in (0, 1, 2) if os.isatty(stream)}
    layout = plan.layout._replace(
        temp=temp,
        trust_bundles=trust_bundles(plan.environment),
        own_secrets=(*plan.layout.own_secrets, *own_terminals),
        own_files=(*plan.layout.own_files, f"{temp}/{_HOOKS_FOLDER}"),
    )
    program = plan.program or ""
    setup = SessionConstants(
        engine=plan.engine,
        folder=info.folder,
        launch_path=plan.environment.get("PATH", os.defpath),
        watched_programs=watched_programs(),
        terminal=terminal.slave_path if terminal else "",
        resolver=resolver.address,
        nameservers=tuple(address.partition("%")[0] for address in resolver.nameservers),
        resolver_file=resolver.file,
        ports_folder=os.path.join(folders.state_folder(), "ports"),
        hooks_folder=f"{temp}/{_HOOKS_FOLDER}",
        presets=folders.preset_names(),
        file_bytes=plan.settings.profile.limits.file_bytes,
        launched_by_shim=os.path.basename(program) if "/shims/" in program else "",
    )
    return live_policy(plan, layout, setup)


def live_policy(plan: Plan, layout: MachinePaths, constants: SessionConstants) -> LivePolicy:
    data = PolicyData(path_patterns(), data_cache.on_demand("network.yaml"), payment_hosts)
    policy = Policy(layout, with_real_paths(plan.settings.ruleset, layout), plan.settings.autonomy, data)
    return LivePolicy(policy, Shared(), constants)


def make_command(options: Options, plan: Plan, info: SessionInfo, view: LivePolicy, secrets: KnownSecrets) -> Command:
    layout = view.policy.layout
    variables = environment.for_session(plan.environment, options.pass_env, secrets, plan.engine, layout, plan.settings)
    variables["STOPLINE_SESSION"] = info.id
    if variables.get("BROWSER") not in _NO_BROWSER:
        variables["BROWSER"] = folders.shipped("shims", "xdg-open")
    if any(git_config.is_helper(key) for key, _ in layout.git_credentials) or _STORE in layout.repository_helpers:
        variables |= _credential_shim(variables, layout)
    if layout.workspace and not _may_edit(view, f"{layout.workspace}/.git/index.lock"):
        variables["GIT_OPTIONAL_LOCKS"] = "0"  # Otherwise even `git status` would try to write.
    return Command(
        program=plan.program or "",
        arguments=list(options.command),
        environment=variables,
        cwd=plan.cwd,
        temp=layout.temp or "",
        streams=options.streams,
        inherits_descriptors=options.interactive,
        file_bytes=view.setup.file_bytes,
    )


def _credential_shim(variables: Mapping[str, str], layout: MachinePaths) -> dict[str, str]:
    """As more of git's numbered settings. An empty helper puts an end to those before it."""
    shim = f"!/bin/sh {shlex.quote(folders.shipped('shims', 'git_credential.sh'))}"
    own = [_STORE_THAT_ONLY_READS if each == _STORE else each for each in layout.repository_helpers]
    settings = [("credential.helper", ""), ("credential.helper", shim), *own]
    first = int(count) if (count := variables.get("GIT_CONFIG_COUNT", "")).isdecimal() else 0
    added = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for number, (key, value) in enumerate(settings, first):
        added |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": mask(value)}
    return added


def _may_edit(view: LivePolicy, path: str) -> bool:
    return view.decide(view.policy.paths.request("write", path, FileFacts(exists=False)), Asker).verdict == "allow"
