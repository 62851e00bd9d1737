"""Where every request that needs more than the policy ends up: it becomes a card, an answer and a record."""

import contextlib
import functools
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..audit.log import Log
from ..audit.sessions import SessionInfo
from ..base.errors import StoplineError
from ..base.seen import Seen
from ..kernel.files import status_of
from ..policy.decide import gravest
from ..policy.grants import carrying_out, grants_for
from ..policy.model import RECIPIENT, Asker, Grant, Kind, Request, Source, Verdict
from ..state.live_policy import LivePolicy
from ..state.pending_deletes import PendingDeletes
from . import refusal_text
from .card import LOCAL_ANSWERERS, Card, Surface
from .card_making import card_for, merged
from .session_grants import SessionGrants

MAX_OPEN_CARDS = 256
_CHECK_SECONDS = 0.5
_LONG_WAIT_SECONDS = 3
_NOT_A_YES = ("", "deny", "cancel")


class _Open:
    """A card, and those who wait for it."""

    def __init__(self, card: Card, basis: str) -> None:
        self.card, self.basis = card, basis
        self.waiters: list[tuple[Request, Asker]] = []
        self.closed = threading.Event()
        self.answer = self.answerer = self.failure = ""


class Audience(NamedTuple):
    """Whom a session can ask and tell."""

    surfaces: list[Surface]  # With none, nobody is there to ask.
    wait_seconds: float | None
    warn: Callable[[str], None]
    on_cancel: Callable[[], None]
    has_terminal: bool


class Approvals:
    def __init__(
        self, session: SessionInfo, view: LivePolicy, grants: SessionGrants, log: Log, audience: Audience
    ) -> None:
        self.session, self.view, self.grants, self._log = session, view, grants, log
        self.surfaces, self._wait_seconds, self.warn, self.on_cancel, self._has_terminal = audience
        self.refusal_count = 0
        self.pending_deletes = PendingDeletes(view.shared.facts)
        self._open: dict[tuple[Any, ...], _Open] = {}
        self._recorded, self._told = Seen(), Seen()
        self._is_closed = self._has_warned_of_the_log = False
        self.on_long_wait: Callable[[Asker, str], None] = lambda asker, line: None
        grants.on_change, view.note_quiet_refusal = self.reconsider, self._record_quiet_refusal

    def settle(
        self,
        requests: Sequence[Request],
        asker: Asker,
        is_waiting: Callable[[], bool] = lambda: True,
        look_again: Callable[[], Sequence[Request]] | None = None,
    ) -> tuple[Request, Verdict]:
        """Block until the requests of one action are allowed or one is denied. They raise one card between them.

        A yes covers the loss that its card showed. `look_again` finds the requests afresh, in case it has grown.
        """
        due, owner = self.pending_deletes.due(requests, asker)
        is_first, requests = True, [*due, *requests]
        while True:
            shown = _at_stake(requests, is_first) if look_again else set()
            request, verdict = self._settle(requests, asker, is_waiting)
            if verdict.verdict != "allow":
                return request, verdict
            may_have_grown = shown and verdict.source is Source.ANSWER
            if not (look_again and may_have_grown) or _at_stake(now := look_again(), is_first) <= shown:
                self._remember_recipients(requests, verdict)
                if owner:
                    self.let_carry_out(due, owner)
                self.pending_deletes.note_allowed(requests, asker)
                return request, verdict
            is_first = False  # A file that never stops growing must not keep the card coming back.
            self.grants.take_back(requests, asker)
            requests = [each._replace(reason=f"{each.reason}; that changed while the card waited") for each in now]

    def let_carry_out(self, requests: Sequence[Request], asker: Asker) -> None:
        """A yes to a command covers what it then sends."""
        self.grants.lend([Request(*each, "") for each in carrying_out(requests)], "once", asker)

    def line_for(self, request: Request, verdict: Verdict, asker: Asker) -> str:
        """Each process hears of each refusal once. A full-screen engine's own stderr is the screen."""
        is_the_screen = asker.is_known_engine and self._has_terminal
        is_news = self._told.is_new((asker.lineage[:1], request.action, request.target))
        return refusal_text.line(request, verdict) if is_news and not (is_the_screen or asker.is_housekeeping) else ""

    def _remember_recipients(self, requests: Sequence[Request], verdict: Verdict) -> None:
        approved = [each for each in requests if each.kind is Kind.MESSAGE and RECIPIENT in each.traits]
        if not approved:
            return
        from ..state import known_recipients

        autonomy, answer = self.view.policy.autonomy, verdict.grant.answer if verdict.grant else ""
        try:
            # One card stood for the stop line and the queue, and for each recipient. Its answer lasts for them all.
            for each in approved if verdict.source is Source.ANSWER and answer in ("task", "routine") else ():
                self.grants.add(grants_for(answer, each, Asker(), autonomy, time.time())[-1:])
            known_recipients.remember(autonomy.agent, [each.target for each in approved])
        except StoplineError as error:
            self.warn(f"the recipients could not be remembered: {error}")

    def _settle(
        self, requests: Sequence[Request], asker: Asker, is_waiting: Callable[[], bool]
    ) -> tuple[Request, Verdict]:
        while True:
            with self.view.lock:
                weighed = gravest([(each, self.view.peek(each, asker)) for each in requests])
                request, verdict = weighed[0]
                if verdict.verdict != "ask":
                    self._record_verdict(request, verdict, asker)
                    return request, verdict
                asked = [(each, found) for each, found in weighed if found.verdict == "ask"]
                request = merged([each._replace(kind=found.kind, reason=found.reason) for each, found in asked])
                if problem := self._why_nobody_answers(request, asker):
                    verdict = verdict.unanswered(problem)
                    self._record_verdict(request, verdict, asker)
                    return request, verdict
                pending = self._join(request, verdict, asker)
            self._wait(pending, request, asker, is_waiting)
            if pending.answer or not pending.closed.is_set() or pending.answerer:
                verdict = _verdict_of(pending, request)
                if pending.waiters and pending.waiters[0][1].command != asker.command:  # The card names the first.
                    self._record_verdict(request, verdict, asker)
                return request, verdict

    def reconsider(self) -> None:
        """Close the cards that a new grant or rule has made needless. Their callers then decide afresh."""
        with self.view.lock:
            for pending in list(self._open.values()):
                if any(self.view.peek(*waiter).verdict != "ask" for waiter in pending.waiters[:1]):
                    self._close(pending, "", "")

    def close(self) -> None:
        with self.view.lock:
            self._is_closed = True
            self.dismiss("the session ended")

    def dismiss(self, why: str, is_meant: Callable[[Card], bool] = bool) -> None:
        """Refuse what waits now, and remember nothing."""
        with self.view.lock:
            for pending in list(self._open.values()):
                if is_meant(pending.card):
                    self._close(pending, "", why)

    def record(self, record: dict[str, Any]) -> None:
        """For what is already settled. A full disk must not stop the work that needs no card."""
        try:
            self._log.write(record)
        except OSError as error:
            if not self._is_closed and not self._has_warned_of_the_log:
                self._has_warned_of_the_log = True
                self.warn(f"the log can't be written ({error.strerror}); until it can, every card is refused")

    def _why_nobody_answers(self, request: Request, asker: Asker) -> str:
        if asker.is_housekeeping:
            return "the engine did this unasked"
        if self._is_closed:
            return "the session is ending"
        if not self.surfaces:
            return f"the user is not there to ask ({refusal_text.way_to_allow(request)})"
        is_new = _subject(request) not in self._open
        return f"{MAX_OPEN_CARDS} cards are waiting already" if is_new and len(self._open) >= MAX_OPEN_CARDS else ""

    def _join(self, request: Request, verdict: Verdict, asker: Asker) -> _Open:
        if is_new := (subject := _subject(request)) not in self._open:
            self._open[subject] = _Open(card_for(request, asker, self.session, self.view.policy.autonomy), verdict.rule)
        pending = self._open[subject]
        pending.waiters.append((request, asker))
        if is_new:
            # If the supervisor is killed, this is all that tells of the card.
            self.record({"event": "asked", **pending.card.as_json(), "verdict": "ask", "answer": None})
            for surface in self.surfaces:
                surface.show(pending.card, functools.partial(self._reply, pending))
        return pending

    def _wait(self, pending: _Open, request: Request, asker: Asker, is_waiting: Callable[[], bool]) -> None:
        deadline = pending.card.raised + (self._wait_seconds if self._wait_seconds is not None else float("inf"))
        tell_at = time.monotonic() + _LONG_WAIT_SECONDS
        while not pending.closed.wait(max(0, min(_CHECK_SECONDS, deadline - time.time()))):
            if time.monotonic() >= tell_at and self._told.is_new((pending.card.id, asker.command)):
                self.on_long_wait(asker, refusal_text.of_a_wait(request))
            with self.view.lock:
                if time.time() >= deadline:
                    self._close(pending, "", "nobody answered in time")
                elif not is_waiting():
                    pending.waiters.remove((request, asker))
                    if not pending.waiters:
                        self._close(pending, "", "its caller went away")
                    return

    def _reply(self, pending: _Open, answer: str, by: str, /, *, failure: str = "") -> bool:
        with self.view.lock:
            if pending.closed.is_set() or answer not in pending.card.choices:
                return False
            pending.failure = failure
            self._close(pending, answer, f"{by}, which failed: {failure}" if failure else by)
        if answer == "cancel":
            self.on_cancel()
        self.reconsider()
        return pending.answer == answer

    def _close(self, pending: _Open, answer: str, by: str) -> None:
        if pending.closed.is_set():
            return
        try:
            self._put_in_force(pending, answer, by)
        except (OSError, StoplineError) as error:
            if answer not in _NOT_A_YES:
                answer, by = "", f"the answer could not be recorded ({error})"
                self.warn(f"{by}, so it is refused")
                self.record(_record_of(pending, answer, by))
        self.refusal_count += answer in _NOT_A_YES and bool(answer or by)
        pending.answer, pending.answerer = answer, by
        self._open = {subject: other for subject, other in self._open.items() if other is not pending}
        for surface in self.surfaces:
            with contextlib.suppress(OSError):
                surface.withdraw(pending.card, answer)
        pending.closed.set()

    def _put_in_force(self, pending: _Open, answer: str, by: str) -> None:
        autonomy = self.view.policy.autonomy
        if answer == "placeholders" and by not in LOCAL_ANSWERERS:  # It then holds for this session only.
            autonomy = autonomy._replace(project="")

        def grant(given: str) -> None:
            for request, asker in pending.waiters:
                self.grants.add(grants_for(given, request, asker, autonomy, time.time()))

        if answer in ("deny", "cancel"):
            grant("deny")
        self._log.write(_record_of(pending, answer, by), durable=bool(answer))
        if answer not in _NOT_A_YES:  # Nothing is allowed that the log does not hold.
            grant(answer)

    def _record_quiet_refusal(self, action: str, target: str, program: str) -> None:
        if self._recorded.is_new((action, target, program)):
            self.record({**refusal_text.QUIET_RECORD, "action": action, "target": target, "program": program})

    def _record_verdict(self, request: Request, verdict: Verdict, asker: Asker) -> None:
        """Once for each process and target, however often it tries."""
        subject = (*_subject(request._replace(search=None)), asker.lineage[:1], asker.command, verdict.rule)
        if (verdict.verdict == "allow" and not verdict.warning) or not self._recorded.is_new(subject):
            return
        is_news = verdict.source not in (Source.GRANT, Source.ANSWER) and not asker.is_housekeeping
        self.refusal_count += verdict.verdict == "deny" and is_news
        act = {"kind": str(verdict.kind), "action": request.action, "target": request.target, "place": request.place}
        who = {"program": asker.program, "command": asker.command, "cwd": asker.cwd}
        outcome = {"reason": verdict.reason, "rule": verdict.rule, "verdict": verdict.verdict, "answer": None}
        self.record({"event": "verdict", **act, **who, **outcome, "lacks_an_answer": verdict.lacks_an_answer})
        if verdict.warning:
            self.warn(f"warning: {asker.command[:200]}: {request.reason}. {' '.join(request.loss[:3])}".strip())


def _subject(request: Request) -> tuple[Any, ...]:
    if request.search:  # Its threads meet several keys at once.
        return (request.search,)
    return request.kind, request.action, request.target, request.identity, frozenset(request.effects), request.loss


def _at_stake(requests: Sequence[Request], with_contents: bool) -> set[object]:
    """All that would be lost, in a form that differs once there is more of it."""
    losing = [each for each in requests if each.action == "delete" and each.loss]
    targets = {each.target for each in losing} | {effect.target for each in losing for effect in each.effects}
    if not with_contents:
        return {*targets}
    return {*((target, _version(target)) for target in targets), *(line for each in losing for line in each.loss)}


def _version(target: str) -> tuple[int, int] | None:
    status = status_of(target) if target.startswith("/") and "\0" not in target else None
    return status and (status.st_mtime_ns, status.st_size)


def _record_of(pending: _Open, answer: str, by: str) -> dict[str, Any]:
    verdict = "allow" if answer not in _NOT_A_YES else "deny" if answer or by else "ask"
    outcome = {"verdict": verdict, "answer": answer or None, "answerer": by or None, "rule": pending.basis}
    return {"event": "card", **pending.card.as_json(), **outcome}


def _verdict_of(pending: _Open, request: Request) -> Verdict:
    answer, by = pending.answer, pending.answerer
    if not answer:
        reason = f"{request.reason}, and {by or 'nobody answered'}"
        return Verdict("deny", request.kind, reason, "no answer", Source.NO_ANSWER)
    if answer in ("deny", "cancel"):
        who = f"it went to the {by}" if pending.failure else "the user refused it"
        return Verdict("deny", request.kind, f"{who} ({request.reason})", by, Source.ANSWER)
    grant = Grant(answer, request.kind, request.action, request.target)
    return Verdict("allow", request.kind, "the user allowed it", by, Source.ANSWER, grant=grant)
