"""From the flags, the settings files and the profile to the policy of one session."""

import os
from collections.abc import Iterator, Mapping
from typing import TypeVar

from ..base.errors import StoplineError
from ..base.projects import project_of
from ..policy.model import Autonomy, Level, Mode, Origin, Ruleset
from . import consent, profiles
from .config import LEVELS, MODES, SWITCHES
from .layers import Layers, read_given, read_layers, ruleset_of, shipped_agents, tightened, trust_subjects
from .model import Config, PolicyOptions, Profile, Settings
from .yaml_tree import look_up, nearest, unknown

T = TypeVar("T")
_Degree = TypeVar("_Degree", Level, Mode)

ORIGINS = {origin.value: origin for origin in Origin if origin is not Origin.ROUTINE} | {"routine:NAME": Origin.ROUTINE}


def load(options: PolicyOptions, workspace: str | None, engine: str, profile: Profile | None = None) -> Settings:
    """`profile` stands in for the selected one."""
    layers = read_layers(workspace, read_given(options.config))
    profile = profile or _selected_profile(options, layers)
    shipped = shipped_agents()
    notices = list(_unused_settings(layers))
    autonomy = _autonomy(options, layers, profile, (options.agent or engine).lower(), notices)
    if options.agent:
        notices += _misspelt_agent(autonomy.agent, (shipped, layers.own, layers.project, layers.given))
    ruleset = ruleset_of(layers, profile, autonomy.agent, shipped)
    latest_first = layers.trusted[::-1]
    caches = next((config.caches for config in latest_first if config.caches), None)
    secrets = {name: hosts for config in layers.trusted for name, hosts in config.secrets.items()}
    return Settings(
        autonomy=autonomy._replace(project=project_of(workspace) if workspace else ""),
        ruleset=ruleset,
        profile=profile,
        shared_caches=caches == "shared" and all(config.caches != "workspace" for config in layers.limiting),
        classifier=next((config.classifier for config in latest_first if config.classifier), None),
        own_accounts=tuple(account for config in layers.trusted for account in config.own_accounts),
        files=_files(layers),
        notices=tuple(notices),
        given=layers.given,
        env=tuple(name for config in layers.trusted for name in config.env),
        real_secrets=frozenset(name for name, hosts in secrets.items() if hosts is None),
        secret_hosts={name: hosts for name, hosts in secrets.items() if hosts},
    )


def reload_rules(options: PolicyOptions, workspace: str | None, started: Settings) -> Ruleset:
    """The rules of a running session after its settings files changed. They allow no more than at its launch."""
    given = started.given
    if options.config and os.path.isfile(given.file):  # A pipe can be read only once.
        given = read_given(given.file)
    now = ruleset_of(read_layers(workspace, given), started.profile, started.autonomy.agent, shipped_agents())
    return tightened(started.ruleset, now)


def _selected_profile(options: PolicyOptions, layers: Layers) -> Profile:
    if options.profile is not None:
        return profiles.find_profile(options.profile)
    for config in reversed(layers.trusted):
        if config.profile:
            return profiles.find_profile(config.profile, f"{config.file}:{config.profile_line}")
    return profiles.find_profile(profiles.DEFAULT)


def _autonomy(options: PolicyOptions, layers: Layers, profile: Profile, agent: str, notices: list[str]) -> Autonomy:
    origin, routine = _origin(options.origin)
    level, mode = profile.level, profile.mode
    for config in layers.trusted:
        level = config.routines.get(routine, level)
    if options.level is not None:
        level = _at_most(level, _flag("--level", "level", options.level, LEVELS), "--level", notices)
    if options.session_mode is not None:
        mode = _at_most(mode, _flag("--session-mode", "mode", options.session_mode, MODES), "--session-mode", notices)
    switches = dict.fromkeys(SWITCHES, False)
    for config in layers.trusted:
        switches |= config.switches
    for config in layers.limiting:
        level = _lower(level, config.routines.get(routine, level))
        if config.profile and (file := look_up(config.profile, profiles.profile_files())):
            wished = profiles.load_profile(file)
            level, mode = _lower(level, wished.level), _lower(mode, wished.mode)
        switches |= {name: False for name, is_on in config.switches.items() if not is_on}
    never_ask = options.never_ask or profile.never_ask
    return Autonomy(level, mode, origin, routine, agent, never_ask, project="", **switches)


def _flag(flag: str, what: str, word: str, table: Mapping[str, T]) -> T:
    found = look_up(word, table)
    if found is None:
        raise StoplineError(f"{flag}: {unknown(what, word, table)}")
    return found


def _origin(word: str | None) -> tuple[Origin, str]:
    if word is None:
        return Origin.USER, ""
    kind, _, name = word.lower().partition(":")
    if kind != Origin.ROUTINE:
        return _flag("--origin", "origin", word, ORIGINS), ""
    if not name.strip():
        raise StoplineError("--origin: a routine needs its name, as in routine:nightly")
    return Origin.ROUTINE, name.strip()


def _lower(first: _Degree, second: _Degree) -> _Degree:
    return min(first, second, key=list(type(first)).index)


def _at_most(standing: _Degree, wanted: _Degree, flag: str, notices: list[str]) -> _Degree:
    if _lower(standing, wanted) is wanted:
        return wanted
    field = "level" if isinstance(wanted, Level) else "mode"
    enough = [each for each in profiles.readable_profiles() if _lower(getattr(each, field), wanted) is wanted]
    mildest = min(enough, key=lambda each: (each.level.autonomy, each.never_ask), default=None)
    name = mildest.name if mildest else "with a profile of your own"
    notices.append(f"{flag} can only lower autonomy, so {standing} stands; --profile {name} would allow {wanted}")
    return standing


def _unused_settings(layers: Layers) -> Iterator[str]:
    for config in (layers.team, layers.project, layers.given):
        if config.not_keys and os.path.realpath(config.file) != os.path.realpath(layers.own.file):
            yield f"not_keys in {config.file} has no effect: it counts only in {layers.own.file}"
    config = layers.untrusted
    rules = [*config.rules, *(rule for rules in config.agents.values() for rule in rules)]
    loosening = {
        "allow rules": any(rule.verdict == "allow" for rule in rules),
        "profile": config.profile,
        "routine": config.routines,
        "caches": config.caches == "shared",
        **config.switches,
        "classifier": config.classifier,
        "own_accounts": config.own_accounts,
        "env": config.env,
        "placeholders": config.placeholders,
        "secrets": config.secrets,
    }
    if held := ", ".join(name for name, is_set in loosening.items() if is_set):
        yield f"{config.file} is not trusted, so it can only tighten (held back: {held}); `stopline trust` accepts it"


def _misspelt_agent(agent: str, configs: tuple[Config, ...]) -> Iterator[str]:
    known = {name for config in configs for name in config.agents}
    if agent not in known and (guess := nearest(agent, known)):
        yield f"--agent: {agent!r} has no rules of its own; did you mean {guess!r}?"


def _files(layers: Layers) -> tuple[str, ...]:
    named = [layers.team.file, layers.own.file, layers.project.file, *filter(os.path.isfile, [layers.given.file])]
    if layers.is_trusted:
        named += map(consent.consent_file, trust_subjects(layers.project.file))
    found = []
    for file in filter(None, named):
        # A link counts as well as its target: replacing either changes the settings.
        folder, name = os.path.split(file)
        found += [os.path.join(os.path.realpath(folder), name), os.path.realpath(file)]
    return tuple(dict.fromkeys(found))
