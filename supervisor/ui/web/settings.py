"""The rules and the profiles, and selecting a profile."""

from collections.abc import Iterator

from ...base import folders
from ...base.errors import StoplineError
from ...settings import saving, summary, warnings
from ...settings.layers import read_layers, shipped_agents
from ...settings.load import load
from ...settings.model import Config, PolicyOptions, Profile, Settings
from ...settings.profiles import find_profile, load_profile, profile_files
from .wire import Json
from .workspaces import find_folder, sessions_by_folder, workspace_at


def _settings(workspace: str | None = None, profile: Profile | None = None) -> Settings:
    return load(PolicyOptions(), workspace, "", profile=profile)


def rules(workspace: str) -> Json:
    """Each list is in the order in which it is read: the last match wins."""
    path = workspace_at(find_folder(workspace)[0])
    settings, layers = _settings(path), read_layers(path, Config())

    def for_agents(*configs: Config) -> list[Json]:
        named = (each for config in configs for each in config.agents.items())
        return [rule._asdict() | {"agent": agent} for agent, own in named for rule in own]

    return {
        "rules": [rule._asdict() for rule in settings.ruleset.rules],
        "agents": for_agents(shipped_agents(), *layers.trusted),
        "untrusted": [rule._asdict() for rule in layers.untrusted.rules] + for_agents(layers.untrusted),
        "keys": settings.ruleset.keys,
        "not_keys": settings.ruleset.not_keys,
        "notices": settings.notices,
        "files": list(filter(None, (layers.own.file, layers.project.file))),
        "shipped": folders.shipped("profiles"),
    }


def profiles() -> Json:
    """A selection is for all projects, so no project's file has a say in the previews."""
    problems, listed = [], []
    try:
        selected = _settings()
    except StoplineError as error:  # Picking another is the way out of a broken selection.
        selected = _settings(profile=Profile(name=""))
        problems.append(str(error))
    usual = _settings(profile=Profile())
    for file in profile_files().values():
        try:
            listed.append(_preview(_settings(profile=load_profile(file)), selected, usual))
        except StoplineError as error:
            problems.append(str(error))
    return {
        "selected": selected.profile.name,
        "problems": list(dict.fromkeys(problems)),
        "profiles": listed,
        "projects": list(_projects_with_a_profile()),
    }


def _preview(shown: Settings, selected: Settings, usual: Settings) -> Json:
    before = summary.column(selected)
    return {
        "name": shown.profile.name,
        "description": shown.profile.description,
        "terms": summary.terms(shown),
        "matrix": [(row[0], cell, before[row]) for row, cell in summary.column(shown).items()],
        "differences": summary.differences(selected, shown),
        "instructions": shown.profile.instructions.splitlines(),
        "warnings": _added_warnings(shown, usual),
    }


def _added_warnings(chosen: Settings, usual: Settings) -> list[str]:
    known = warnings.unconfirmed(usual.autonomy, usual.ruleset)
    return [each[1].strip() for each in warnings.unconfirmed(chosen.autonomy, chosen.ruleset) if each not in known]


def _projects_with_a_profile() -> Iterator[Json]:
    for path in filter(workspace_at, sessions_by_folder()):
        try:
            layers = read_layers(path, Config())
        except StoplineError:
            continue  # No session starts there, and its Rules view says why.
        if layers.project.profile:
            yield {"path": path, "profile": layers.project.profile, "is_trusted": layers.is_trusted}


def select_profile(name: str) -> Json:
    profile = find_profile(name)
    if _added_warnings(_settings(profile=profile), _settings(profile=Profile())):
        raise StoplineError(f"{profile.name} takes a confirmed warning; run `stopline policy set {profile.name}`")
    saving.select_profile(profile.name)
    return {}
