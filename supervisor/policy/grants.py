"""Remembered answers: making them from a card's answer, and finding the one that covers a request."""

from collections.abc import Callable, Iterable, Iterator

from ..base.folders import ancestors
from .matrix import GUARDS, is_unattended, origin_of, team_asks
from .model import (
    COPY_ANSWERS,
    NAMED_BY_RULE,
    ONE_REQUEST,
    REDACTABLE,
    USE,
    Asker,
    Autonomy,
    Effect,
    Grant,
    Kind,
    Origin,
    Request,
)

TASK_SECONDS = 12 * 3600
ENGINE_ONCE_SECONDS = 10
STORED_ANSWERS = frozenset({"project", "always", "exact", "routine"})
PATH_ACTIONS = frozenset({"read", "write", "delete", "run", "socket"})
CROSSINGS = ("delete", "pay", "message", "post")
_CARRY_OUT = "carry out"
_SEARCH = "search"


class Grants:
    """Grants indexed by action and place, so that their number does not slow a lookup."""

    def __init__(self, grants: Iterable[Grant] = (), clock: Callable[[], float] = lambda: float("inf")) -> None:
        """Without a clock, whatever can expire has expired."""
        self._clock = clock
        self._index: dict[str, dict[str, list[Grant]]] = {}
        self.refuses_changes = False
        for grant in grants:
            self.add(grant)

    def add(self, grant: Grant) -> None:
        self._index.setdefault(grant.action, {}).setdefault(grant.place, []).append(grant)
        self.refuses_changes |= grant.answer == "deny" and grant.action == "delete"

    def places(self, action: str) -> list[str]:
        return list(self._index.get(action, ()))

    def covering(self, request: Request, autonomy: Autonomy, asker: Callable[[], Asker]) -> Iterator[Grant]:
        """Grants and refusals for this request, nearest place first. `asker` is costly, so it is called on need."""
        places = self._index.get(request.action)
        if places:
            for scope in _scopes(request):
                for grant in places.get(scope, ()):
                    is_current = grant.expires is None or self._clock() < grant.expires
                    if is_current and _applies(grant, request, autonomy, asker):
                        yield grant

    def for_its_search(self, request: Request, autonomy: Autonomy, asker: Callable[[], Asker]) -> list[Grant]:
        """The answer about another key that a search has met. Where it names a copy that can't be made, it refuses."""
        if request.search is None:
            return []
        found = self.covering(Request(Kind.KEY, _SEARCH, request.search.folder, ""), autonomy, asker)
        return [grant if _fits(grant.answer, request) else grant._replace(answer="deny") for grant in found][-1:]


def is_stored(grant: Grant) -> bool:
    return grant.answer in STORED_ANSWERS or (grant.answer == "placeholders" and bool(grant.project))


def _fits(answer: str, request: Request) -> bool:
    return {"placeholders": bool(request.siblings), "redacted": REDACTABLE in request.traits}.get(answer, True)


def _scopes(request: Request) -> list[str]:
    is_path = request.action in PATH_ACTIONS and request.target.startswith("/")
    scopes = ancestors(request.target) if is_path else [request.target]
    if request.place and request.place not in scopes:
        scopes.append(request.place)
    if request.siblings and request.siblings not in scopes:
        scopes.append(request.siblings)
    return scopes if NAMED_BY_RULE in request.traits else [*scopes, "*"]


def _applies(grant: Grant, request: Request, autonomy: Autonomy, asker: Callable[[], Asker]) -> bool:
    is_by_program = request.action == "command" and grant.place not in (request.target, "*")
    if is_by_program and grant.answer not in ("task", "project", "always"):
        return False  # An answer about a bare `ls` is not about every use of ls.
    if grant.answer == "deny":
        return True
    if request.kind in GUARDS and grant.kind is not request.kind:
        return False
    if grant.answer == "placeholders":
        is_in_force = not grant.project or (grant.project == autonomy.project and _may_store(request, autonomy))
        return is_in_force and (request.action == _SEARCH or grant.place == request.siblings)
    if grant.answer in ("once", "redacted"):
        is_same_file = grant.identity in (None, request.identity) and ONE_REQUEST not in request.traits
        return is_same_file and (grant.process is None or grant.process in asker().lineage)
    if origin_of(autonomy) is Origin.CHANNEL_OTHER:
        return False
    if grant.answer == "task":
        return not _shows_a_key(request) or grant.executable == asker().runs
    if _shows_a_key(request) or is_unattended(autonomy) or team_asks(request):
        return False
    if grant.answer == "routine":
        return autonomy.origin is Origin.ROUTINE and grant.routine == autonomy.routine
    if request.kind in (Kind.PROTECTED, Kind.DESTRUCTIVE) or grant.agent not in ("", autonomy.agent):
        return False
    if grant.answer == "project":
        return grant.project == autonomy.project
    return grant.answer == "always" or (grant.place == request.target and grant.cwd == asker().cwd)


def grants_for(answer: str, request: Request, asker: Asker, autonomy: Autonomy, now: float) -> list[Grant]:
    """What an answer to this request's card is remembered as."""
    if request.search:
        folder, process = request.search
        is_real = answer not in (*COPY_ANSWERS, "deny")
        for_the_rest = Grant("once" if is_real else answer, Kind.KEY, _SEARCH, folder)
        own = grants_for(answer, request._replace(search=None), asker, autonomy, now) if _fits(answer, request) else []
        return [for_the_rest._replace(process=process if for_the_rest.answer in ("once", "redacted") else None), *own]
    if answer == "placeholders":
        project = autonomy.project if _may_store(request, autonomy) else ""
        return [Grant(answer, Kind.KEY, "read", request.siblings, project=project)] if request.siblings else []
    shown = [Effect(request.kind, request.action, request.target), *request.effects]
    if answer == "deny":
        # What a yes would have added, such as a command's edits, was not what the person refused.
        return [Grant("deny", *effect) for effect in shown if effect is shown[0] or _is_at_stake(effect)]
    once = Grant(
        "redacted" if answer == "redacted" else "once",
        *shown[0],
        process=asker.lineage[0] if asker.lineage else None,
        expires=now + ENGINE_ONCE_SECONDS if asker.is_engine or not asker.lineage else None,
    )
    made = [once._replace(kind=kind, action=action, place=target) for kind, action, target in shown]
    if request.action == "read":
        made[0] = made[0]._replace(identity=request.identity)
    lasting = Grant(answer, request.kind, request.action, request.place)
    if answer == "task":
        executable = asker.runs if _shows_a_key(request) else ""
        made.append(lasting._replace(executable=executable, expires=now + TASK_SECONDS))
    elif answer == "project":
        made.append(lasting._replace(project=autonomy.project))
    elif answer == "always":
        made.append(lasting._replace(agent=autonomy.agent))
    elif answer == "exact":
        made.append(lasting._replace(place=request.target, agent=autonomy.agent, cwd=asker.cwd))
    elif answer == "routine":
        place = request.target if request.action == "command" else request.place
        made.append(lasting._replace(place=place, routine=autonomy.routine))
    if request.action == USE and answer != "once":  # One request may carry several secrets, as AWS's do.
        shared = [each for each in request.effects if each.action == USE or each.kind is Kind.NETWORK]  # or a new host
        made += [made[-1]._replace(kind=kind, action=action, place=target) for kind, action, target in shared]
    return made


def carrying_out(requests: Iterable[Request]) -> tuple[Effect, ...]:
    """What a yes to a command or tool call that crosses the stop line must cover on the wire, where it is done."""
    remote = (each for each in requests if each.kind is not Kind.DESTRUCTIVE and not each.target.startswith("/"))
    actions = dict.fromkeys(each.action for each in remote if each.action in CROSSINGS)
    return tuple(Effect(Kind.COMMAND, _CARRY_OUT, action) for action in actions)


def is_carrying_out(action: str, grants: Grants, autonomy: Autonomy, asker: Asker) -> bool:
    return any(grants.covering(Request(Kind.COMMAND, _CARRY_OUT, action, ""), autonomy, lambda: asker))


def _may_store(request: Request, autonomy: Autonomy) -> bool:
    return not is_unattended(autonomy) and not team_asks(request)


def _shows_a_key(request: Request) -> bool:
    return request.kind is Kind.KEY and request.action != USE


def _is_at_stake(effect: Effect) -> bool:
    return effect.kind in GUARDS and effect.target != "*"
