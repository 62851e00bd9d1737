"""A session's grants: those of its own, and those that are stored. Each change reaches every worker at once."""

import os
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any

from ..base.folders import is_within
from ..policy.grants import STORED_ANSWERS
from ..policy.model import Grant, Kind
from ..state.live_policy import LivePolicy
from . import grant_store


class SessionGrants:
    def __init__(self, view: LivePolicy) -> None:
        self._view = view
        self._own: list[Grant] = []
        self._stored: list[Grant] = []
        self.lock = threading.RLock()  # also held for each decision in the control process
        self.on_change: Callable[[], None] = lambda: None
        self.operations: dict[str, Callable[..., Any]] = {
            "reset": self.reset,
            "allow": lambda grant: self.allow(Grant(**grant)._replace(kind=Kind(grant["kind"]))),
            "grants": lambda: [
                grant._asdict() for grant in self._own if grant.answer == "task" and (grant.expires or 0) > time.time()
            ],
            "revoke": self.revoke,
        }

    def post(self, *news: Any) -> None:
        with self.lock:
            self._view.shared.updates.post(*news)
            self._view.catch_up()

    def load_stored(self) -> None:
        with self.lock:
            stored = grant_store.stored_grants()
            if stored == self._stored:
                return
            self._stored = stored
            self._post_all()
        self.on_change()

    def add(self, grants: Iterable[Grant]) -> None:
        with self.lock:
            added = []
            for grant in grants:
                if grant.answer in STORED_ANSWERS:
                    self._stored.append(saved := grant_store.save(grant))
                    added.append(saved)
                elif grant not in self._own[-8:]:
                    self._own.append(grant._replace(id=os.urandom(4).hex()) if grant.answer == "task" else grant)
                    added.append(self._own[-1])
            self.post("granted", added)

    def allow(self, grant: Grant) -> None:
        """A grant made by naming its place also takes back the refusals there."""

        def is_lifted(refusal: Grant) -> bool:
            is_here = is_within(refusal.place, grant.place) or refusal.place.startswith(
                (f"{grant.place}:", f"{grant.place} ")
            )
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
        self.post("grants", self._own + self._stored)
