"""The one function that decides, for the broker, the hooks, the gates and `check` alike."""

from collections.abc import Callable, Iterable

from .grants import Grants
from .matrix import GUARDS, goes_ahead, is_unattended
from .model import (
    ABSTAINS,
    BROWSER,
    COPY_ANSWERS,
    DISPLAY,
    DISPOSABLE,
    MCP,
    NEEDLESS,
    READ_ONLY,
    Asker,
    Autonomy,
    Kind,
    Level,
    Mode,
    Origin,
    Request,
    Rule,
    Source,
    Verdict,
)

_CLOSED_TO_STRANGERS = frozenset({DISPLAY, BROWSER, MCP})
_DRY_RUN_ACTIONS = frozenset({"read", "run", "command", "listen"})


def decide(request: Request, autonomy: Autonomy, grants: Grants, asker: Callable[[], Asker] = Asker) -> Verdict:
    verdict = _hard_stop(request, autonomy) or _weigh(request, autonomy, grants, asker)
    if verdict.verdict == "ask" and NEEDLESS in request.traits:
        return verdict._replace(verdict="deny", reason=f"{verdict.reason}, and the program does well without it")
    if autonomy.mode is Mode.DRY_RUN and verdict.verdict != "deny":
        if verdict.verdict == "ask":
            reason = f"this is a dry run, and it would ask: {request.reason}"
            return Verdict("deny", verdict.kind, reason, Mode.DRY_RUN.value, Source.DRY_RUN, lacks_an_answer=True)
        if _leaves_a_mark(request):
            reason = "this is a dry run; it would have gone ahead"
            return Verdict("deny", verdict.kind, reason, Mode.DRY_RUN.value, Source.DRY_RUN)
    if verdict.verdict == "ask" and autonomy.never_ask:
        return verdict.unanswered("this session never asks")
    return verdict


def gravest(weighed: Iterable[tuple[Request, Verdict]]) -> list[tuple[Request, Verdict]]:
    """The parts of one action, with the one that decides it first."""
    outcomes = ("deny", "ask", "allow")
    return sorted(
        weighed, key=lambda each: (outcomes.index(each[1].verdict), not each[1].warning, -each[1].kind.gravity)
    )


def _hard_stop(request: Request, autonomy: Autonomy) -> Verdict | None:
    if request.kind is Kind.OWN or ABSTAINS in request.traits:
        return Verdict("deny", request.kind, request.reason, request.basis or "hard stop", Source.HARD_STOP)
    if autonomy.origin is Origin.CHANNEL_OTHER and (closed := request.traits & _CLOSED_TO_STRANGERS):
        reason = f"a session started by someone else's message gets no {min(closed)} access"
        return Verdict("deny", request.kind, reason, f"origin {autonomy.origin}", Source.HARD_STOP)
    return None


def _weigh(request: Request, autonomy: Autonomy, grants: Grants, asker: Callable[[], Asker]) -> Verdict:
    kind = request.kind
    if denials := request.rules_saying("deny"):
        return Verdict("deny", kind, "a rule forbids it", str(denials[0]), Source.RULE)
    verdict = _without_grants(request, autonomy)
    is_at_stake = grants.refuses_changes and request.action == "delete" and DISPOSABLE not in request.traits
    if verdict.verdict == "allow" and not is_at_stake:
        return verdict
    covering = list(grants.covering(request, autonomy, asker)) or grants.for_its_search(request, autonomy, asker)
    if any(grant.answer == "deny" for grant in covering):
        return Verdict("deny", kind, f"the user refused it ({request.reason})", "an earlier answer", Source.GRANT)
    if covering:
        # A real read that was approved beats a copy.
        grant = min(covering, key=lambda grant: (grant.answer in COPY_ANSWERS, grant.answer == "redacted"))
        named = f"grant {grant.answer} {grant.id}".strip()
        return Verdict("allow", kind, "the user allowed it", named, Source.GRANT, grant=grant)
    return verdict


def _without_grants(request: Request, autonomy: Autonomy) -> Verdict:
    kind, rule = request.kind, request.rule
    if questions := request.rules_saying("ask"):
        reason = request.reason if kind in GUARDS else questions[0].reason
        return Verdict("ask", Kind.EXTERNAL if kind is Kind.FREE else kind, reason, str(questions[0]), Source.RULE)
    if rule and (kind not in GUARDS or _lifts_guard(rule, request)):
        return Verdict("allow", kind, "a rule allows it", str(rule), Source.RULE)
    column = f"origin {autonomy.origin}" if is_unattended(autonomy) else f"level {autonomy.level}"
    if goes_ahead(request, autonomy):
        warns = kind is Kind.DESTRUCTIVE and autonomy.level is Level.FULL
        return Verdict("allow", kind, request.reason, column, Source.LEVEL, warning=warns)
    return Verdict("ask", kind, request.reason, request.basis or column, Source.LEVEL)


def _lifts_guard(rule: Rule, request: Request) -> bool:
    if request.kind is Kind.PROTECTED:
        is_exact = rule.pattern is not None and not set(rule.pattern) & set("*?[")
        return rule.users_own and is_exact and rule.action != "bash"
    return request.kind is Kind.DESTRUCTIVE and rule.action == "destructive"


def _leaves_a_mark(request: Request) -> bool:
    if request.kind is Kind.FREE or READ_ONLY in request.traits:
        return False
    return request.action not in _DRY_RUN_ACTIONS or request.kind in (Kind.STOP_LINE, Kind.DESTRUCTIVE)
