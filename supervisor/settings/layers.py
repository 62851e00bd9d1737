"""The settings files that count for a session, and the rules that they add up to."""

import os
from typing import NamedTuple

from ..base import folders
from ..base.errors import StoplineError
from ..base.projects import project_of
from ..policy.model import Rule, Ruleset
from ..syntax import globs
from . import consent
from .config import read_config, users_file
from .model import Config, Profile
from .yaml_tree import PROJECT_FILE, read_source

TEAM_FILE = "/etc/stopline/config.yaml"


class Layers(NamedTuple):
    team: Config
    own: Config
    project: Config
    is_trusted: bool
    given: Config  # --config

    @property
    def trusted(self) -> tuple[Config, ...]:
        """In order: a later file has the last word."""
        return (self.team, self.own, *([self.project] if self.is_trusted else []), self.given)

    @property
    def untrusted(self) -> Config:
        return Config() if self.is_trusted else self.project

    @property
    def limiting(self) -> tuple[Config, Config]:
        """Each is also judged alone, and the stricter verdict wins."""
        return self.team, self.untrusted


def project_file(workspace: str) -> str:
    return os.path.join(os.path.realpath(workspace), PROJECT_FILE)


def trust_subject(file: str) -> str:
    return f"trust {file}"


def trust_subjects(file: str) -> list[str]:
    """A worktree's file is also trusted while it is the same as one that was trusted in the main work tree."""
    return [trust_subject(each) for each in dict.fromkeys((file, project_file(project_of(os.path.dirname(file)))))]


def read_given(path: str | None) -> Config:
    """The file that --config names. It may be a pipe."""
    if path is None:
        return Config()
    file = os.path.join(os.getcwd(), os.path.expanduser(path))
    source = read_source(file, may_be_pipe=True)
    if source is None:
        raise StoplineError(f"--config: {file} does not exist")
    return read_config(source, file)


def read_layers(workspace: str | None, given: Config) -> Layers:
    team, own = _read_file(TEAM_FILE)[0], _read_file(users_file(), users_own=True)[0]
    if workspace is None:
        return Layers(team, own, Config(), False, given)
    project, source = _read_file(project_file(workspace))
    is_trusted = source is not None and any(consent.is_given(each, source) for each in trust_subjects(project.file))
    return Layers(team, own, project, is_trusted, given)


def _read_file(file: str, users_own: bool = False) -> tuple[Config, bytes | None]:
    if (source := read_source(file)) is None:
        _refuse_misnamed(file)
    return read_config(source, file, users_own) if source else Config(file), source


def _refuse_misnamed(file: str) -> None:
    # Whoever wrote config.yml believes that its rules are in force.
    misnamed = file.removesuffix(".yaml") + ".yml"
    if os.path.isfile(misnamed):
        raise StoplineError(f"{misnamed} would not be read; rename it to {os.path.basename(file)}")


def shipped_agents() -> Config:
    file = folders.shipped("profiles", "agents.yaml")
    return read_config(read_source(file) or b"", file)


def ruleset_of(layers: Layers, profile: Profile, agent: str, shipped: Config) -> Ruleset:
    rules: list[Rule] = [*profile.rules]
    for config in layers.trusted:
        rules += config.rules
    for config in (shipped, *layers.trusted):
        rules += config.agents.get(agent, ())
    teams, untrusted = (config.rules + config.agents.get(agent, ()) for config in layers.limiting)
    tightening = filter(None, (tuple(rule._replace(teams=True) for rule in teams), untrusted))
    keys = dict.fromkeys((*layers.team.keys, *layers.own.keys, *layers.project.keys, *layers.given.keys))
    not_keys = [path for path in layers.own.not_keys if not any(_may_name(key, path) for key in layers.team.keys)]
    placeholders = tuple(pattern for config in layers.trusted for pattern in config.placeholders)
    return Ruleset(tuple(rules), tuple(tightening), tuple(keys), tuple(not_keys), placeholders)


def _may_name(pattern: str, path: str) -> bool:
    """By the last name alone, since either may be relative."""
    return globs.matches(os.path.basename(path), os.path.basename(pattern.rstrip("/")) or "*") or pattern.endswith("/")


def tightened(started: Ruleset, now: Ruleset) -> Ruleset:
    """A ruleset that allows only what both of these allow."""
    if started == now:
        return started
    still_allowed = {_meaning(rule) for rule in now.rules}
    restricted: set[str] = set()
    rules = []
    for rule in started.rules:
        if rule.verdict != "allow":
            restricted.add(rule.action)
            rules.append(rule)
        elif _meaning(rule) in still_allowed:
            rules.append(rule)
        elif rule.action in restricted:
            # Dropping an exception would expose the old denial above it, which may be gone from the file too.
            rules.append(rule._replace(verdict="ask"))
    is_same = list(map(_meaning, started.rules)) == list(map(_meaning, now.rules))
    tightening = (*started.tightening, *now.tightening, () if is_same else now.rules)
    return Ruleset(
        now.rules if is_same else tuple(rules),
        tuple(dict.fromkeys(filter(None, tightening))),
        tuple(dict.fromkeys(started.keys + now.keys)),
        tuple(path for path in started.not_keys if path in now.not_keys),
        tuple(pattern for pattern in started.placeholders if pattern in now.placeholders),
    )


def _meaning(rule: Rule) -> Rule:
    return rule._replace(file="", line=0)
