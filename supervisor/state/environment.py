"""The environment that the engine starts with."""

import os
from collections.abc import Iterable, Mapping

from ..base import data_cache
from ..base.errors import StoplineError
from ..base.folders import path_outside
from ..base.secrets import has_secret, is_secret_name
from ..policy.engine import Engine
from ..policy.machine import MachinePaths


def secrets_in(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if value and (is_secret_name(name) or has_secret(value))}


def for_session(
    launch: Mapping[str, str],
    passed: Iterable[str],
    withheld: Iterable[str],
    engine: Engine,
    layout: MachinePaths,
    shared_caches: bool,
) -> dict[str, str]:
    """`passed` holds NAME or NAME=VALUE."""
    dropped = set(withheld) - set(engine.secret_variables)
    variables = {name: value for name, value in launch.items() if name not in dropped}
    # git refuses to start if one of its numbered settings is missing.
    variables |= {name: "" for name in dropped if name.startswith("GIT_CONFIG_VALUE_")}
    if layout.temp:
        variables["TMPDIR"] = layout.temp
    places = data_cache.load("places.yaml")
    variables = {**places["default_variables"], **variables}
    if not shared_caches:
        variables |= {name: f"{layout.caches[0]}/{folder}" for name, folder in places["cache_variables"].items()}
        variables.pop("NPM_CONFIG_CACHE", None)
        for name, folder in places["kept_in_place"].items():
            if os.path.isdir(usual := os.path.expanduser(folder)):
                variables.setdefault(name, usual)
    for entry in passed:
        name, is_given, value = entry.partition("=")
        if not is_given and name not in launch:
            raise StoplineError(f"--env {name}: there is no such variable to pass")
        variables[name] = value if is_given else launch[name]
    return variables


def without_workspace_on_path(launch: Mapping[str, str], workspace: str | None) -> dict[str, str]:
    """For what runs outside the sandbox: the session must not be able to choose which `jq` an approver gets."""
    kept = path_outside(launch.get("PATH", os.defpath), workspace)
    return {**launch, "PATH": ":".join(kept), "PYTHONSAFEPATH": "1"}
