"""The environment that the engine starts with."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence

from ..base import data_cache
from ..base.errors import StoplineError
from ..base.folders import path_outside, xdg
from ..base.secrets import is_secret_variable
from ..policy.engine import Engine
from ..policy.machine import MachinePaths
from ..settings.model import Settings
from .known_secrets import ENVIRONMENT, KnownSecrets
from .trust import trust_variables

_SWITCH_VALUES = ("", "0", "1", "true", "false", "yes", "no", "on", "off", "none", "null")


def secrets_in(environment: Mapping[str, str]) -> dict[str, str]:
    return {
        name: value
        for name, value in environment.items()
        if value.lower() not in _SWITCH_VALUES and is_secret_variable(name, value)
    }


def with_placeholders(launch: Mapping[str, str], real: Collection[str], secrets: KnownSecrets) -> dict[str, str]:
    """Those named in `real` stay as they are, and are still entered in the table, to be kept from the model."""
    variables = dict(launch)
    for name, value in secrets_in(launch).items():
        shown = secrets.hide(name, value, ENVIRONMENT, is_held=name not in real)
        variables[name] = value if name in real else shown
    return variables


def for_session(
    launch: Mapping[str, str],
    passed: Sequence[str],
    secrets: KnownSecrets,
    engine: Engine,
    layout: MachinePaths,
    settings: Settings,
) -> dict[str, str]:
    """`passed` holds NAME or NAME=VALUE."""
    real = {*engine.secret_variables, *settings.env, *(entry.partition("=")[0] for entry in passed)}
    places = data_cache.load("places.yaml")
    kept = {name: value for name, value in launch.items() if name not in places["dropped_variables"]}
    variables = with_placeholders(kept, real, secrets)
    if layout.temp:
        variables["TMPDIR"] = layout.temp
    unless = places["default_unless_configured"]
    defaults = {name: value for name, (value, file) in unless.items() if not _has_settings(file)}
    variables = {**places["default_variables"], **defaults, **trust_variables(), **variables}
    for name, option in places["own_daemons"].items() if layout.temp else ():
        variables[name] = f"{variables.get(name, '')} {option.format(temp=layout.temp)}".lstrip()
    if not settings.shared_caches:
        variables |= {name: f"{layout.caches[0]}/{folder}" for name, folder in places["cache_variables"].items()}
        variables.pop("NPM_CONFIG_CACHE", None)
        variables = {**dict(_kept_in_place(places)), **variables}
    for entry in passed:
        name, is_given, value = entry.partition("=")
        if not is_given and name not in launch:
            raise StoplineError(f"--env {name}: there is no such variable to pass")
        variables[name] = value if is_given else launch[name]
    return variables


def _kept_in_place(places: dict[str, dict[str, str]]) -> Iterator[tuple[str, str]]:
    for name, folder in places["kept_in_place"].items():
        usual = folder.replace("~/.cache", xdg("XDG_CACHE_HOME", ".cache"))
        settings = places["kept_unless_configured"].get(name)
        if os.path.isdir(usual) or (settings and not _has_settings(settings)):
            yield name, usual


def _has_settings(file: str) -> bool:
    return os.path.exists(file.replace("~/.config", xdg("XDG_CONFIG_HOME", ".config")))


def without_workspace_on_path(launch: Mapping[str, str], workspace: str | None) -> dict[str, str]:
    """For what runs outside the sandbox: the session must not be able to choose which `jq` an approver gets."""
    kept = path_outside(launch.get("PATH", os.defpath), workspace)
    return {**launch, "PATH": ":".join(kept), "PYTHONSAFEPATH": "1"}
