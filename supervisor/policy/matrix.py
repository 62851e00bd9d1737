"""The matrix: which rows go ahead at which level, and which answers a card offers."""

from .model import ALWAYS_ASKS, REDACTABLE, SHELL_SYNTAX, USE, Autonomy, Kind, Level, Origin, Request

# The first level at which a row needs no card. A row that is absent always asks.
GOES_FROM = {
    Kind.FREE: Level.ASK,
    Kind.EDIT: Level.EDITS,
    Kind.COMMAND: Level.AUTO,
    Kind.TOOL: Level.AUTO,
    Kind.EXTERNAL: Level.FULL,
    Kind.NETWORK: Level.FULL,
    Kind.SOCKET: Level.FULL,
    Kind.SIGNAL: Level.FULL,
    Kind.DESTRUCTIVE: Level.FULL,
    Kind.PROTECTED: Level.NO_LIMITS,
    Kind.STOP_LINE: Level.NO_LIMITS,
}

# Rows that only a grant or a setting of their own kind can answer.
GUARDS = frozenset({Kind.SETUP, Kind.MESSAGE, Kind.DESTRUCTIVE, Kind.PROTECTED, Kind.STOP_LINE, Kind.KEY})

_NEVER_STORED = frozenset({Kind.KEY, Kind.PROTECTED, Kind.DESTRUCTIVE, Kind.SETUP, Kind.MESSAGE})
_GOES = {(kind, level): level.autonomy >= first.autonomy for kind, first in GOES_FROM.items() for level in Level}


def switches_apply(autonomy: Autonomy) -> bool:
    return autonomy.level in (Level.FULL, Level.NO_LIMITS)


def origin_of(autonomy: Autonomy) -> Origin:
    if autonomy.origin is Origin.CHANNEL_SELF and autonomy.trust_my_channel_messages and switches_apply(autonomy):
        return Origin.USER
    return autonomy.origin


def is_unattended(autonomy: Autonomy) -> bool:
    return origin_of(autonomy) not in (Origin.USER, Origin.ROUTINE)


def goes_ahead(request: Request, autonomy: Autonomy) -> bool:
    """Whether the row needs no card, before any rule or grant."""
    if is_unattended(autonomy):
        return request.kind in (Kind.FREE, Kind.EDIT)
    if request.kind is Kind.SETUP:
        return autonomy.approve_setup_requests and switches_apply(autonomy) and ALWAYS_ASKS not in request.traits
    return _GOES.get((request.kind, autonomy.level), False)


def team_asks(request: Request) -> bool:
    return any(rule.teams and rule.verdict == "ask" for rule in request.tightening)


def choices(request: Request, autonomy: Autonomy) -> tuple[str, ...]:
    """The answers that a card offers at this computer. Remote surfaces drop `project`, `always` and `exact`."""
    origin, kind = origin_of(autonomy), request.kind
    is_storable = kind not in _NEVER_STORED or request.action == USE
    can_store = is_storable and not is_unattended(autonomy) and not team_asks(request)
    is_lasting = bool(request.place) and can_store and SHELL_SYNTAX not in request.traits
    is_command = kind is Kind.COMMAND
    offered = {
        "placeholders": bool(request.siblings),
        "once": True,
        "task": bool(request.place) and origin is Origin.USER and kind is not Kind.SETUP,
        "project": is_lasting and bool(autonomy.project),
        "always": is_lasting,
        "exact": is_command and can_store,
        "routine": origin is Origin.ROUTINE
        and not team_asks(request)
        and kind is not Kind.KEY
        and (bool(request.place) or is_command),
        "redacted": REDACTABLE in request.traits,
        "deny": True,
        "cancel": True,
    }
    return tuple(answer for answer, is_offered in offered.items() if is_offered)
