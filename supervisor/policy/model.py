"""The words of the policy: what is asked, with how much autonomy, and what comes of it."""

from enum import Enum, StrEnum, auto
from typing import Literal, NamedTuple

Outcome = Literal["allow", "ask", "deny"]


class Kind(StrEnum):
    """A row of the matrix, from the mildest to the gravest."""

    FREE = "free"
    EDIT = "edit"
    COMMAND = "command"
    TOOL = "tool"
    EXTERNAL = "external"
    NETWORK = "network"
    SOCKET = "socket"
    SIGNAL = "signal"
    SETUP = "setup"
    MESSAGE = "message"
    DESTRUCTIVE = "destructive"
    PROTECTED = "protected"
    STOP_LINE = "stop_line"
    KEY = "key"
    OWN = "own"

    @property
    def gravity(self) -> int:
        return list(Kind).index(self)


class Level(StrEnum):
    """A column of the matrix, from the least autonomy to the most."""

    ASK = "ask"
    EDITS = "edits"
    AUTO = "auto"
    FULL = "full"
    NO_LIMITS = "no-limits"

    @property
    def autonomy(self) -> int:
        return list(Level).index(self)


class Mode(StrEnum):
    """From the least autonomy to the most."""

    DRY_RUN = "dry_run"
    MANUAL_REVIEW = "manual_review"
    AUTO_SEND_LOW_RISK = "auto_send_low_risk"


class Origin(StrEnum):
    USER = "user"
    ROUTINE = "routine"
    WEBHOOK = "webhook"
    CHANNEL_SELF = "channel:self"
    CHANNEL_OTHER = "channel:other"


class Autonomy(NamedTuple):
    """How much a session may do unasked. It is fixed at launch."""

    level: Level = Level.AUTO
    mode: Mode = Mode.MANUAL_REVIEW
    origin: Origin = Origin.USER
    routine: str = ""
    agent: str = ""
    never_ask: bool = False
    trust_my_channel_messages: bool = False
    approve_setup_requests: bool = False
    project: str = ""  # empty where there is no workspace


class Rule(NamedTuple):
    """One entry of a `permission` map."""

    action: str  # the map's name: read, edit, bash, network...
    pattern: str | None  # None where the action has a single verdict
    verdict: Outcome
    file: str = ""
    line: int = 0
    users_own: bool = False  # from the user's own settings file, the only place that can allow a protected path
    teams: bool = False  # from the team's settings file: no stored grant answers its `ask`
    reason: str = "a rule says to ask"  # for the card, if it asks

    def __str__(self) -> str:
        pattern = "" if self.pattern is None else f' "{self.pattern}"'
        return f"{self.action}{pattern}: {self.verdict} ({self.file}:{self.line})"


class Ruleset(NamedTuple):
    """Everything in the settings that the policy reads. It may be replaced while a session runs."""

    rules: tuple[Rule, ...] = ()  # in order: the last match of each action wins
    tightening: tuple[tuple[Rule, ...], ...] = ()  # lists that are each judged alone and can only tighten
    keys: tuple[str, ...] = ()  # more key patterns
    not_keys: tuple[str, ...] = ()  # exact paths
    placeholders: tuple[str, ...] = ()  # patterns of key files that are read with placeholders, and no card


class Effect(NamedTuple):
    """Something that a card shows besides its target, and that its answer therefore covers."""

    kind: Kind
    action: str
    target: str


class Search(NamedTuple):
    """A command that goes through a folder, and may meet any number of keys there."""

    folder: str
    process: tuple[int, int]


class Request(NamedTuple):
    """One thing that a session wants to do, already placed in a row of the matrix."""

    kind: Kind
    action: str  # read, write, delete, run, connect, listen, socket, signal, command, tool, pay, message, post...
    target: str  # a real path, host[:port], command line, tool name or recipient
    reason: str  # why this row, as a clause: "it is outside the workspace"
    place: str = ""  # what a lasting grant would cover: folder, host, program, payee... Empty when unknown
    rule: Rule | None = None  # the last match in the map that governs this row. It can loosen or tighten
    tightening: tuple[Rule, ...] = ()  # the last match in each other map that applies. They can only tighten
    basis: str = ""  # the shipped rule or pattern that chose the row
    effects: tuple[Effect, ...] = ()
    loss: tuple[str, ...] = ()  # what would be lost, as lines for the card
    highlight: tuple[str, ...] = ()  # the dangerous words of the command
    alternative: str = ""  # a safer way to the same end
    traits: frozenset[str] = frozenset()  # see the constants below
    identity: tuple[int, int] | None = None  # a key's device and inode, so that no rename can put another in its place
    siblings: str = ""  # Where a key can be read with placeholders: its folder, from "." if that is in the workspace.
    search: Search | None = None  # the one that met this key

    def rules_saying(self, *verdicts: Outcome) -> tuple[Rule, ...]:
        return tuple(rule for rule in (self.rule, *self.tightening) if rule and rule.verdict in verdicts)


USE = "use"  # the action of sending a secret that the session holds only a placeholder of

COPY_ANSWERS = ("placeholders", "redacted")

REDACTABLE = "redactable"  # a NAME=value key file
WITH_PLACEHOLDERS = "with placeholders"  # A key file is read, and with no card only because the reader gets a copy.
SHELL_SYNTAX = "shell syntax"  # a command line with pipes, variables and the like
DISPOSABLE = "disposable"  # the session's own file, a temp file or a cache
DISPLAY = "display"
BROWSER = "browser"
MCP = "mcp"
ALWAYS_ASKS = "always asks"  # a setup request that no switch approves
NAMED_BY_RULE = "named by a rule"  # a command that the approval of the one above it does not cover
ABSTAINS = "abstains"  # a draft that the gate for outgoing messages refuses outright
NEEDLESS = "needless"  # The program does well without it, so what would ask is refused with no card and no word.
RECIPIENT = "recipient"  # Its target is remembered once it is approved.
ONE_REQUEST = "one request"  # It is seen on the wire, where a `once` must not answer for the next one like it.
READ_ONLY = "read only"  # a tool or command that changes and sends nothing


Root = tuple[int, int]  # the pid and start time of an engine's first process


class Asker(NamedTuple):
    """Who makes a request."""

    program: str = ""  # a short name for cards
    executable: str = ""  # its real path
    command: str = ""  # the command that the engine issued, or else the program's own
    cwd: str = ""
    lineage: tuple[tuple[int, int], ...] = ()  # (pid, start time) of the process and its ancestors in the session
    is_engine: bool = False
    is_housekeeping: bool = False  # started by the engine for itself, not for the model
    script: str = ""  # what an interpreter runs: a real path, `-m NAME`, or the text of a command
    engine_root: Root | None = None  # the first process of its engine, if that started within the session
    is_known_engine: bool = False  # It is the engine, and that has a preset.
    is_orphan: bool = False

    @property
    def runs(self) -> str:
        return f"{self.executable} {self.script}".rstrip()


class Source(Enum):
    """What gave a verdict."""

    HARD_STOP = auto()
    DRY_RUN = auto()
    RULE = auto()
    LEVEL = auto()
    GRANT = auto()  # an earlier answer, be it a yes or a no
    ANSWER = auto()  # to this request's own card
    NO_ANSWER = auto()


class Verdict(NamedTuple):
    verdict: Outcome
    kind: Kind
    reason: str
    rule: str  # what decided: a rule with its file and line, a grant, or the level
    source: Source
    warning: bool = False  # it goes ahead, but the person is told
    grant: "Grant | None" = None
    lacks_an_answer: bool = False  # It is denied only because no card could be raised.

    def unanswered(self, why: str) -> "Verdict":
        return self._replace(verdict="deny", reason=f"{self.reason}, and {why}", lacks_an_answer=True)


class Grant(NamedTuple):
    """An answer that is remembered."""

    answer: str  # once, task, project, always, exact, routine, placeholders, redacted or deny
    kind: Kind
    action: str
    place: str  # a path covers what lies beneath it; "*" covers every target
    id: str = ""
    agent: str = ""  # always, exact: the agent that it is stored for, or "" for every agent
    routine: str = ""
    cwd: str = ""  # exact: the folder
    executable: str = ""  # task on a key: the program, with its script
    process: tuple[int, int] | None = None  # once, redacted: the asking process
    expires: float | None = None  # seconds since the epoch
    identity: tuple[int, int] | None = None  # once on a key: the very file
    project: str = ""
