"""Looking round the machine at launch: toolchains, caches, links, and Stopline's own files."""

import contextlib
import functools
import itertools
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..base import data_cache, folders
from ..base.folders import is_within
from ..kernel import procfs
from ..policy.engine import Engine
from ..policy.machine import MachinePaths
from ..policy.model import Rule, Ruleset
from ..policy.path_labels import FILE_MAPS, expand
from ..settings.model import Settings
from ..syntax import git_config
from ..syntax.endpoint import split_port
from ..syntax.globs import has_wildcard, literal
from . import discover_git
from .discover_environments import environment_patterns
from .project_caches import cache_folder

_TOOLCHAIN_SIGNS = ("pyvenv.cfg", "conda-meta", "libexec", "include", "versions", "installs")
_PACKAGE_SIGNS = ("lib", "package.json")
_real = os.path.realpath
_CONTAINER_HOSTS = ("DOCKER_HOST", "CONTAINER_HOST")


def survey(
    cwd: str,
    settings: Settings,
    engine: Engine,
    environment: Mapping[str, str],
    program: str | None = None,
    runs_outside: Iterable[str] = (),
    added: Sequence[str] = (),
) -> MachinePaths:
    home, workspace, places = folders.home(), folders.find_workspace(cwd), data_cache.load("places.yaml")
    search_path = {folder: _real(os.path.join(cwd, folder)) for folder in environment.get("PATH", "").split(":")}
    on_path = [real for folder, real in search_path.items() if os.path.isabs(folder)]
    path_folders = [folder for folder in dict.fromkeys(on_path) if not (workspace and is_within(folder, workspace))]
    named = [environment.get(name, "") for name in places["toolchain_variables"] + places["certificate_variables"]]
    programs = [*_linked_programs(path_folders, home, places["system"]), *([_real(program)] if program else [])]
    toolchains = [
        *map(_toolchain_of, path_folders),
        *map(_package_of, programs),
        *map(_real, filter(os.path.isabs, named)),
    ]
    toolchains += [
        os.path.join(os.path.dirname(folder[: -len("/bin")]), ".rustup")
        for folder in path_folders
        if folder.endswith("/.cargo/bin")
    ]
    git_settings = {top: discover_git.stored_settings(top, environment) for top in (workspace, *added)}
    stored = git_settings.get(workspace, [])
    users_git = discover_git.users_own(stored, workspace)
    credentials = tuple(discover_git.credential_settings(users_git, workspace))
    code = _own_code()
    state = {folders.state_folder(), _real(f"{home}/.local/state/stopline")}
    config = {folders.config_folder(), f"{home}/.config/stopline"}
    project_file = f"{workspace}/.stopline.yaml"
    return MachinePaths(
        home=home,
        workspace=workspace,
        launch_folder=_real(cwd),
        git_folders=tuple(discover_git.outer_git_folders(workspace)) if workspace else (),
        added_folders=tuple(added),
        shared_temp=tuple(
            {*map(_real, ("/tmp", "/var/tmp", "/dev/shm", environment.get("TMPDIR") or "/tmp"))} - {home}
        ),
        caches=tuple(_caches(workspace or _real(cwd), settings, environment, places)),
        environment_patterns=tuple(environment_patterns(workspace, _real(cwd))) if workspace else (),
        toolchains=tuple(
            folder for folder in dict.fromkeys([*toolchains, *code]) if not _is_too_wide(folder, home, workspace)
        ),
        path_folders=tuple(path_folders),
        search_path=tuple(dict.fromkeys(search_path.values())),
        hook_folders=tuple(
            path for found in git_settings.values() for path in discover_git.relative_hook_folders(found)
        ),
        git_includes=tuple(discover_git.included_files(users_git)),
        git_reads=tuple(discover_git.files_read(users_git)),
        git_credentials=credentials,
        repository_helpers=tuple(
            each[1:] for each in stored if git_config.is_helper(each.key) and each[1:] not in credentials
        ),
        runs_outside=(
            *(path for each in git_settings.items() for path in discover_git.what_git_runs(*each)),
            *map(_real, runs_outside),
            *_modules_in_our_way(cwd, workspace, environment),
        ),
        own_files=(*code, *config, *map(_real, config), *(file for file in settings.files if file != project_file)),
        own_secrets=(*state, *(mount for mount in procfs.mount_points("proc") if not is_within(mount, "/proc"))),
        links=(*_links(home, workspace), *_moved_folders(home, environment), *_store_on_its_disk(home, workspace)),
        config_home=config_home
        if (config_home := folders.xdg("XDG_CONFIG_HOME", ".config")) != f"{home}/.config"
        else "",
        agent_sockets=tuple(_real(path) for path in [environment.get("SSH_AUTH_SOCK")] if path),
        control_sockets=tuple(
            _real(path)
            for name in (*_CONTAINER_HOSTS, "TMUX")
            if (path := environment.get(name, "").removeprefix("unix://").partition(",")[0])
        ),
        container_engines=tuple(_container_engines(environment)),
        state_patterns=engine.state,
        open_state=engine.open_state,
        credential_patterns=engine.credentials,
    )


def _container_engines(environment: Mapping[str, str]) -> Iterator[str]:
    """One behind TLS or SSH can't be gated, and takes a key to reach."""
    for scheme, _, address in (environment.get(name, "").partition("://") for name in _CONTAINER_HOSTS):
        if scheme == "unix" and address:
            yield _real(address)
        elif scheme in ("tcp", "http") and not (environment.get("DOCKER_TLS_VERIFY") or environment.get("DOCKER_TLS")):
            host, port = split_port(address.partition("/")[0])
            yield f"{f'[{host}]' if ':' in host else host or 'localhost'}:{port or 2375}"


def with_real_paths(ruleset: Ruleset, layout: MachinePaths) -> Ruleset:
    """The broker judges real paths, so a rule that goes by way of a link gets a twin for where that leads."""

    def twin(rule: Rule) -> Iterator[Rule]:
        pattern = expand(rule.pattern, layout) if rule.pattern and rule.action in FILE_MAPS else None
        fixed = "/".join(itertools.takewhile(lambda name: not has_wildcard(name), (pattern or "").split("/")))
        # A link in the workspace may be the session's own work, so it must not carry an allow.
        is_plantable = any(is_within(fixed, top) for top in layout.work_folders)
        if pattern and fixed and not (is_plantable and rule.verdict == "allow") and (real := resolved(fixed)) != fixed:
            yield rule._replace(pattern=literal(real) + pattern[len(fixed) :])

    @functools.cache
    def resolved(path: str) -> str:
        folder, name = os.path.split(path)
        joined = os.path.join(resolved(folder), name) if name else path
        return _real(joined) if os.path.islink(joined) else joined

    def doubled(rules: Iterable[Rule]) -> tuple[Rule, ...]:
        return tuple(each for rule in rules for each in (rule, *twin(rule)))

    return ruleset._replace(rules=doubled(ruleset.rules), tightening=tuple(map(doubled, ruleset.tightening)))


def _is_too_wide(folder: str, home: str, workspace: str | None) -> bool:
    is_personal = is_within(home, folder) or folder in (f"{home}/.local", f"{home}/.config", "/tmp", "/var", "/mnt")
    return is_personal or bool(workspace and is_within(folder, workspace))


def _toolchain_of(folder: str) -> str:
    """A `bin` on PATH brings its siblings along only if they look like a toolchain's, not like somebody's project."""
    parent, name = os.path.split(folder)
    if name not in ("bin", "sbin", "shims") or is_within(folders.home(), parent) or parent.endswith("/.local"):
        return folder
    is_hidden = "/." in parent.removeprefix(folders.home())
    signs = (*_TOOLCHAIN_SIGNS, "lib/node_modules", "lib/rustlib", "pkg/tool")
    is_project = not is_hidden and os.path.exists(f"{parent}/.git")
    has_sign = any(os.path.exists(f"{parent}/{sign}") for sign in (*signs, *(["lib"] if is_hidden else [])))
    return parent if name == "shims" or (has_sign and not is_project) else folder


def _package_of(program: str) -> str:
    """What a program that PATH leads to needs in order to run."""
    before, found, _ = program.partition("/node_modules/")
    if found:
        return f"{before}/node_modules"
    folder = os.path.dirname(program)
    if (widened := _toolchain_of(folder)) != folder:
        return widened
    top = folder.removesuffix("/bin")
    has_sign = any(os.path.exists(f"{top}/{sign}") for sign in _PACKAGE_SIGNS)
    is_personal = os.path.exists(f"{top}/.git") or folders.find_workspace(top) is None or top.endswith("/.local")
    return top if has_sign and not is_personal else program


def _linked_programs(path_folders: list[str], home: str, system: list[str]) -> Iterator[str]:
    for folder in path_folders:
        if (
            is_within(folder, home)
            or not any(is_within(folder, root) for root in system)
            or os.path.exists(f"{folder}/../pyvenv.cfg")
        ):
            with contextlib.suppress(OSError), os.scandir(folder) as entries:
                # A link to a neighbour, as rustup's are, leads nowhere new.
                linked = [entry.path for entry in entries if entry.is_symlink() and "/" in os.readlink(entry.path)]
                yield from filter(os.path.isfile, map(_real, linked))


def _own_code() -> list[str]:
    """Modules are imported all through a session, so whatever could be imported counts."""
    package = os.path.dirname(os.path.dirname(_real(__file__)))
    found = [package, folders.shipped("profiles"), folders.shipped("shims"), sys.executable, f"{sys.prefix}/pyvenv.cfg"]
    found += [entry for entry in sys.path if "/lib" in entry and "python" in entry]
    found.append(os.path.join(os.path.dirname(sys.executable), "stopline"))
    return list(dict.fromkeys(map(_real, found)))


def _modules_in_our_way(cwd: str, workspace: str | None, environment: Mapping[str, str]) -> Iterator[str]:
    """By way of PYTHONPATH, the next `stopline` would load these before it could clean its import path."""
    named = environment.get("PYTHONPATH")
    for folder in (_real(os.path.join(cwd, entry)) for entry in (named.split(":") if named else ())):
        if workspace and is_within(folder, workspace):
            loaded = {name.partition(".")[0] for name in [*sys.modules]} - {"__main__"}
            for name in (*loaded, "click", "sitecustomize", "usercustomize"):
                yield from (f"{folder}/{name}{end}" for end in (".py", ".pyc", ".so", "/__init__.py", "/__init__.pyc"))


def _caches(
    project: str, settings: Settings, environment: Mapping[str, str], places: dict[str, list[str]]
) -> Iterator[str]:
    yield cache_folder(project)
    if settings.shared_caches:
        yield from (_real(os.path.expanduser(folder)) for folder in places["shared_caches"])
        yield from (_real(environment[name]) for name in places["cache_variables"] if environment.get(name))


def _moved_folders(home: str, environment: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for name, usual in data_cache.load("places.yaml")["moved_folders"].items():
        if os.path.isabs(moved := environment.get(name, "")) and not is_within(home, _real(moved)):
            yield home + usual[1:], _real(moved)


def _store_on_its_disk(home: str, workspace: str | None) -> Iterator[tuple[str, str]]:
    """pnpm links files from its store, so for a project on another disk it keeps one as high up there as it may."""
    with contextlib.suppress(OSError):
        if workspace and (disk := os.stat(workspace).st_dev) != os.stat(home).st_dev:
            above = [folder for folder in folders.ancestors(workspace)[1:] if os.stat(folder).st_dev == disk]
            for folder in [folder for folder in above if os.access(folder, os.W_OK)][-1:]:
                yield f"{home}/.local/share/pnpm/store", os.path.join(folder, ".pnpm-store")


def _links(home: str, workspace: str | None) -> Iterator[tuple[str, str]]:
    """Dotfiles are often links into one repository, and the real file must be guarded like its name."""
    guards = data_cache.load("keys.yaml")["keys"] + data_cache.load("protected.yaml")["files"]
    places = data_cache.load("places.yaml")
    patterns = [pattern for entry in guards for pattern in entry["paths"]] + places["quiet"]
    wanted: dict[str, set[str]] = {home: set()}
    present = set(os.listdir(home)) if os.access(f"{home}/", os.R_OK) else ()
    for pattern in (pattern for pattern in patterns if pattern[0] == "~" and pattern.split("/")[1] in present):
        folder = home
        for name in pattern.split("/")[1:]:
            wanted.setdefault(folder, set()).add("*" if has_wildcard(name) else name)
            folder = f"{folder}/{name}"
    wanted[home] = {*wanted[home], ".netrc", ".npmrc", ".env", ".pypirc", ".pgpass", ".git-credentials"} - {"*"}
    queue = [home]
    for folder in queue:
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.name in wanted[folder] or "*" in wanted[folder]:
                    if (
                        entry.is_symlink()
                        and not is_within(home, real := _real(entry.path))
                        and not real.startswith("/dev/")
                    ):
                        yield entry.path, real
                    if entry.path in wanted:
                        queue.append(entry.path)
    with contextlib.suppress(OSError), os.scandir(workspace or os.devnull) as entries:
        yield from (
            (entry.path, _real(entry.path)) for entry in entries if entry.name.startswith(".env") and entry.is_symlink()
        )
    yield "/etc/resolv.conf", _real("/etc/resolv.conf")
