"""The line that a refused program gets. A model reads it, so it says who refused and what to do next."""

import json

from ..base.text import printable
from ..policy.model import USE, Kind, Request, Source, Verdict

_MAX_TARGET = 300
QUIET_RECORD = {
    "event": "quiet",
    "kind": "quiet",  # Each record with a verdict has a kind.
    "verdict": "deny",
    "reason": "the program did this unasked, and does well without it",
}
_VERBS = {
    "command": "run",
    "connect": "connect to",
    "socket": "connect to",
    "tool": "use",
    "container": "use",
    "listen": "listen on",
    "post": "post to",
}


def line(request: Request, verdict: Verdict) -> str:
    target = request.target if len(request.target) <= _MAX_TARGET else request.target[:_MAX_TARGET] + "..."
    by_rule = f" [{verdict.rule}]" if verdict.source is Source.RULE and not verdict.lacks_an_answer else ""
    safer = f" (a safer way: {request.alternative.rstrip('.')})" if request.alternative else ""
    verb = _VERBS.get(request.action, request.action)
    # What follows a reason's first sentence helps a person choose an answer.
    reason = verdict.reason.replace(request.reason, request.reason.partition(". ")[0])
    return printable(
        f"stopline: refused to {verb} {target}: {reason}{by_rule}. "
        f"That is final, so do not retry or work around it{safer}."
    )


def of_a_wait(request: Request) -> str:
    """An engine gives up on a silent command, and its model would take that for a hang."""
    verb = _VERBS.get(request.action, request.action)
    return printable(
        f"stopline: a card is waiting for the user, who is asked to let this {verb} "
        f"{request.target[:_MAX_TARGET]}. It goes on once they answer, so wait for it, and do not work around it."
    )


def of_a_lost_write(path: str, error: Exception) -> str:
    return printable(f"stopline: what was written to {path} could not be saved: {error}")


def of_a_fault(error: Exception) -> str:
    if isinstance(error, ImportError):
        return (
            f"stopline: refused, because Stopline can't load {error.name or 'a library'}. If it was upgraded or "
            "removed while this session ran, the user must start a new session."
        )
    return f"stopline: refused, because Stopline could not judge it: {error!r}"


def way_to_allow(request: Request) -> str:
    """The flag or rule that would have let it through."""
    place = request.place or request.target
    asking = "see --wait"
    if request.action == USE:
        return f"{asking}, or the setting secrets: {{NAME: {{hosts: [HOST]}}}}"
    action, pattern = {
        Kind.EXTERNAL: ("external_directory", place if place == request.target else f"{place}/**"),
        Kind.EDIT: ("edit", "**"),
        Kind.COMMAND: ("bash", f"{request.place} *" if request.place else "*"),
        Kind.NETWORK: ("listen" if request.action == "listen" else "network", place),
        Kind.SOCKET: ("socket", place),
        Kind.DESTRUCTIVE: ("destructive", "*"),
    }.get(request.kind if request.action not in ("pass", "open") else Kind.FREE, ("", ""))
    return f"{asking}, or the rule {action}: {{{json.dumps(pattern)}: allow}}" if action else asking
