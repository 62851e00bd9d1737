"""What the command line asks for, and what the settings make of it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..policy.model import Autonomy, Level, Mode, Rule, Ruleset


class PolicyOptions(NamedTuple):
    """The policy flags that `run`, `check`, `mcp` and `acp` share, as typed."""

    config: str | None = None
    profile: str | None = None
    agent: str | None = None
    level: str | None = None
    session_mode: str | None = None
    origin: str | None = None
    never_ask: bool = False
    add_dirs: Sequence[str] = ()


class Limits(NamedTuple):
    wall_seconds: float | None = None
    processes: int | None = None
    memory_bytes: int | None = None
    file_bytes: int | None = None


class Profile(NamedTuple):
    name: str = "default"
    description: str = ""
    level: Level = Level.AUTO
    mode: Mode = Mode.MANUAL_REVIEW
    never_ask: bool = False
    blocked_topics: tuple[str, ...] = ()
    always_queue_topics: tuple[str, ...] = ()
    prefer_ask_when_uncertain: bool = True
    instructions: str = ""  # the header's `notes`, then the body
    limits: Limits = Limits()
    file: str = ""
    rules: tuple[Rule, ...] = ()
    title: str = ""  # the header's `name`, where `name` is the file's


class Config(NamedTuple):
    """One settings file. None stands for a setting that it leaves alone."""

    file: str = ""
    profile: str | None = None
    profile_line: int = 0
    rules: tuple[Rule, ...] = ()
    agents: Mapping[str, tuple[Rule, ...]] = {}
    routines: Mapping[str, Level] = {}
    keys: tuple[str, ...] = ()
    not_keys: tuple[str, ...] = ()
    placeholders: tuple[str, ...] = ()
    caches: str | None = None
    switches: Mapping[str, bool] = {}
    classifier: str | None = None
    own_accounts: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    secrets: Mapping[str, tuple[str, ...] | None] = {}  # by name: its hosts, or None for `real`


class Settings(NamedTuple):
    autonomy: Autonomy = Autonomy()
    ruleset: Ruleset = Ruleset()
    profile: Profile = Profile()
    shared_caches: bool = False
    classifier: str | None = None  # a command that can only tighten the gate for outgoing messages
    own_accounts: tuple[str, ...] = ()  # recipients who are never new
    files: tuple[str, ...] = ()  # the real path of every settings file that counts, whether it exists or not
    notices: tuple[str, ...] = ()  # lines to show at launch
    given: Config = Config()  # what --config held at launch
    env: tuple[str, ...] = ()  # variables that are passed as they are
    real_secrets: frozenset[str] = frozenset()  # by name: programs get the value itself
    secret_hosts: Mapping[str, tuple[str, ...]] = {}  # by name: where it may go with no card
