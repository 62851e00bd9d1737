"""A session's grants: those of its own, and those that are stored. Each change reaches every worker at once."""

import os
import time
from collections.abc import Callable, Iterable
from typing import Any

from ..base.folders import is_within
from ..policy.grants import grants_for, is_stored
from ..policy.model import Asker, Effect, Grant, Kind, Request
from ..state.live_policy import LivePolicy
from . import grant_store


class SessionGrants:
    def __init__(self, view: LivePolicy) -> None:
        self._view = view
        self._own: list[Grant] = []
        self._stored: list[Grant] = []
        self.lock = view.lock
        self.on_change: Callable[[], None] = lambda: None
        self.operations: dict[str, Callable[..., Any]] = {
            "reset": self.reset,
            "allow": lambda grant: self.allow(Grant(**grant)._replace(kind=Kind(grant["kind"]))),
            "grants": lambda: [
                grant._asdict() for grant in self._own if grant.answer == "task" and (grant.expires or 0) > time.time()
            ],
            "revoke": self.revoke,
        }

    def load_stored(self) -> None:
        with self.lock:
            stored = grant_store.stored_grants()
            if stored == self._stored:
                return
            revoked = {grant.id for grant in self._stored} - {grant.id for grant in stored}
            self._own, self._stored = [grant for grant in self._own if grant.id not in revoked], stored
            self._post_all()
        self.on_change()

    def add(self, grants: Iterable[Grant]) -> None:
        """Those of one answer. If it lasts, the others take its id, so that they are revoked with it."""
        with self.lock:
            added, id = [], ""
            for grant in sorted(grants, key=lambda grant: grant.answer == "once"):
                if is_stored(grant):
                    self._stored.append(grant := grant_store.save(grant))
                else:
                    grant = grant._replace(id=os.urandom(4).hex() if grant.answer == "task" else grant.id or id)
                    if grant in self._own[-8:]:
                        continue
                    self._own.append(grant)
                added.append(grant)
                id = grant.id
            self._view.post(LivePolicy.add_grants, added)

    def lend(
        self,
        requests: Iterable[Request],
        answer: str,
        borrower: Asker,
        terms: Callable[[Grant], Grant | None] = lambda grant: grant,
    ) -> Callable[[], object]:
        """Pass a yes on to the calls that carry it out, so that they raise no card. Call the result to take it back.

        A borrower with no lineage stands for every process. `terms` may change or withhold each grant.
        """
        id, autonomy = os.urandom(4).hex(), self._view.policy.autonomy
        answer = "redacted" if answer == "redacted" else "once"
        requests = [each for each in requests if not self._is_for_placeholders(each, borrower)]
        made = [grant for each in requests for grant in grants_for(answer, each, borrower, autonomy, time.time())]
        if lent := [grant._replace(id=id) for grant in map(terms, made) if grant]:
            self.add(lent)
        return lambda: self._drop(lambda grant: grant.id == id)

    def _is_for_placeholders(self, request: Request, asker: Asker) -> bool:
        """That answer holds for every program already, and to lend it would show the values."""
        grant = self._view.peek(request, asker).grant if request.siblings else None
        return grant is not None and grant.answer == "placeholders"

    def take_back(self, requests: Iterable[Request], asker: Asker) -> None:
        """What this process was allowed `once` on their card."""
        shown = {effect[1:] for each in requests for effect in (Effect(*each[:3]), *each.effects)}
        own = asker.lineage[:1]
        self._drop(lambda each: each.answer == "once" and each.process in own and (each.action, each.place) in shown)

    def allow(self, grant: Grant) -> None:
        """A grant made by naming its place also takes back the refusals there."""

        def is_lifted(refusal: Grant) -> bool:
            narrower = (f"{grant.place}:", f"{grant.place} ")
            is_here = is_within(refusal.place, grant.place) or refusal.place.startswith(narrower)
            return refusal.answer == "deny" and refusal.action == grant.action and is_here

        self._drop(is_lifted)
        self.add([grant])
        self.on_change()

    def reset(self) -> None:
        self._drop(lambda grant: True)

    def revoke(self, id: str) -> bool:
        self.load_stored()
        return self._drop(lambda grant: grant.id == id)

    def end_tool_call(self) -> None:
        """What the engine itself was allowed `once` ends with its tool call."""
        self._drop(lambda grant: grant.answer in ("once", "redacted") and grant.expires is not None)

    def _drop(self, is_dropped: Callable[[Grant], bool]) -> bool:
        with self.lock:
            kept = [grant for grant in self._own if not is_dropped(grant)]
            has_changed, self._own = len(kept) < len(self._own), kept
            if has_changed:
                self._post_all()
            return has_changed

    def _post_all(self) -> None:
        self._view.post(LivePolicy.replace_grants, self._own + self._stored)
