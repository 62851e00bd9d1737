"""Stopline for harnesses and apps that launch engines themselves.

result = stopline.api.run(["make", "test"], cwd="project", approver=lambda card: "deny")
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from .approval.card import Card
from .base.errors import StoplineError
from .session.plan import Options
from .session.session import Session
from .settings.model import PolicyOptions

__all__ = ["Card", "Decision", "Options", "PolicyOptions", "Result", "Session", "StoplineError", "run"]


class Decision(NamedTuple):
    """A card, a refusal or a warning. What simply went ahead is in the log."""

    verdict: str  # allow or deny
    kind: str
    action: str
    target: str
    reason: str
    rule: str
    program: str
    command: str
    answer: str | None  # None if there was no card, or nobody answered it


class Result(NamedTuple):
    status: int
    session: str  # for `stopline log`, `diff` and `undo`
    verdicts: list[Decision]


def run(
    command: Sequence[str],
    *,
    policy: PolicyOptions | None = None,
    approver: Callable[[Card], str] | str | None = None,
    cwd: str | None = None,
    env: Mapping[str, str] | None = None,
    streams: tuple[int, int, int] = (0, 1, 2),
    **options: Any,
) -> Result:
    """Run a command to its end. `approver` is called from other threads, and returns one of the card's `choices`."""
    from .audit.reader import read_records

    session = Session(
        Options(command, policy or PolicyOptions(), approver, cwd=cwd, env=env, streams=streams, **options)
    )
    status = session.run()
    records = read_records(session.info) if session.plan.program else ()
    decided = [record for record in records if record["event"] in ("card", "verdict") and record["verdict"] != "ask"]
    return Result(
        status, session.info.id, [Decision(*(record[field] for field in Decision._fields)) for record in decided]
    )
