"""A session's outgoing messages: what the gate must know, and the requests that its decision comes to."""

import functools
import json
import re
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..audit.sessions import SessionInfo
from ..policy.message_gate import Circumstances, Draft, GateDecision, canonical, gate
from ..policy.model import ABSTAINS, RECIPIENT, Asker, Kind, Origin, Request
from ..settings.model import Settings
from ..state import known_recipients
from ..state.environment import without_workspace_on_path
from ..state.live_policy import LivePolicy
from .tool_meaning import MAIL_ADDRESS, fields_of, is_high_risk_skill

PEER_VARIABLE = "STOPLINE_CHANNEL_WITH"
CLASSIFIER_SECONDS = 20
SKILL_SECONDS = 15 * 60  # No engine says when it is done with a skill.
_MAX_CONVERSATIONS = 1000
_MAX_SHOWN_CHARACTERS = 300
_HEADER = re.compile(r"^(?:from|to|cc):.*", re.IGNORECASE | re.MULTILINE)
_HEADER_KEYS = frozenset({"from", "to", "cc", "sender", "participants", "recipients", "to_recipients", "cc_recipients"})


class Outbox:
    """Without a session, as for `check`, it only foresees."""

    def __init__(
        self, view: LivePolicy, settings: Settings, environment: Mapping[str, str], session: SessionInfo | None
    ) -> None:
        self._view, self._settings, self._environment, self._session = view, settings, environment, session
        self._members: deque[tuple[frozenset[str], frozenset[str]]] = deque(maxlen=_MAX_CONVERSATIONS)
        self._risky_skill = ("", 0.0)
        # A line and then its exec bring the same draft.
        self._classifier = functools.lru_cache(16)(self._classify) if settings.classifier else None

    def note_skill(self, name: str) -> None:
        if is_high_risk_skill(name):
            self._risky_skill = (name, time.time() + SKILL_SECONDS)

    def note_result(self, arguments: Any, result: Any) -> None:
        """Learn who is in a conversation from a tool that read it. Addresses in the body of a message don't count."""
        members = frozenset(address for header in _headers(result) for address in MAIL_ADDRESS.findall(header))
        if members:
            self._members.append((frozenset(field.value for field in fields_of(arguments)), members))

    def decide(self, draft: Draft, readings: Iterable[str] = ()) -> GateDecision:
        """`readings` are the arguments of the session's recent commands and tools that sent nothing."""
        settings, autonomy = self._settings, self._view.policy.autonomy
        conversation = draft.conversation.strip("<> ")
        mention = re.compile(rf"(?<![\w.]){re.escape(conversation)}(?!\.?\w)")
        is_channel = autonomy.origin in (Origin.CHANNEL_SELF, Origin.CHANNEL_OTHER)
        skill, until = self._risky_skill
        given = Circumstances(
            autonomy,
            settings.profile.blocked_topics,
            settings.profile.always_queue_topics,
            settings.profile.prefer_ask_when_uncertain,
            known=(*settings.own_accounts, *known_recipients.known_recipients().get(autonomy.agent, ())),
            peer=self._environment.get(PEER_VARIABLE, "") if is_channel else "",
            members=[name for read, names in list(self._members) if conversation in read for name in names],
            has_read=bool(conversation) and any(map(mention.search, list(readings))),
            is_running=not self._session or self._session.is_running(),
            age_seconds=time.time() - self._session.started if self._session else 0,
            risky_skill=skill if time.time() < until else "",
        )
        return gate(draft, given, self._classifier)

    def requests(self, draft: Draft, stop_line: Request, readings: Iterable[str] = ()) -> list[Request]:
        """`stop_line` is the request as it would stand if nobody were known and there were no gate."""
        decision = self.decide(draft, readings)
        excerpt = " ".join(draft.text[: 4 * _MAX_SHOWN_CHARACTERS].split())
        excerpt = excerpt if len(excerpt) <= _MAX_SHOWN_CHARACTERS else f"{excerpt[:_MAX_SHOWN_CHARACTERS]}..."
        quoted = f'; the draft reads "{excerpt}"' if excerpt else ""
        base = stop_line._replace(identity=stop_line.identity or (0, hash(draft)))  # No two drafts share a card.
        queued = base._replace(kind=Kind.MESSAGE, place="", basis="the gate for outgoing messages")
        everyone = ", ".join(draft.recipients) or base.target
        if decision.outcome == "abstain":
            return [queued._replace(target=everyone, reason=decision.reason, traits=base.traits | {ABSTAINS})]
        queued = queued._replace(reason=f"it waits for review, as {decision.reason}{quoted}")
        each = [
            queued._replace(target=name, place=name, traits=base.traits | {RECIPIENT})
            for name in map(canonical, draft.recipients)
        ] or [queued]
        if decision.outcome == "send":
            return [request if self._was_refused(request) else request._replace(kind=Kind.FREE) for request in each]
        rest = (f", and {decision.concern}" if decision.concern else "") + quoted
        crossing = [
            base._replace(target=name, place=name, reason=f"{base.reason}, and {name} is new{rest}")
            for name in map(canonical, decision.new)
        ]
        if decision.is_unclear:
            unclear = "" if draft.action == "post" else ", and whom it reaches is unclear"
            crossing.append(base._replace(place="", reason=f"{base.reason}{unclear}{rest}"))
        held = [queued._replace(target=f"{everyone}, as {decision.concern}")] if decision.concern else []
        return [*crossing, *each, *held]

    def _was_refused(self, request: Request) -> bool:
        covering = self._view.grants.covering(request, self._view.policy.autonomy, Asker)
        return any(grant.answer == "deny" for grant in covering)

    def _classify(self, draft: Draft) -> str:
        import subprocess

        question = {**draft._asdict(), "recipients": draft.recipients, "agent": self._view.policy.autonomy.agent}
        try:
            done = subprocess.run(
                ["/bin/sh", "-c", self._settings.classifier or ""],
                input=json.dumps(question).encode(),
                stdout=subprocess.PIPE,
                cwd=self._view.policy.layout.launch_folder,
                env=without_workspace_on_path(self._environment, self._view.policy.layout.workspace),
                timeout=CLASSIFIER_SECONDS,
                start_new_session=True,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return type(error).__name__
        said = done.stdout.decode(errors="replace").strip().lower()
        return f"exit status {done.returncode}" if done.returncode else said


def _headers(result: Any, depth: int = 0) -> Iterator[str]:
    for field in fields_of(result):
        if _HEADER_KEYS.intersection(field.keys):
            yield field.value
        elif depth == 0 and "@" in field.value and field.keys[-1] in ("text", "result"):
            try:
                yield from _headers(json.loads(field.value), 1)
            except (ValueError, RecursionError):
                yield from _HEADER.findall(field.value.partition("\n\n")[0])
