"""Where every request that needs more than the policy ends up: it becomes a card, an answer and a record."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from ..audit.log import Log
from ..audit.sessions import SessionInfo
from ..base.errors import StoplineError
from ..policy import matrix
from ..policy.decide import gravest
from ..policy.engine_commands import SHELLS
from ..policy.grants import grants_for
from ..policy.model import Asker, Effect, Grant, Kind, Request, Verdict
from ..state.live_policy import LivePolicy
from . import refusal_text
from .card import Card, Surface
from .session_grants import SessionGrants

MAX_OPEN_CARDS = 256
_MAX_TARGETS_SHOWN = 200
_MAX_REMEMBERED_REFUSALS = 10_000
_CHECK_SECONDS = 0.5
_SETUP_LABELS = {"install": "Enable", "update": "Update"}


class _Open:
    """A card, and those who wait for it."""

    def __init__(self, card: Card, basis: str) -> None:
        self.card, self.basis = card, basis
        self.waiters: list[tuple[Request, Asker]] = []
        self.closed = threading.Event()
        self.answer = self.answerer = ""


class Approvals:
    def __init__(self, session: SessionInfo, view: LivePolicy, grants: SessionGrants, log: Log) -> None:
        self.session, self.view, self.grants, self._log = session, view, grants, log
        self.surfaces: list[Surface] = []  # With none, nobody is there to ask.
        self.wait_seconds: float | None = None
        self.on_cancel: Callable[[], None] = lambda: None
        self.warn: Callable[[str], None] = lambda text: None
        self.on_allowed: list[Callable[[Sequence[Request], Verdict], None]] = []
        self.refusal_count = 0
        self._open: dict[tuple[Any, ...], _Open] = {}
        self._recorded: set[tuple[Any, ...]] = set()
        self._is_closed = False
        grants.on_change = self.reconsider

    def peek(self, request: Request, asker: Asker) -> Verdict:
        with self.grants.lock:
            return self.view.decide(request, lambda: asker)

    def settle(
        self, requests: Sequence[Request], asker: Asker, is_waiting: Callable[[], bool] = lambda: True
    ) -> tuple[Request, Verdict]:
        """Block until the requests of one action are allowed or one is denied. They raise one card between them."""
        request, verdict = self._settle(requests, asker, is_waiting)
        for tell in self.on_allowed if verdict.verdict == "allow" else ():
            tell(requests, verdict)
        return request, verdict

    def _settle(
        self, requests: Sequence[Request], asker: Asker, is_waiting: Callable[[], bool]
    ) -> tuple[Request, Verdict]:
        while True:
            with self.grants.lock:
                weighed = gravest([(each, self.peek(each, asker)) for each in requests])
                request, verdict = weighed[0]
                if verdict.verdict != "ask":
                    self._record_verdict(request, verdict, asker)
                    return request, verdict
                request = _merged(
                    [
                        each._replace(kind=found.kind, reason=found.reason)
                        for each, found in weighed
                        if found.verdict == "ask"
                    ]
                )
                if problem := self._why_nobody_answers(request, asker):
                    verdict = verdict._replace(verdict="deny", reason=f"{verdict.reason}, and {problem}")
                    self._record_verdict(request, verdict, asker)
                    return request, verdict
                pending = self._join(request, verdict, asker)
            self._wait(pending, request, asker, is_waiting)
            if pending.answer or not pending.closed.is_set() or pending.answerer:
                return request, _verdict_of(pending, request)

    def reconsider(self) -> None:
        """Close the cards that a new grant or rule has made needless. Their callers then decide afresh."""
        with self.grants.lock:
            for pending in list(self._open.values()):
                if any(self.peek(*waiter).verdict != "ask" for waiter in pending.waiters[:1]):
                    self._close(pending, "", "")

    def close(self) -> None:
        with self.grants.lock:
            self._is_closed = True
            self.dismiss("the session ended")

    def dismiss(self, why: str, is_meant: Callable[[Card], bool] = bool) -> None:
        """Refuse what waits now, and remember nothing."""
        with self.grants.lock:
            for pending in list(self._open.values()):
                if is_meant(pending.card):
                    self._close(pending, "", why)

    def record(self, record: dict[str, Any]) -> None:
        """For what is already settled. A full disk must not stop the work that needs no card."""
        try:
            self._log.write(record)
        except OSError as error:
            if not self._is_closed and ("full disk",) not in self._recorded:
                self._recorded.add(("full disk",))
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
        pending = self._open.get(_subject(request))
        is_new = pending is None
        pending = pending or self._open.setdefault(_subject(request), _Open(self._card(request, asker), verdict.rule))
        pending.waiters.append((request, asker))
        for surface in self.surfaces if is_new else ():
            surface.show(pending.card, lambda answer, by: self._reply(pending, answer, by))
        return pending

    def _card(self, request: Request, asker: Asker) -> Card:
        choices = matrix.choices(request, self.view.policy.autonomy)
        if os.path.basename(asker.executable) == "git":
            choices = tuple(choice for choice in choices if choice != "redacted")
        shown = [effect for effect in request.effects if _is_worth_showing(effect, request, asker)]
        also = list(
            dict.fromkeys(
                each.target if each.action == request.action else f"{each.action} {each.target}" for each in shown
            )
        )
        if len(also) > _MAX_TARGETS_SHOWN:
            also[_MAX_TARGETS_SHOWN:] = [f"and {len(also) - _MAX_TARGETS_SHOWN:,} more"]
        labels = (
            (("once", _SETUP_LABELS.get(request.action, "Confirm")), ("deny", "Cancel"))
            if request.kind is Kind.SETUP
            else ()
        )
        return Card(
            os.urandom(4).hex(),
            self.session.id,
            str(request.kind),
            request.action,
            request.target,
            asker.program,
            asker.command,
            asker.cwd,
            request.reason,
            choices,
            request.place,
            tuple(also),
            request.loss,
            request.highlight,
            request.alternative,
            labels,
            self.session.workspace or "",
            time.time(),
        )

    def _wait(self, pending: _Open, request: Request, asker: Asker, is_waiting: Callable[[], bool]) -> None:
        deadline = pending.card.raised + (self.wait_seconds if self.wait_seconds is not None else float("inf"))
        while not pending.closed.wait(max(0, min(_CHECK_SECONDS, deadline - time.time()))):
            with self.grants.lock:
                if time.time() >= deadline:
                    self._close(pending, "", "nobody answered in time")
                elif not is_waiting():
                    pending.waiters.remove((request, asker))
                    if not pending.waiters:
                        self._close(pending, "", "its caller went away")
                    return

    def _reply(self, pending: _Open, answer: str, by: str) -> bool:
        with self.grants.lock:
            if pending.closed.is_set() or answer not in pending.card.choices:
                return False
            self._close(pending, answer, by)
        if answer == "cancel":
            self.on_cancel()
        self.reconsider()
        return True

    def _close(self, pending: _Open, answer: str, by: str) -> None:
        if pending.closed.is_set():
            return
        is_yes = answer not in ("", "deny", "cancel")
        verdict = "allow" if is_yes else "deny" if answer or by else "ask"
        record = {"event": "card", **pending.card.as_json(), "verdict": verdict, "answer": answer or None}
        try:
            # Nothing is allowed that the log does not hold.
            self._log.write({**record, "answerer": by or None, "rule": pending.basis}, durable=bool(answer))
            for waiter in pending.waiters if answer else ():
                self.grants.add(grants_for(answer if is_yes else "deny", *waiter, self.view.policy.autonomy))
        except (OSError, StoplineError) as error:
            if is_yes:
                answer, by = "", f"the answer could not be recorded ({error})"
        self.refusal_count += verdict == "deny"
        pending.answer, pending.answerer = answer, by
        self._open = {subject: other for subject, other in self._open.items() if other is not pending}
        for surface in self.surfaces:
            with contextlib.suppress(OSError):
                surface.withdraw(pending.card, answer)
        pending.closed.set()

    def _record_verdict(self, request: Request, verdict: Verdict, asker: Asker) -> None:
        """Once for each program and target, however often it tries."""
        subject = (*_subject(request), asker.executable, verdict.rule)
        if (verdict.verdict == "allow" and not verdict.warning) or subject in self._recorded:
            return
        if len(self._recorded) >= _MAX_REMEMBERED_REFUSALS:
            self._recorded.clear()
        self._recorded.add(subject)
        is_news = verdict.rule != "an earlier answer" and not asker.is_housekeeping
        self.refusal_count += verdict.verdict == "deny" and is_news
        fields = {"action": request.action, "target": request.target, "place": request.place}
        fields |= {"program": asker.program, "command": asker.command, "cwd": asker.cwd}
        self.record(
            {
                "event": "verdict",
                "kind": str(verdict.kind),
                **fields,
                "reason": verdict.reason,
                "rule": verdict.rule,
                "verdict": verdict.verdict,
                "answer": None,
            }
        )
        if verdict.warning:
            self.warn(f"warning: {asker.command[:200]}: {request.reason}. {' '.join(request.loss[:3])}".strip())


def _subject(request: Request) -> tuple[Any, ...]:
    return request.kind, request.action, request.target, request.identity, frozenset(request.effects), request.loss


def _merged(requests: Sequence[Request]) -> Request:
    """The gravest, with the others as further things that its card shows."""
    first = requests[0]
    effects = [effect for each in requests for effect in (Effect(each.kind, each.action, each.target), *each.effects)]
    loss = dict.fromkeys(line for each in requests for line in each.loss)
    return first._replace(effects=tuple(dict.fromkeys(effects[1:])), loss=tuple(loss))


def _is_worth_showing(effect: Effect, request: Request, asker: Asker) -> bool:
    is_implied = effect.kind is Kind.COMMAND or (effect.kind is Kind.EDIT and request.kind is not Kind.EDIT)
    is_part_of_it = effect.action != request.action and request.action in ("delete", "run") and effect.action == "read"
    is_part_of_it &= request.action == "run" or asker.program not in SHELLS
    return (
        not is_implied
        and not is_part_of_it
        and effect[1:] != (request.action, request.target)
        and (effect.target != request.place or effect.action == "delete")
        and effect.action != "connect"
    )


def _verdict_of(pending: _Open, request: Request) -> Verdict:
    answer, by = pending.answer, pending.answerer
    if not answer:
        return Verdict("deny", request.kind, f"{request.reason}, and {by or 'nobody answered'}", "no answer")
    if answer in ("deny", "cancel"):
        who = "the user refused it" if "which failed" not in by else f"it went to the {by}"
        return Verdict("deny", request.kind, f"{who} ({request.reason})", by)
    return Verdict(
        "allow",
        request.kind,
        "the user allowed it",
        by,
        grant=Grant(answer, request.kind, request.action, request.target),
    )
